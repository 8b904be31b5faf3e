package stretch

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// A Fit is one of the three things that a word of the input may be.
type Fit uint8

// The fits.
const (
	UnderKey Fit = iota // language, once deciphered
	AsTyped             // language as it stands
	Neither
)

// A Misfit is a range of bytes of the input that does not read under a key.
type Misfit struct {
	Start, End int
	Fit        Fit
}

// The costs of going from one fit to another between two words. They are lowest
// where a writer would most likely switch.
const (
	switchAtBracket  = 2 * ngram.Bit
	switchAtLine     = 4 * ngram.Bit
	switchAtSentence = 8 * ngram.Bit
	switchAnywhere   = 14 * ngram.Bit
)

// startCost is what a stretch of each fit costs besides. It keeps a few names,
// or a cipher word that happens to be a word, from being taken for a stretch.
var startCost = [...]ngram.Cost{UnderKey: 0, AsTyped: 14 * ngram.Bit, Neither: 24 * ngram.Bit}

// usualAside is taken off startCost for clear text in brackets, where it is common.
const usualAside = 8 * ngram.Bit

// A step is a word's entry in the Viterbi table.
type step struct {
	start, end int32
	// from has, for each fit of the word, the best fit of the word before.
	from [3]Fit
	// alone says that if the text around the word is under the key, the word itself is as typed.
	// maybeName says that it is capitalised, and reads at least a little better as typed.
	alone, maybeName bool
}

// FindMisfits returns the parts of text that do not read as cells decipher it. Each
// word has a cost for each fit, and the Viterbi algorithm finds the cheapest labels.
// spaced says that the words are the puzzle's own, and not restored ones.
func FindMisfits(text string, cells iter.Seq[read.Cell], model *ngram.Model, spaced bool) (found []Misfit) {
	var steps []step
	totals, end := [3]ngram.Cost{0, startCost[AsTyped] + switchAtLine, startCost[Neither] + switchAtLine}, 0
	for w := range scoreWords(text, cells, model, spaced) {
		s, before, change := step{start: int32(w.start), end: int32(w.end)}, totals, switchCost(text[end:w.start])
		s.maybeName = w.capitalised && w.costs[AsTyped] < w.costs[UnderKey]
		if alone := w.costs[AsTyped] + w.aloneCost; w.aloneCost > 0 && alone < w.costs[UnderKey] {
			s.alone, w.costs[UnderKey] = true, alone
		}
		cheapest := slices.Min(before[:])
		for f := range totals {
			s.from[f] = Fit(f)
			switched := cheapest + change + startCost[f]
			if Fit(f) == AsTyped && change == switchAtBracket {
				switched -= usualAside
			}
			if switched < before[f] {
				s.from[f], totals[f] = Fit(slices.Index(before[:], cheapest)), switched
			}
			totals[f] += w.costs[f] - cheapest
		}
		steps, end = append(steps, s), w.end
	}
	completeNames(text, steps)
	totals[UnderKey] -= switchAtBracket
	f, later := Fit(slices.Index(totals[:], slices.Min(totals[:]))), UnderKey
	for _, s := range slices.Backward(steps) {
		fit := f
		if f == UnderKey && s.alone {
			fit = AsTyped
		}
		if fit != UnderKey && fit != later {
			found = append(found, Misfit{End: int(s.end), Fit: fit})
		}
		if fit != UnderKey {
			found[len(found)-1].Start = int(s.start)
		}
		f, later = s.from[f], fit
	}
	slices.Reverse(found)
	return widen(text, found)
}

// completeNames takes the rest of a name of several words to be in the clear if one of them is.
func completeNames(text string, steps []step) {
	spread := func(from, to *step) {
		gap := text[min(from.end, to.end):max(from.start, to.start)]
		to.alone = to.alone || from.alone && from.maybeName && to.maybeName && gap == " "
	}
	for i := 1; i < len(steps); i++ {
		spread(&steps[i-1], &steps[i])
	}
	for i := len(steps) - 1; i > 0; i-- {
		spread(&steps[i], &steps[i-1])
	}
}

func switchCost(gap string) ngram.Cost {
	switch {
	case gap == " ":
	case strings.ContainsAny(gap, brackets):
		return switchAtBracket
	case strings.Contains(gap, "\n"):
		return switchAtLine
	case strings.ContainsAny(gap, `.?!:"“”`):
		return switchAtSentence
	}
	return switchAnywhere
}

const brackets = "()[]<>"

// widen gives each misfit the punctuation that touches it, and the rest of its
// first and last lines where that has no letters.
func widen(text string, misfits []Misfit) []Misfit {
	from := 0
	for i := range misfits {
		m, to := &misfits[i], len(text)
		if i+1 < len(misfits) {
			to = misfits[i+1].Start
		}
		head := text[from:m.Start]
		head = head[strings.LastIndexByte(head, '\n')+1:]
		tail, _, _ := strings.Cut(text[m.End:to], "\n")
		if len(head) > longestLabel || strings.ContainsFunc(head, unicode.IsLetter) {
			head = head[len(strings.TrimRight(head, `([<"“`)):]
		}
		if len(tail) > longestLabel || strings.ContainsFunc(tail, unicode.IsLetter) {
			tail = tail[:len(tail)-len(strings.TrimLeft(tail, `)]>"”.,;:?!`))]
		}
		m.Start, m.End = m.Start-len(strings.TrimLeft(head, " \t")), m.End+len(strings.TrimRight(tail, " \t"))
		from = m.End
	}
	return misfits
}

// longestLabel is the most bytes of numbering or punctuation at an end of a line, as in "12) ".
const longestLabel = 6

// Negligible reports whether the misfits are under a hundredth of text.
func Negligible(misfits []Misfit, text string) bool {
	size := 0
	for _, m := range misfits {
		size += m.End - m.Start
	}
	return 100*size < len(text)
}

// Covers reports whether each of cut lies within one of misfits, give or take a word.
func Covers(misfits, cut []Misfit) bool {
	const slack = 12 // bytes
	for _, c := range cut {
		i, _ := slices.BinarySearchFunc(misfits, c.End-slack, func(m Misfit, end int) int { return m.End - end })
		if i == len(misfits) || misfits[i].Start > c.Start+slack {
			return false
		}
	}
	return true
}
