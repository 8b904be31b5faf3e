// Package finding scores the keys that a [breaker.Family] proposes, says how far the best
// can be trusted, and lays out their plaintexts. All are compared in bits: those of the
// plaintext under the language's models, and those of the key, the family and any layers.
package finding

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/decipher/internal/verdict"
	"lmcipher/shared/ngram"
)

// A Finding is a key that has been scored.
type Finding struct {
	breaker.Key
	Text *breaker.Text
	// Total is the cost of the key, of what was assumed, and of the plaintext's sample.
	Total ngram.Cost
	// Evidence is how much likelier the puzzle is under this key than as letters in no order.
	Evidence ngram.Cost
	// percent is the plaintext's cost as a percentage of that of its letters without context.
	percent int32
	// BrokenRows says that the plaintext reads badly at one place of the key's period.
	BrokenRows bool
	// sample is the start of the plaintext, with Dropped for each null.
	sample []uint8
}

// Up to sampleLength letters are scored: about wordSample at each end by words, and the rest by letters alone.
const sampleLength, wordSample = 8000, 150

// Score returns the keys that come near the best, scored. assumed is the cost of the family, the
// layers and the language. A key whose plaintext lacks a crib is left out. wanted is how many answers are asked for.
func Score(t *breaker.Text, keys []breaker.Key, assumed ngram.Cost, cribs [][]uint8, wanted int) (all []*Finding) {
	// Keys are first compared by the 4-grams of a quickSample, and mostScored are kept if they are within a margin of the best.
	const quickSample, mostScored, margin = 400, 40, 40 * ngram.Bit
	best := breaker.NewBest[breaker.Key](max(mostScored, 2*wanted), breaker.NoLimit)
	for _, k := range keys {
		if !t.Wants(k.Cipher) || len(cribs) > 0 && !holds(k, cribs) {
			continue
		}
		plain := k.Decipher(quickSample)
		best.Add(k.Cost+t.Cost(plain[:len(plain)-padding(k, plain)]), k)
	}
	for i, k := range best.Items() {
		cost, plain := best.Costs()[i], k.Decipher(sampleLength+1)
		hopeless := cost-k.Cost > (breaker.Readable+ngram.Bit/2)*ngram.Cost(min(len(plain), quickSample))
		if len(all) >= wanted && (hopeless || cost > best.Costs()[0]+margin || t.Expired()) {
			break
		}
		// A key that gives each letter one other is a simple substitution, and so is the best of its rivals.
		if t.Only == "" && isSubstitution(t.Letters, plain) {
			break
		}
		if !slices.ContainsFunc(best.Items()[:i], func(earlier breaker.Key) bool {
			return earlier.Cost <= k.Cost && bytes.HasPrefix(plain, earlier.Decipher(wordSample)) && bytes.Equal(plain, earlier.Decipher(sampleLength+1))
		}) {
			all = append(all, newFinding(t, k, plain, assumed))
		}
	}
	return all
}

func newFinding(t *breaker.Text, k breaker.Key, plain []uint8, assumed ngram.Cost) *Finding {
	// A letter without context costs about 4.2 bits. Nulls are taken to cost as much as prose does.
	const mostPerLetter, perNull = 34, 2 * ngram.Bit
	f := &Finding{Key: k, Text: t, sample: Repair(t.Language, k, plain)}
	letters := withoutDropped(f.sample)
	text := textCost(t.Model, t.InModel(letters))
	f.BrokenRows = HasBrokenRows(t.Language, plain, k.Period)
	chance := max(1, min(t.SingleCost(letters), mostPerLetter*ngram.Cost(len(letters))))
	f.Total, f.percent = text+perNull*ngram.Cost(len(plain)-len(letters))+k.Cost+assumed, 100*text/chance
	f.Evidence = ngram.Cost(int64(chance-text)*int64(freshLetters(letters))/int64(max(1, len(letters)))) - k.Cost - assumed
	return f
}

// textCost scores the ends of a long text by words, since rival keys often differ only there.
func textCost(model *ngram.Model, letters []uint8) ngram.Cost {
	const window, run = 60, 6 // letters
	if len(letters) < 3*wordSample {
		return score.Unspaced(model, letters)
	}
	// Each cut is made before the run of letters that sorts first in a window, so that it
	// falls at the same words in a rival whose text is shifted a little.
	cut := func(best int) int {
		for at, end := best, best+window; at < end; at++ {
			if bytes.Compare(letters[at:at+run], letters[best:best+run]) < 0 {
				best = at
			}
		}
		return best
	}
	from, to := cut(wordSample-window), cut(len(letters)-wordSample)
	return score.Unspaced(model, letters[:from]) + score.ByLetters(model, letters[from:to]) + score.Unspaced(model, letters[to:])
}

// HasBrokenRows reports whether two neighbouring columns of a plaintext, written in rows of period, read far
// worse than the rest. A key that is nearly right gives that, as do right rows in a wrong order.
func HasBrokenRows(l *breaker.Language, plain []uint8, period int) bool {
	// The excess that is allowed in bits a letter, and four standard deviations of one letter's cost.
	const fewestRows, allowed, spread = 8, 0.2, 8.5
	if period < 2 || len(plain) < fewestRows*period {
		return false
	}
	rows, sums, context := len(plain)/period, make([]ngram.Cost, period), breaker.NoContext
	var total ngram.Cost
	for i, letter := range plain[:rows*period] {
		var cost ngram.Cost
		cost, context = l.Step(context, letter)
		sums[i%period], total = sums[i%period]+cost, total+cost
	}
	limit := 2*total/ngram.Cost(period) + ngram.Cost(allowed*ngram.Bit*float64(2*rows)) + ngram.Cost(spread*ngram.Bit*math.Sqrt(float64(2*rows)))
	for column, sum := range sums {
		if sum+sums[(column+1)%period] > limit {
			return true
		}
	}
	return false
}

// HasShiftedLetters reports whether, in a plaintext of blocks of size letters, those in one place read far better
// with a shift wherever another place has a certain letter. A Hill key gives that if the cipher is only nearly
// linear, as one that carries from letter to letter is.
func HasShiftedLetters(l *breaker.Language, plain []uint8, size int) bool {
	// A misspelling or two cannot gain as much as enough, in as many as fewest places.
	const reach, fewest, enough = 3, 3, 30 * ngram.Bit
	type group struct{ place, otherPlace, otherLetter int }
	gains, counts := map[group][breaker.Letters]ngram.Cost{}, map[group]int{}
	plain = breaker.First(plain, sampleLength)
	for at := reach; at+reach < len(plain); at++ {
		window, place := [2*reach + 1]uint8(plain[at-reach:]), at%size
		before := l.CostOfLastFour(&window)
		for other := range size {
			if other == place {
				continue
			}
			g := group{place, other, int(plain[at-place+other])}
			sums := gains[g]
			for shift := range sums {
				window[reach] = (plain[at] + uint8(shift)) % breaker.Letters
				sums[shift] += before - l.CostOfLastFour(&window)
			}
			gains[g], counts[g] = sums, counts[g]+1
		}
	}
	for g, sums := range gains {
		if counts[g] >= fewest && slices.Max(sums[:]) > enough {
			return true
		}
	}
	return false
}

// freshLetters counts the letters that do not end a repeat of eight. A key that makes words of
// a phrase makes words of its repeats too, so they are no further evidence.
func freshLetters(letters []uint8) (n int) {
	seen := map[uint64]bool{}
	var last uint64
	for _, letter := range letters {
		if last = last<<8 | uint64(letter+1); !seen[last] {
			seen[last] = true
			n++
		}
	}
	return n
}

// isSubstitution reports whether each letter of cipher always gives the same plain letter.
func isSubstitution(cipher, plain []uint8) bool {
	var table [breaker.Letters]uint8
	if len(cipher) < len(plain) || len(cipher) > len(plain) && len(plain) <= sampleLength {
		return false
	}
	for i, letter := range plain {
		if known := table[cipher[i]]; known != 0 && known != letter+1 {
			return false
		}
		table[cipher[i]] = letter + 1
	}
	return true
}

// holds reports whether a key's plaintext has every crib.
func holds(k breaker.Key, cribs [][]uint8) bool {
	// The letters that the cipher does not keep are left out of the comparison.
	bare := func(letters []uint8) []uint8 {
		if k.MergesJ {
			letters = bytes.ReplaceAll(letters, []uint8{breaker.J}, []uint8{breaker.I})
		}
		if k.SplitsDoubles {
			letters = bytes.ReplaceAll(letters, []uint8{breaker.X}, nil)
		}
		return letters
	}
	plain := bare(k.Decipher(breaker.All))
	return !slices.ContainsFunc(cribs, func(crib []uint8) bool { return !bytes.Contains(plain, bare(crib)) })
}

// Sort puts the findings of one text in order, best first, and keeps only the best for each plaintext.
func Sort(all []*Finding) []*Finding {
	slices.SortStableFunc(all, func(a, b *Finding) int { return cmp.Compare(a.Total, b.Total) })
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(f *Finding) bool {
		again := seen[string(f.sample)]
		seen[string(f.sample)] = true
		return again
	})
}

// Probabilities returns the share of each of some sorted findings.
func Probabilities(all []*Finding) []verdict.Ranked {
	candidates := make([]*family.Candidate, len(all))
	for i, f := range all {
		candidates[i] = &family.Candidate{TextCost: f.Total}
	}
	return verdict.Rank(candidates)
}

// Limits on a plaintext's cost, as a percentage of that of its letters without context. Prose
// is near 50. A key that is nearly right, or of a kindred cipher, can come under maxReadable.
const maxProse, maxTrusted, maxReadable = 64, 72, 88

// convincing is the evidence that an answer needs. Since the best of many families is
// taken, and a transposition can make some words of any letters, it is more than a substitution needs.
const convincing = 25 * ngram.Bit

// ReadsWell reports whether further search is unlikely to find a better key.
func (f *Finding) ReadsWell() bool { return f.percent <= maxProse && f.Level() == verdict.Solved }

// Level says how far the plaintext can be trusted, leaving aside its rivals.
func (f *Finding) Level() verdict.Level {
	switch {
	case f.percent <= maxTrusted && f.Evidence >= convincing && !f.BrokenRows:
		return verdict.Solved
	case f.percent <= maxReadable && f.Evidence > 0:
		return verdict.Uncertain
	}
	return verdict.Unreadable
}

// Doubts returns, for each letter of the best of some sorted findings' sample, the probability that it is wrong.
func Doubts(all []*Finding) []float64 {
	doubts := make([]float64, len(all[0].sample))
	for i, ranked := range Probabilities(all) {
		for at, letter := range all[0].sample {
			if at >= len(all[i].sample) || all[i].sample[at] != letter {
				doubts[at] += ranked.Probability
			}
		}
	}
	return doubts
}

// WorstStretch returns the range of a plaintext that reads worst, if it is too bad to be
// names or a foreign phrase. Otherwise the range is empty. Such a stretch shows that the
// key loses its place, or that the text has a part in another cipher.
func WorstStretch(l *breaker.Language, plain []uint8) (from, to int) {
	const perLetter, tooBad = 36, 45 * ngram.Bit // the cost of a letter that does not count against it, and the total over that
	var sum, worst ngram.Cost
	context, start := breaker.NoContext, 0
	for i, letter := range plain {
		if letter == Dropped {
			continue
		}
		var cost ngram.Cost
		cost, context = l.Step(context, letter)
		if sum += cost - perLetter; sum <= 0 {
			sum, start = 0, i+1
		} else if sum > max(worst, tooBad) {
			worst, from, to = sum, start, i+1
		}
	}
	return from, to
}
