package charcode

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/ngram"
)

// The standard orders of glyphs. All have ASCII in its own order.
const (
	unicodeOrder = iota
	latinOrder   // Unicode without the codes from 127 to 159
	windowsOrder
	macRomanOrder
	trueTypeOrder // that of Macintosh glyph names, which is MacRoman without code 127
	texOrder      // OT1
	corkOrder     // T1, TeX's other
	orders
)

// The characters from code 128 on. Package charmap has them too, but would add all its tables to the wasm.
const (
	macRoman = "ÄÅÇÉÑÖÜáàâäãåçéèêëíìîïñóòôöõúùûü†°¢£§•¶ß®©™´¨≠ÆØ∞±≤≥¥µ∂∑∏π∫ªºΩæø¿¡¬√ƒ≈∆«»…\u00a0ÀÃÕŒœ–—“”‘’÷◊ÿŸ⁄€‹›ﬁﬂ‡·‚„‰ÂÊÁËÈÍÎÏÌÓÔ\uf8ffÒÚÛÙıˆ˜¯˘˙˚¸˝˛ˇ"
	windows  = "€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ"
)

// places has each glyph's code in each order, or zero.
var places = func() (p [256][orders]int32) {
	for g := range glyph(typography.Glyphs) {
		r, _ := utf8.DecodeRuneInString(g.String())
		if g.IsLigature() {
			r = map[string]rune{"ff": 'ﬀ', "fi": 'ﬁ', "fl": 'ﬂ', "ffi": 'ﬃ', "ffl": 'ﬄ'}[g.String()]
		}
		if g < typography.Space || r == 0 {
			continue
		}
		if p[g][unicodeOrder] = r; r <= unicode.MaxLatin1 {
			p[g][latinOrder], p[g][windowsOrder] = r-33*(r>>7), r
		} else if i := slices.Index([]rune(windows), r); i >= 0 {
			p[g][windowsOrder] = 128 + int32(i)
		}
		if i := slices.Index([]rune(macRoman), r); i >= 0 {
			p[g][macRomanOrder], p[g][trueTypeOrder] = 128+int32(i), 127+int32(i)
		}
		if g.IsASCII() {
			p[g] = [orders]int32(slices.Repeat([]int32{r}, orders))
		} else if g.IsLigature() {
			p[g][texOrder], p[g][corkOrder] = 11+r-'ﬀ', 27+r-'ﬀ'
		}
	}
	for text, code := range map[string]int32{"“": 16, "”": 17, "„": 18, "«": 19, "»": 20, "–": 21, "—": 22, "ß": 255} {
		p[typography.Of(text)][corkOrder] = code
	}
	return p
}()

// A link is how the glyphs of two neighbouring codes are related.
type link int

const (
	inStep    link = iota // they are as far apart in a standard order as the codes are
	ascending             // the second comes a little later in the alphabet, or in Unicode
	unrelated
	links
)

const (
	// anyGlyphCost is the cost of a glyph that nothing predicts.
	anyGlyphCost = 13 * ngram.Bit / 2
	// A font seldom has a glyph that is out of place in its ASCII, or two codes for one glyph.
	offOffsetCost, secondCodeCost = 18 * ngram.Bit, 12 * ngram.Bit
	// sharedUseCost is added for each use of such a second code.
	sharedUseCost = 10 * ngram.Bit
	// Few fonts have the ligatures that Unicode lacks, such as ti.
	rareLigatureCost = 8 * ngram.Bit
	// A key file's guess rests on other text, and so stays unless this text speaks against it.
	changedGuessCost = 7 * ngram.Bit
)

// A prior gives the cost of a font's key, as a chain of links from each code to the next. It learns
// how common each kind of link is, so a key that is numbered by first use, or at random, has no shape forced on it.
type prior struct {
	*font
	// chain has the free symbols that occur, by code, and place each one's index in it or -1.
	chain []id
	place []int
	// counts has how often each symbol occurs. For each glyph, uses counts the symbols that have it, and totals their occurrences.
	counts       []int
	uses, totals [256]int
	linkCosts    [links]ngram.Cost
}

func newPrior(f *font, counts []int) *prior {
	const longestChain = 300 // no font of these languages has more glyphs
	p := &prior{font: f, counts: counts, place: slices.Repeat([]int{-1}, len(f.key))}
	for s, n := range counts {
		if n > 0 && f.isFree(id(s)) && !id(s).isWhiteSpace() {
			p.chain = append(p.chain, id(s))
		}
		if n > 0 {
			p.use(f.key[s], 1, n)
		}
	}
	if !f.hasSpace {
		p.use(typography.Space, 1, counts[blank])
	}
	for _, g := range f.lost {
		if f.losesLetters {
			p.use(g, 1, (counts[blank]+counts[newline])/len(f.lost))
		}
	}
	sortBy(p.chain, func(s id) int { return -counts[s] })
	p.chain = p.chain[:min(len(p.chain), longestChain)]
	sortBy(p.chain, func(s id) int { return f.symbols[s].code })
	for i, s := range p.chain {
		p.place[s] = i
	}
	p.learn()
	return p
}

// link returns how the i'th symbol of the chain follows the one before it, and what is then left to say of its glyph.
func (p *prior) link(i int) (link, ngram.Cost) {
	const near, farCost = 8, 5 * ngram.Bit
	a, b := p.key[p.chain[i-1]], p.key[p.chain[i]]
	gap := int32(p.symbols[p.chain[i]].code - p.symbols[p.chain[i-1]].code)
	for order, from := range &places[a] {
		if to := places[b][order]; to-from == gap && from != 0 && to != 0 {
			return inStep, 0
		}
	}
	switch step := ngram.Cost(b.Base()) - ngram.Cost(a.Base()); {
	case a < typography.Space || b < typography.Space:
	case step == 0 && !b.IsASCII():
		return ascending, 3 * ngram.Bit
	case step > 0 && step <= near && b.Base().IsASCII():
		if !b.IsASCII() {
			step += 3
		}
		return ascending, step * ngram.Bit
	case !b.IsASCII() && places[b][unicodeOrder] > places[a][unicodeOrder]:
		return ascending, farCost
	}
	return unrelated, anyGlyphCost
}

func (p *prior) linkCost(i int) ngram.Cost {
	if i < 1 || i >= len(p.chain) {
		return 0
	}
	kind, rest := p.link(i)
	return min(p.linkCosts[kind]+rest, p.linkCosts[unrelated]+anyGlyphCost)
}

// learn estimates the kinds of link from the key as it is, and whether it has one offset.
func (p *prior) learn() {
	// Each kind starts with what chance would give it.
	seen := [links]float64{0.1, 0.4, 3}
	for i := 1; i < len(p.chain); i++ {
		kind, _ := p.link(i)
		seen[kind]++
	}
	total := seen[inStep] + seen[ascending] + seen[unrelated]
	if 3*(seen[inStep]+seen[ascending]) < total || p.clear {
		seen = [links]float64{0, 0, total}
	}
	for kind, n := range seen {
		p.linkCosts[kind] = ngram.CostOf(max(n/total, 1e-3))
	}
	if !p.clear && len(p.given) == 0 {
		p.findOffset()
	}
}

// isOrdered reports whether neighbouring codes say anything of each other's glyphs.
func (p *prior) isOrdered() bool { return p.linkCosts[unrelated] > 0 }

// findOffset sets the font's offset, if nearly all of its ASCII has one.
func (p *prior) findOffset() {
	var ascii []id
	for _, s := range p.chain {
		if p.key[s].IsASCII() {
			ascii = append(ascii, s)
		}
	}
	if p.hasOffset = false; len(ascii) < 4 {
		return
	}
	offsetOf := func(s id) int { return p.symbols[s].code - int(places[p.key[s]][unicodeOrder]) }
	commonest := slices.MaxFunc(ascii, func(a, b id) int { return p.counts[a] - p.counts[b] })
	others, otherUses, allUses := 0, 0, 0
	for _, s := range ascii {
		if allUses += p.counts[s]; offsetOf(s) != offsetOf(commonest) {
			others, otherUses = others+1, otherUses+p.counts[s]
		}
	}
	p.hasOffset = 5*others <= len(ascii) && otherUses <= 1+allUses/100
	p.offset, p.spelt = offsetOf(commonest), p.symbols[commonest].spelt
}

// offsetCost is the cost of the glyph of s, given the font's offset.
func (p *prior) offsetCost(s id) ngram.Cost {
	g, code := p.key[s], p.symbols[s].code
	expected := p.atOffset(code)
	switch {
	case !p.hasOffset, g == expected && g != typography.Other:
		return 0
	case expected != typography.Other:
		return offOffsetCost
	case g.IsASCII():
		return offOffsetCost / 2
	case code != p.offset && slices.Contains(places[g][:], int32(code-p.offset)):
		return 0
	}
	return anyGlyphCost
}

func (p *prior) use(g glyph, symbols, occurrences int) {
	p.uses[g] += symbols
	p.totals[g] += occurrences
}

// sharingCost is what it costs that a symbol of glyph g, with n occurrences, is not its only one.
// It grows with the text, or a name that reads better in lower case would outweigh it.
func (p *prior) sharingCost(g glyph, n int) ngram.Cost {
	if p.uses[g] < 2 || g == typography.Other {
		return 0
	}
	return secondCodeCost + sharedUseCost*ngram.Cost(min(n, p.totals[g]-n))
}

// set gives s a glyph, and returns what that adds to the key's cost.
func (p *prior) set(s id, g glyph) ngram.Cost {
	around := func() ngram.Cost {
		cost := p.offsetCost(s)
		if g := p.key[s]; g.IsLigature() && places[g][unicodeOrder] == 0 {
			cost += rareLigatureCost
		}
		if guess, ok := p.guesses[s]; ok && guess != p.key[s] {
			cost += changedGuessCost
		}
		if i := p.place[s]; i >= 0 {
			cost += p.linkCost(i) + p.linkCost(i+1)
		}
		return cost + p.sharingCost(p.key[s], p.counts[s])
	}
	before := around()
	p.use(p.key[s], -1, -p.counts[s])
	p.key[s] = g
	p.use(g, 1, p.counts[s])
	return around() - before
}

// cost returns the cost of the whole key.
func (p *prior) cost() ngram.Cost {
	sum := ngram.Cost(anyGlyphCost)
	for i, s := range p.chain {
		if p.hasOffset {
			sum += p.offsetCost(s)
		} else {
			sum += p.linkCost(i)
		}
		sum += p.sharingCost(p.key[s], p.counts[s]) / 2 // each of two symbols is charged for the other
	}
	return sum
}
