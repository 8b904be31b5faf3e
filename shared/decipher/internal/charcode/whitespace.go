package charcode

import (
	"slices"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/ngram"
)

// fitWhiteSpace finds the glyph, if any, whose code is the white space s. Each place where s occurs may be that glyph, or layout.
func (t *fitter) fitWhiteSpace(s id) {
	// The most places that are weighed, and what a glyph must save: more where s is layout in any text.
	const mostPlaces, leastForLayout = 60, 16 * ngram.Bit
	const enoughPlaces = 8 // to give up a glyph that fits in none of them
	var places []int
	var asLayoutCosts []ngram.Cost
	layout := cell{symbol: s, glyph: t.symbols[s].literal, origin: asLayout}
	for i, c := range t.cells {
		if c.symbol == s && len(places) < mostPlaces {
			cost, _ := t.rerun(i, layout, hopeless)
			places, asLayoutCosts = append(places, i), append(asLayoutCosts, cost)
		}
	}
	old := t.key[s]
	best, most, second, asCode := typography.Other, ngram.Cost(0), ngram.Cost(0), 0
	if s == newline || s == blank && (!t.hasSpace || t.padded) {
		most = leastForLayout
	}
	for g := typography.Space; int(g) < typography.Glyphs && len(places) > 0; g++ {
		saving, n := ngram.Cost(0), 0
		for i, place := range places {
			if i == enoughPlaces && n == 0 && t.mostlyCode[s] {
				break
			}
			if cost, _ := t.rerun(place, cell{symbol: s, glyph: g}, asLayoutCosts[i]+sureMargin); cost < asLayoutCosts[i] {
				saving, n = saving+asLayoutCosts[i]-cost, n+1
			}
		}
		if t.uses[g] > 0 && g != old || t.uses[g] > 1 {
			saving -= secondCodeCost + sharedUseCost*ngram.Cost(n)
		}
		if saving > most && (g != typography.Space || s != blank) {
			best, most, second, asCode = g, saving, most, n
		} else {
			second = max(second, saving)
		}
	}
	t.mostlyCode[s], t.margins[s] = 2*asCode > len(places), most-second
	if best != old {
		t.set(s, best)
		var text []id
		for _, c := range t.cells {
			text = append(text, c.symbol)
		}
		t.cells, t.changed = t.decode(text), true
		t.rescore()
	}
}

// refitBesideGaps tries other marks and capitals for the symbols that have no clear letter, and reads the white space
// beside them anew for each. A sweep holds that as it was read, which favours the glyph that it was read with.
func (t *fitter) refitBesideGaps() {
	const reach, mostPlaces = 7, 8
	d := t.newDecoder(t.counts)
	d.beam, d.slack = 4, 8*ngram.Bit
	for _, s := range t.chain {
		if t.key[s].Kind() == typography.Lower && t.margins[s] > 2*sureMargin || t.key[s].Kind() == typography.Digit || t.key[s] == typography.Space {
			continue
		}
		var around []id
		beside := false
		for _, at := range t.at[s][:min(len(t.at[s]), mostPlaces)] {
			around = append(around, cut)
			for i := max(0, int(at)-reach); i < min(len(t.cells), int(at)+reach); i++ {
				if c := t.cells[i]; !c.extra {
					around, beside = append(around, c.symbol), beside || max(i-int(at), int(at)-i) == 1 && d.isAmbiguous(c.symbol)
				}
			}
		}
		best, least := t.key[s], d.search(around, nil).cost
		pace := slices.Clone(d.costs)
		for _, g := range marksAndCapitals {
			if !beside || t.uses[g] > 0 {
				continue
			}
			old := t.key[s]
			keyCost := t.set(s, g)
			if cost := d.search(around, pace).cost; cost < least-keyCost {
				best, least = g, cost+keyCost
			}
			t.set(s, old)
		}
		t.set(s, best)
	}
}

var marksAndCapitals = glyphsOf(`.,;:-'"()ABCDEFGHIJKLMNOPRSTUVW`)

// mayLoseCodes reports whether text has raw codes on both sides of 9 to 13, and none of those.
func (d *document) mayLoseCodes(counts []int) bool {
	below, above := false, 0
	for s, symbol := range d.symbols {
		if counts[s] > 0 && symbol.suspect && !symbol.spelt && symbol.code < ' ' {
			if below = below || symbol.code < '\t'; symbol.code > '\r' {
				above++
			}
		}
	}
	return below && above > 0 && d.mayHaveLostCodes()
}

// findLost finds the glyphs that the gaps in text hide.
func (f *font) findLost(text []id) {
	const sample = 700 // symbols
	counts := f.counts(text)
	if !f.mayLoseCodes(counts) || len(f.given) > 0 {
		return
	}
	f.observe(text)
	room := len("\t\n\v\f\r ")
	if !f.hasSpace {
		room--
	}
	d := f.newDecoder(counts)
	d.beam, d.slack = 4, 7*ngram.Bit
	switch {
	case !f.losesLetters:
		f.lost = f.unused(counts, 1, glyphsOf(ngram.Latin+"ABCDEFGHIJKLMNOPRSTUVW,.-()'"))
		f.keepMostUsed(d.decode(text), room)
	case f.lost == nil:
		f.lost = f.unused(counts, 2+len(text)/70, commonGlyphs)
		f.keepMostUsed(d.decode(text[:min(len(text), 2*sample)]), room)
		fallthrough
	case !f.lostSettled:
		before := f.lost
		f.exchangeLost(d, text[:min(len(text), sample)], counts, room)
		f.lostSettled = slices.Equal(f.lost, before)
	}
}

// keepMostUsed cuts the lost glyphs down to those that some cells have most.
func (f *font) keepMostUsed(cells []cell, room int) {
	var uses [256]int
	for _, c := range cells {
		if c.origin == guessed && c.symbol != replacement {
			uses[c.glyph]++
		} else if c.origin == byKey { // a glyph that some symbol has is lost only if the gaps need it more
			uses[c.glyph]--
		}
	}
	f.lost = slices.DeleteFunc(f.lost, func(g glyph) bool { return uses[g] < 1 })
	sortBy(f.lost, func(g glyph) int { return -uses[g] })
	f.lost = f.lost[:min(len(f.lost), room)]
}

// exchangeLost tries each common glyph in place of each lost one, which then goes to the symbol that had it.
// The gaps are filled anew for each trial, or they would favour the key under which they were filled.
func (f *font) exchangeLost(d decoder, text []id, counts []int, room int) {
	holders := func(g glyph) (all []id) {
		for s, n := range counts {
			if n > 0 && f.key[s] == g && f.isFree(id(s)) {
				all = append(all, id(s))
			}
		}
		return all
	}
	for _, g := range f.lost {
		for _, s := range holders(g) {
			f.key[s] = typography.Other
		}
	}
	least := d.search(text, nil).cost
	pace := slices.Clone(d.costs)
	for i := 0; i < min(room, len(f.lost)+1); i++ {
		for _, g := range commonGlyphs {
			if slices.Contains(f.lost, g) {
				continue
			}
			before, given, moved := f.lost, typography.Other, holders(g)
			if f.lost = slices.Clone(before); i < len(before) {
				given, f.lost[i] = before[i], g
			} else {
				f.lost = append(f.lost, g)
			}
			for _, s := range moved {
				f.key[s] = given
			}
			if cost := d.search(text, pace).cost; cost < least {
				least, pace = cost, slices.Clone(d.costs)
				continue
			}
			f.lost = before
			for _, s := range moved {
				f.key[s] = g
			}
		}
	}
}
