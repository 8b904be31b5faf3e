package charcode

import (
	"cmp"
	"math"
	"slices"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/ngram"
)

// A cell is one glyph of a text, and the symbol that it came from.
type cell struct {
	symbol id
	glyph  glyph
	origin origin
	// extra says that the cell before is of the same symbol, which hides several glyphs.
	extra bool
}

// An origin says how a cell's symbol gave its glyph.
type origin uint8

const (
	byKey origin = iota
	asLayout
	guessed // white space or U+FFFD was taken to hide it
)

// longestHidden is the most glyphs that one gap is taken to hide.
const longestHidden = 6

// A path is one way to read a text so far.
type path struct {
	state  typography.State
	phrase typography.Phrase
	cost   ngram.Cost
	// column counts the symbols since the last line break, and last is the newest of its choices, or -1.
	column, last int32
}

// A choice is what a path has made of a symbol that can be read in several ways.
type choice struct {
	previous, at int32
	glyphs       [longestHidden]glyph
	n            uint8
	byKey        bool
}

// A decoder reads a text under a font. By a beam search it decides whether each piece of white
// space is layout or a code, and what each gap and U+FFFD hides.
type decoder struct {
	*font
	text []id
	// replaced has the glyphs that U+FFFD may stand for.
	replaced []glyph
	// The beam keeps beam paths, within slack of the best.
	beam  int
	slack ngram.Cost
	// byWords adds the word model.
	byWords bool

	paths, next []path
	best        ngram.Cost // of next
	choices     []choice
	// costs has that of the best path to each symbol.
	costs []ngram.Cost
}

// commonGlyphs are those that a text of some length can be expected to have.
var commonGlyphs = glyphsOf(ngram.Latin + ",.")

// newDecoder returns a decoder for a font whose symbols occur as often as counts says.
func (f *font) newDecoder(counts []int) decoder {
	d := decoder{font: f, beam: 8, slack: 11 * ngram.Bit}
	if !f.clear {
		d.replaced = append(f.unused(counts, 1, commonGlyphs), typography.Of("fi"), typography.Of("ff"), typography.Of("fl"))
	}
	return d
}

func (f *font) decode(text []id) []cell { return f.newDecoder(f.counts(text)).decode(text) }

// isAmbiguous reports whether a symbol can be read in more than one way.
func (d *decoder) isAmbiguous(s id) bool {
	return s == replacement && !d.clear || s.isWhiteSpace() && (d.codeGlyph(s) != typography.Other || d.mayHide(s))
}

func (d *decoder) mayHide(s id) bool { return len(d.lost) > 0 && (s == blank || s == newline) }

func (d *decoder) codeGlyph(s id) glyph {
	if s == pageBreak && d.symbols[formFeed].count > 0 {
		s = formFeed
	}
	return d.key[s]
}

// search returns the best path through text. It gives up, with a cost of math.MaxInt32, once that
// is hopelessly over the pace, which if not nil is the costs of an earlier search of the text.
func (d *decoder) search(text []id, pace []ngram.Cost) path {
	d.text, d.choices, d.costs = text, d.choices[:0], d.costs[:0]
	d.paths = append(d.paths[:0], path{state: d.model.Start(), phrase: typography.NoPhrase, last: -1})
	for at := range text {
		if d.advance(at); pace != nil && d.best > pace[at]+hopeless {
			return path{cost: math.MaxInt32}
		}
		d.costs = append(d.costs, d.best)
	}
	return slices.MinFunc(d.paths, byCost)
}

func (d decoder) decode(text []id) []cell {
	var chosen []choice
	if slices.ContainsFunc(text, d.isAmbiguous) {
		for c := d.search(text, nil).last; c >= 0; c = d.choices[c].previous {
			chosen = append(chosen, d.choices[c])
		}
	}
	cells := make([]cell, 0, len(text))
	for at, s := range text {
		if len(chosen) == 0 || int(chosen[len(chosen)-1].at) != at {
			cells = append(cells, d.plainCell(s))
			continue
		}
		c := &chosen[len(chosen)-1]
		for i, g := range c.glyphs[:c.n] {
			how := guessed
			if c.byKey {
				how = byKey
			} else if g < typography.Space {
				how = asLayout
			}
			cells = append(cells, cell{s, g, how, i > 0})
		}
		chosen = chosen[:len(chosen)-1]
	}
	return cells
}

func (d *decoder) plainCell(s id) cell {
	if s.isWhiteSpace() {
		return cell{symbol: s, glyph: d.symbols[s].literal, origin: asLayout}
	}
	return cell{symbol: s, glyph: d.key[s]}
}

func byCost(a, b path) int { return cmp.Compare(a.cost, b.cost) }

// step is the model's, but it knows that nothing is known after a cut.
func (f *font) step(state typography.State, c cell) (ngram.Cost, typography.State) {
	if c.symbol == cut {
		return 0, typography.Unknown()
	}
	cost, next := f.model.Step(state, c.glyph)
	if c.origin == asLayout {
		cost += f.layoutCost(c.symbol, state)
	}
	return cost, next
}

// advance extends the paths by the symbol at a place.
func (d *decoder) advance(at int) {
	s := d.text[at]
	ambiguous := d.isAmbiguous(s)
	d.next, d.best = d.next[:0], 1<<30
	for _, p := range d.paths {
		p.column++
		c := choice{previous: p.last, at: int32(at)}
		switch {
		case !ambiguous:
			if s == newline {
				p.column = 0
			}
			d.keep(d.extend(p, d.plainCell(s)), nil)
		case s == replacement:
			for _, g := range append(d.replaced, typography.Other) {
				c.glyphs[0], c.n = g, 1
				d.keep(d.extend(p, cell{s, g, guessed, false}), &c)
			}
		default:
			if g := d.codeGlyph(s); g != typography.Other {
				next := d.extend(p, cell{symbol: s, glyph: g})
				if s == newline {
					next.cost += d.joinCost(p, at)
				}
				d.keep(next, &choice{p.last, c.at, [longestHidden]glyph{g}, 1, true})
			}
			d.fill(p, c, false)
		}
	}
	d.paths, d.next = slices.DeleteFunc(d.next, func(p path) bool { return p.cost > d.best+d.slack }), d.paths
	if ambiguous {
		sortBy(d.paths, func(p path) int { return int(p.cost) })
		d.paths = d.paths[:min(len(d.paths), d.beam)]
	}
}

func (d *decoder) extend(p path, c cell) path {
	var cost, more ngram.Cost
	if d.byWords {
		more, p.phrase = d.model.Follow(p.phrase, p.state, c.glyph)
	}
	cost, p.state = d.step(p.state, c)
	p.cost += cost + more
	return p
}

// fill tries each way to go on with c, a choice for white space: by layout, or by a glyph that was lost.
func (d *decoder) fill(p path, c choice, broken bool) {
	s := d.text[c.at]
	if c.n > 0 {
		done := p
		if !broken {
			done.cost += gapCost(s, c.glyphs[:c.n])
		}
		d.keep(done, &c)
	}
	if c.n == longestHidden || p.cost > d.best+d.slack || c.n > 0 && !d.mayHide(s) {
		return
	}
	try := func(g glyph, how origin) {
		next, longer := d.extend(p, cell{s, g, how, false}), c
		if g == typography.Break && s == newline {
			next.cost, next.column = next.cost+d.breakCost(p, int(c.at)), 0
		}
		longer.glyphs[c.n], longer.n = g, c.n+1
		d.fill(next, longer, broken || g == typography.Break)
	}
	if !broken && (c.n == 0 || !p.state.AfterSpace()) {
		try(d.symbols[s].literal, asLayout)
	}
	if s == newline && d.losesLetters && (c.n == 0 || !p.state.AfterSpace()) {
		try(typography.Blank, asLayout)
	}
	if d.mayHide(s) {
		for _, g := range d.lost {
			try(g, guessed)
		}
	}
}

// gapCost is the cost of s for a gap that hides some glyphs. An extractor ends the line at a gap of more than about an em.
func gapCost(s id, glyphs []glyph) ngram.Cost {
	const narrowest, widest, perBit = 105, 125, 7 // hundredths of an em
	width := 0
	for _, g := range glyphs {
		width += g.Width()
	}
	if s == newline {
		return ngram.Cost(ngram.Bit + ngram.Bit*max(0, narrowest-width)/perBit)
	}
	return ngram.Cost(min(oddLineCost, ngram.Bit*max(0, width-widest)/perBit))
}

// oddLineCost is the cost of a line that is much shorter than most.
const oddLineCost = 8 * ngram.Bit

// breakCost is the cost of ending a path's line at a place, if more would have fitted on it.
func (d *decoder) breakCost(p path, at int) ngram.Cost {
	room := d.lineLength - int(p.column)
	if d.losesLetters { // most lines are then in several pieces, and the next piece must fit
		room += d.lineLength / 16
		if !slices.Contains(d.text[at+1:min(len(d.text), at+1+max(0, room))], newline) {
			return 0
		}
	} else if 4*room < d.lineLength || p.state.AfterStop() || p.column == 1 && !d.mostlyCode[newline] || at+1 == len(d.text) {
		return 0
	}
	return oddLineCost
}

// joinCost is the cost of taking the line feed at a place for a code, if that makes a path's line too long.
func (d *decoder) joinCost(p path, at int) ngram.Cost {
	room := d.lineLength + d.lineLength/4 - int(p.column)
	next := d.text[at+1 : min(len(d.text), at+1+max(0, room))]
	joinsFullLine := 2*room < d.lineLength && len(next) >= room && !slices.Contains(next, newline) && !slices.Contains(next, cut)
	switch g := d.key[newline]; {
	case joinsFullLine && d.hasOffset && g != typography.Space && !g.IsLetter(): // a rare mark, so most lines are whole
		return 3 * oddLineCost
	case room < 0:
		return oddLineCost / 2
	}
	return 0
}

// keep adds a path to the next beam, unless a better one predicts alike. c, if not nil, is its newest choice.
func (d *decoder) keep(p path, c *choice) {
	if p.cost > d.best+d.slack {
		return
	}
	i := slices.IndexFunc(d.next, func(q path) bool { return q.state == p.state && q.phrase == p.phrase })
	if i >= 0 && d.next[i].cost <= p.cost {
		return
	}
	if c != nil {
		p.last, d.choices = int32(len(d.choices)), append(d.choices, *c)
	}
	if d.best = min(d.best, p.cost); i >= 0 {
		d.next[i] = p
	} else {
		d.next = append(d.next, p)
	}
}
