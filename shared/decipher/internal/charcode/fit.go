package charcode

import (
	"slices"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

const (
	// sureMargin is what all other glyphs together must cost more than a symbol's own, for that to be sure.
	sureMargin = 8 * ngram.Bit
	// hopeless is a loss at which a change is given up, without a look at the rest of the text.
	hopeless = 36 * ngram.Bit
)

// A fitter improves a font's key on one text, a few symbols at a time, under the whole model and the prior.
type fitter struct {
	*prior
	cells []cell
	// states has the state before each cell, and costs the cost of each.
	states []typography.State
	costs  []ngram.Cost
	// at lists the cells that have each symbol's glyph by the key.
	at [][]int32
	// margins has what it would cost to change each symbol's glyph.
	margins []ngram.Cost
	changed bool

	undo    []change
	pending [][]int32
}

// A change gives a symbol a glyph.
type change struct {
	symbol id
	glyph  glyph
}

func newFitter(f *font, text []id) *fitter {
	f.observe(text)
	t := &fitter{prior: newPrior(f, f.counts(text))}
	f.completeByOffset()
	t.cells = f.decode(text)
	if !f.losesLetters {
		f.lineLength = longLine(t.cells, func(c cell) bool { return c.glyph == typography.Break })
	}
	t.states, t.costs = make([]typography.State, len(t.cells)+1), make([]ngram.Cost, len(t.cells))
	t.states[0], t.margins = f.model.Start(), slices.Repeat([]ngram.Cost{hopeless}, len(f.key))
	t.rescore()
	return t
}

// rescore brings all that follows from the cells up to date.
func (t *fitter) rescore() {
	t.at = make([][]int32, len(t.key))
	for i, c := range t.cells {
		if t.costs[i], t.states[i+1] = t.step(t.states[i], c); c.origin == byKey {
			t.at[c.symbol] = append(t.at[c.symbol], int32(i))
		}
	}
}

func (t *fitter) textCost() (sum ngram.Cost) {
	for _, cost := range t.costs {
		sum += cost
	}
	return sum
}

// fit improves the key of a font on text for at most some rounds, and returns the last one's fitter.
// Symbols for which keep, if it is not nil, is true stay as they are.
func (f *font) fit(text []id, rounds int, keep func(id) bool) *fitter {
	for round := 1; ; round++ {
		if !f.hasOffset && !f.clear {
			f.findLost(text)
		}
		t := newFitter(f, text)
		t.sweep(keep)
		if !t.changed || round == rounds {
			return t
		}
	}
}

// sweep tries every glyph for every symbol, the commonest first, and then changes of several.
func (t *fitter) sweep(keep func(id) bool) {
	symbols := slices.DeleteFunc(slices.Clone(t.chain), func(s id) bool { return keep != nil && keep(s) })
	for s := newline; s <= carriageReturn && keep == nil; s++ {
		if t.isFree(s) && t.counts[s] > 0 && !t.hasOffset && len(t.lost) == 0 {
			if s <= blank || len(t.at[s]) == 0 {
				t.fitWhiteSpace(s)
			}
			if t.mostlyCode[s] && len(t.at[s]) > 0 {
				symbols = append(symbols, s)
			}
		}
	}
	sortBy(symbols, func(s id) int { return -len(t.at[s]) })
	for _, s := range symbols {
		t.fitSymbol(s, symbols)
	}
	if !t.clear {
		t.fitPairs(symbols)
		t.fitYears(symbols)
		t.fitDigits(symbols)
	}
}

// fitSymbol gives s its best glyph. If one of others has that, it gets the glyph of s in return, or keeps its own.
func (t *fitter) fitSymbol(s id, others []id) {
	var best []change
	var least ngram.Cost
	try := func(changes ...change) {
		if cost := t.try(changes); cost < least {
			best, least = slices.Clone(changes), cost
		}
	}
	for g := range glyph(typography.Glyphs) {
		if g != t.key[s] && (g == typography.Other || g >= typography.Space) {
			try(change{s, g})
		}
	}
	for _, other := range others {
		if t.key[other] != t.key[s] {
			try(change{s, t.key[other]}, change{other, t.key[s]})
		}
	}
	t.apply(best)
}

// fitPairs tries each two symbols that are about as common, and not clearly letters, as brackets or quotation marks.
func (t *fitter) fitPairs(symbols []id) {
	marks := slices.DeleteFunc(slices.Clone(symbols), func(s id) bool { return t.key[s].IsLetter() && t.margins[s] > 2*sureMargin })
	for _, a := range marks {
		for _, b := range marks {
			if !t.mayEnclose(t.at[a], t.at[b]) {
				continue
			}
			for _, pair := range typography.Pairs {
				if t.key[a] != pair[0] && t.key[b] != pair[1] {
					t.improve([]change{{a, pair[0]}, {b, pair[1]}}, symbols)
				}
			}
		}
	}
}

// mayEnclose reports whether the cells in two lists could open and close something.
func (t *fitter) mayEnclose(opening, closing []int32) bool {
	const longest = 200 // cells
	m, n := len(opening), len(closing)
	if m == 0 || n == 0 || max(m-n, n-m) > 1+m/5 || t.states[opening[0]].InWord() {
		return false
	}
	i, same := slices.BinarySearch(closing, opening[0])
	return !same && i < n && closing[i] < opening[0]+longest && !t.states[min(int(closing[i])+2, len(t.cells))].InWord()
}

// fitYears tries each two symbols that start a number of four digits as the start of a recent year.
func (t *fitter) fitYears(symbols []id) {
	isDigit := func(c cell) bool { return c.glyph.Kind() == typography.Digit && slices.Contains(symbols, c.symbol) }
	tried := map[[2]id]bool{}
	for i := 1; i+4 <= len(t.cells); i++ {
		start := [2]id{t.cells[i].symbol, t.cells[i+1].symbol}
		if !isDigit(t.cells[i]) || !isDigit(t.cells[i+1]) || !isDigit(t.cells[i+2]) || isDigit(t.cells[i-1]) || start[0] == start[1] || tried[start] {
			continue
		}
		tried[start] = true
		for _, century := range []string{"19", "20", "18"} {
			t.improve([]change{{start[0], typography.ASCII(century[0])}, {start[1], typography.ASCII(century[1])}}, symbols)
		}
	}
}

// fitDigits tries each run of ten codes as the digits, which changes of one at a time seldom reach.
func (t *fitter) fitDigits(symbols []id) {
	if !t.isOrdered() {
		return
	}
	tried := map[int]bool{}
	for _, s := range symbols {
		for zero := t.symbols[s].code - 9; zero <= t.symbols[s].code && (t.key[s].Kind() == typography.Digit || t.margins[s] < sureMargin); zero++ {
			var changes []change
			for _, other := range symbols {
				if digit := t.symbols[other].code - zero; 0 <= digit && digit <= 9 {
					changes = append(changes, change{other, typography.ASCII('0' + byte(digit))})
				}
			}
			if !tried[zero] {
				t.improve(changes, symbols)
			}
			tried[zero] = true
		}
	}
}

// improve makes some changes if they lower the cost. Those of others whose glyphs are taken get the ones that are given up.
func (t *fitter) improve(changes []change, others []id) {
	if changes = slices.DeleteFunc(changes, func(c change) bool { return t.key[c.symbol] == c.glyph }); len(changes) == 0 {
		return
	}
	taken := func(g glyph) bool { return slices.ContainsFunc(changes, func(c change) bool { return c.glyph == g }) }
	var freed []glyph
	for _, c := range changes {
		if !taken(t.key[c.symbol]) {
			freed = append(freed, t.key[c.symbol])
		}
	}
	for _, s := range others {
		if len(freed) > 0 && taken(t.key[s]) && !slices.ContainsFunc(changes, func(c change) bool { return c.symbol == s }) {
			changes, freed = append(changes, change{s, freed[0]}), freed[1:]
		}
	}
	if t.try(changes) < 0 {
		t.apply(changes)
	}
}

// try returns what some changes would add to the cost, or at least hopeless, and notes that in the margins.
func (t *fitter) try(changes []change) (cost ngram.Cost) {
	t.undo, t.pending = t.undo[:0], t.pending[:0]
	for _, c := range changes {
		t.undo, t.pending = append(t.undo, change{c.symbol, t.key[c.symbol]}), append(t.pending, t.at[c.symbol])
		cost += t.set(c.symbol, c.glyph)
	}
	// Only the cells from each change on, until the state is what it was, need scoring again.
	for done := int32(0); cost < hopeless; {
		next := int32(len(t.cells))
		for i := range t.pending {
			for len(t.pending[i]) > 0 && t.pending[i][0] < done {
				t.pending[i] = t.pending[i][1:]
			}
			if len(t.pending[i]) > 0 {
				next = min(next, t.pending[i][0])
			}
		}
		if int(next) == len(t.cells) {
			break
		}
		more, end := t.rerun(int(next), t.keyed(t.cells[next]), hopeless-cost)
		cost, done = cost+more, int32(end)
	}
	for _, c := range t.undo {
		if t.set(c.symbol, c.glyph); cost < hopeless {
			t.margins[c.symbol] = score.Either(t.margins[c.symbol], cost)
		}
	}
	return cost
}

// keyed returns c with the glyph that the key now gives it.
func (t *fitter) keyed(c cell) cell {
	if c.origin == byKey && c.symbol != pageBreak {
		c.glyph = t.key[c.symbol]
	}
	return c
}

// rerun scores the text with first in place of the i'th cell, until the state is what it was or the
// cost has grown by limit. It returns that growth, and the cell at which it has stopped.
func (t *fitter) rerun(i int, first cell, limit ngram.Cost) (more ngram.Cost, end int) {
	// An open quotation mark could keep the states apart to the end of the text.
	const longest = 120
	state, last := t.states[i], min(len(t.cells), i+longest)
	for c := first; ; c = t.keyed(t.cells[i]) {
		var cost ngram.Cost
		cost, state = t.step(state, c)
		more += cost - t.costs[i]
		if i++; i == last || state == t.states[i] || more >= limit {
			return more, i
		}
	}
}

func (t *fitter) apply(changes []change) {
	if changes == nil {
		return
	}
	for _, c := range changes {
		t.set(c.symbol, c.glyph)
	}
	for i, c := range t.cells {
		t.cells[i] = t.keyed(c)
	}
	t.changed = true
	t.rescore()
}

// markUnsure notes in the font which glyphs the last sweep has left in doubt.
func (t *fitter) markUnsure() {
	// In fewer cells, a key that is wrong in many places at once may read as well.
	const fewestSure, fewestWithOffset = 120, 12
	few := len(t.given) == 0 && (len(t.cells) < fewestWithOffset || !t.hasOffset && len(t.cells) < fewestSure)
	// Digits read as well under the next offset, so it takes letters to fix one.
	t.offsetSure = t.hasOffset && !t.clear && !few && slices.ContainsFunc(t.chain, func(s id) bool {
		return t.key[s].IsLetter() && t.key[s] == t.atOffset(t.symbols[s].code) && t.margins[s] >= sureMargin
	})
	for s, at := range t.at {
		switch g := t.key[s]; {
		case !t.isFree(id(s)):
		case g.Kind() == typography.Digit: // text cannot tell digits apart: only their places among the codes can
			t.unsure[s] = few || !t.inRunOfDigits(id(s))
		case len(at) > 0:
			t.unsure[s] = few || g == typography.Other || t.margins[s] < t.marginNeeded(g, len(at)) ||
				g.Kind() == typography.Capital && !t.hasOffset && !t.isOrdered() && !slices.ContainsFunc(at, t.inCommonWord)
		}
	}
}

// inCommonWord reports whether a cell is in a common word. A letter that is only in rare names is a guess, however often they recur.
func (t *fitter) inCommonWord(at int32) bool {
	end := int(at)
	for end < len(t.cells) && t.cells[end].glyph.IsLetter() {
		end++
	}
	return t.model.AfterCommonWord(t.states[end])
}

// marginNeeded is the margin at which a glyph that occurs n times is sure. A capital, an accent or a
// mark mostly comes back in the same name or use, so the model's error on it adds up.
func (t *fitter) marginNeeded(g glyph, n int) ngram.Cost {
	const perOccurrence, most = 3 * ngram.Bit, 28 * ngram.Bit
	const short = 600 // cells
	if g.IsASCII() && (t.hasOffset || g.Kind() == typography.Lower) || g.IsLigature() {
		return sureMargin
	}
	// In a short text several of them are often wrong together, which no change of one or two shows.
	if len(t.cells) < short && !t.isOrdered() && g != typography.Space {
		return most
	}
	return min(sureMargin+perOccurrence*ngram.Cost(n-1), most)
}

// inRunOfDigits reports whether a sure offset gives s its digit, or else all ten digits have their codes in order.
func (t *fitter) inRunOfDigits(s id) bool {
	if t.offsetSure {
		return t.key[s] == t.atOffset(t.symbols[s].code)
	}
	zero := t.place[s] - int(t.key[s]-typography.ASCII('0'))
	for digit := range 10 {
		if i := zero + digit; t.place[s] < 0 || i < 0 || i >= len(t.chain) || t.key[t.chain[i]] != typography.ASCII('0'+byte(digit)) {
			return false
		}
	}
	return t.isOrdered()
}
