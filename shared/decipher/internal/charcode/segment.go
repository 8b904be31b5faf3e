package charcode

import (
	"iter"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/ngram"
)

// mostFonts is the number of fonts that a document may have, counting its clear text.
const mostFonts = 15

// An owner is the index of a symbol's font, or unread.
type owner uint8

const unread owner = mostFonts

const (
	// unreadCost is the cost of a symbol that no font reads: more than names and numbers cost, and less than a wrong key's letters.
	unreadCost = 6 * ngram.Bit
	// The costs of a change of font, by where it falls.
	lineChangeCost, wordChangeCost, midWordChangeCost = 8 * ngram.Bit, 16 * ngram.Bit, 28 * ngram.Bit
	// codeRunCost is added for a code beside another in clear text, where most are lone ligatures and accents.
	codeRunCost = 12 * ngram.Bit
)

// segment returns the likeliest font of each symbol of text, by Viterbi's algorithm.
func segment(fonts []*font, text []id) []owner {
	owners, _ := segmentWithCost(fonts, text)
	return owners
}

func segmentWithCost(fonts []*font, text []id) (_ []owner, total int) {
	// For each symbol, the owners whose best paths have changed font before it, and the one that they came from.
	changed, owners := make([]uint16, len(text)), make([]owner, len(text))
	var costs [unread + 1]ngram.Cost // above that of the best
	var states [unread + 1]typography.State
	all, best := []owner{unread}, unread
	costs[unread] = lineChangeCost
	for o, f := range fonts {
		if all, states[o] = append(all, owner(o)), f.model.Start(); len(f.given) > 0 {
			costs[unread], best = 2*wordChangeCost, owner(o) // the user expects this font
		}
	}
	for i, s := range text {
		from := states[best]
		price := wordChangeCost
		if i > 0 && text[i-1] == cut {
			price = lineChangeCost / 2
		} else if i > 0 && (text[i-1] == pageBreak || text[i-1] == newline && (best == unread || !fonts[best].mostlyCode[newline])) {
			price = lineChangeCost
		}
		owners[i] = best
		for _, o := range all {
			price := price
			if price == wordChangeCost && from.InWord() && (o == unread || fonts[o].key[s].IsLetter()) && !s.isWhiteSpace() {
				price = midWordChangeCost
			}
			if o == unread {
				price += price // a font that is not known has a key to pay for too
			}
			if costs[o] > ngram.Cost(price) && i > 0 {
				costs[o], states[o] = ngram.Cost(price), from
				changed[i] |= 1 << o
			}
			cost := ngram.Cost(unreadCost)
			if o != unread {
				cost, states[o] = fonts[o].skim(states[o], s)
				if fonts[o].clear && fonts[o].inRunOfCodes(text, i) {
					cost += codeRunCost
				}
			} else if states[o] = typography.Unknown(); s == newline || s == blank || s == cut {
				states[o], cost = fonts[0].model.Start(), unreadCost/2
			}
			if costs[o] += cost; o == unread || costs[o] < costs[best] {
				best = o
			}
		}
		least := costs[best]
		total += int(least)
		for _, o := range all {
			costs[o] -= least
		}
	}
	for i := len(text) - 1; i >= 0; i-- {
		from := owners[i]
		if owners[i] = best; changed[i]&(1<<best) != 0 {
			best = from
		}
	}
	return owners, total
}

// runs yields the start and end of each run of one owner.
func runs(owners []owner) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, end := 0, 0; start < len(owners); start = end {
			for end < len(owners) && owners[end] == owners[start] {
				end++
			}
			if !yield(start, end) {
				return
			}
		}
	}
}

// owned returns the runs of text that belong to some owners, with cuts between them.
func owned(text []id, owners []owner, wanted ...owner) (parts []id) {
	last := 0
	for start, end := range runs(owners) {
		for _, o := range wanted {
			if owners[start] != o {
				continue
			}
			if start != last && text[start-1] != newline {
				parts = append(parts, cut)
			} else if start != last {
				parts = append(parts, cut, newline)
			}
			parts, last = append(parts, text[start:end]...), end
		}
	}
	return parts
}
