package keyprior

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"lmcipher/shared/ngram"
)

// longestKeyword is the most different letters in a keyword.
const longestKeyword = 20

// keywordLength is the probability that a keyword has n different letters.
func keywordLength(n int) float64 {
	const usual = 13 // lengths up to this are equally likely, and each further one half as likely
	return 0.07 / float64(int(1)<<max(0, n-usual))
}

var factorial = func() (f [ngram.MaxLetters + 1]float64) {
	f[0] = 1
	for n := 1; n < len(f); n++ {
		f[n] = f[n-1] * float64(n)
	}
	return f
}()

// subsets sums, over the ways to pick k letters of set, the product of their rarities.
func (r *keyAlphabet) subsets(set uint64, k int) float64 {
	if k == 0 {
		return 1
	} else if k > bits.OnesCount64(set) {
		return 0
	}
	sums := [ngram.MaxLetters + 1]float64{1}
	for ; set != 0; set &= set - 1 {
		for i := k; i > 0; i-- {
			sums[i] += sums[i-1] * r.rarity[bits.TrailingZeros64(set)]
		}
	}
	return sums[k]
}

// firstSubsets is subsets for the letters of set before below. It is asked of
// one set many times over, so it keeps the sums for each start of the set.
func (r *keyAlphabet) firstSubsets(set uint64, below uint8, k int) float64 {
	if k == 0 {
		return 1
	}
	if r.summed != set {
		r.summed = set
		r.sums = append(r.sums[:0], [ngram.MaxLetters + 1]float64{1})
		for n := 1; set != 0; n, set = n+1, set&(set-1) {
			r.sums = append(r.sums, r.sums[n-1])
			for i := 1; i <= n; i++ {
				r.sums[n][i] += r.sums[n-1][i-1] * r.rarity[bits.TrailingZeros64(set)]
			}
		}
	}
	return r.sums[bits.OnesCount64(r.summed&(1<<below-1))][k]
}

// weighTails sets the model of keywords that are in no dictionary: any order of
// letters, with the rare ones likelier to be left for the tail.
func (r *keyAlphabet) weighTails(single []uint8) {
	for _, letter := range r.out[:r.n] {
		r.rarity = append(r.rarity, math.Exp2(min(float64(single[letter])/ngram.Bit, 9)-5))
	}
	r.tailScale = make([]float64, r.n)
	for length := max(1, r.n-longestKeyword); length < r.n; length++ {
		r.tailScale[length] = keywordLength(r.n-length) / factorial[r.n-length] / r.subsets(1<<r.n-1, length) / float64(r.n)
	}
}

// A tail is the run of letters in order that ends a keyed alphabet. It gives
// away a K1 or K2 key whatever the keyword is.
type tail struct {
	kind          Kind
	shift, length int
	// probability is that of the key, if the kind is right and the keyword any letters.
	probability float64
}

// sequence returns the keyed alphabet as far as key shows it, before any
// shift, and the set of letters that it does not show. ok is false if key
// uses a letter outside the key alphabet.
func (r *keyAlphabet) sequence(kind Kind, key []uint8) (sequence [ngram.MaxLetters]uint8, free uint64, ok bool) {
	for i := range r.n {
		sequence[i] = Unseen
	}
	free = 1<<r.n - 1
	for symbol, place := range r.places {
		letter := r.in[key[symbol]]
		if letter == Unseen {
			return sequence, 0, false
		}
		if kind == K2 {
			place, letter = letter, place
		}
		sequence[place], free = letter, free&^(1<<letter)
	}
	return sequence, free, true
}

// tails visits each shift at which key could be K1 or K2.
func (r *keyAlphabet) tails(key []uint8, visit func(tail)) {
	for _, kind := range [...]Kind{K1, K2} {
		sequence, free, ok := r.sequence(kind, key)
		for shift := 0; ok && shift < r.n; shift++ {
			t := tail{kind: kind, shift: shift}
			// Walk back from the end, weighing the ways to fill the gaps with free letters.
			ways, gap, unseen, below := 1.0, 0, bits.OnesCount64(free), uint8(r.n)
			for length, at := 1, shift; length < r.n; length++ {
				at--
				if at < 0 {
					at = r.n - 1
				}
				if letter := sequence[at]; letter == Unseen {
					gap, unseen = gap+1, unseen-1
				} else if letter > below {
					break
				} else {
					ways *= r.rarity[letter] * r.subsets(free&(1<<below-1)>>letter<<letter, gap)
					gap, below = 0, letter
				}
				if ways == 0 || gap > bits.OnesCount64(free&(1<<below-1)) {
					break
				}
				if length >= r.n-longestKeyword {
					t.length = length
					t.probability += ways * r.firstSubsets(free, below, gap) * factorial[unseen] * r.tailScale[length]
				}
			}
			if t.length > 0 {
				visit(t)
			}
		}
	}
}

// shifted returns the keyed alphabet from its start.
func (r *keyAlphabet) shifted(t tail, key []uint8) (alphabet []uint8, free uint64) {
	sequence, free, _ := r.sequence(t.kind, key)
	return slices.Concat(sequence[t.shift:r.n], sequence[:t.shift]), free
}

// guess returns the key for a keyword that is no known word, with the gaps
// filled that only one choice of letters fits.
func (r *keyAlphabet) guess(t tail, key []uint8) Key {
	alphabet, free := r.shifted(t, key)
	start := r.n - t.length
	for at := start + 1; at < r.n; at++ {
		end := at
		for end < r.n && alphabet[end] == Unseen {
			end++
		}
		between := free >> (alphabet[at-1] & 63) << (alphabet[at-1] & 63)
		if end < r.n {
			between &= 1<<alphabet[end] - 1
		}
		if alphabet[at-1] != Unseen && bits.OnesCount64(between) == end-at {
			for free &^= between; between != 0; at, between = at+1, between&(between-1) {
				alphabet[at] = uint8(bits.TrailingZeros64(between))
			}
		}
	}
	if bits.OnesCount64(free) == 1 {
		alphabet[slices.Index(alphabet, Unseen)] = uint8(bits.TrailingZeros64(free))
	}
	k := fromAlphabet(t.kind, alphabet, t.shift)
	k.Keyword = r.spell(alphabet[:start])
	return k
}

// spell writes a question mark for a letter that is not known.
func (r *keyAlphabet) spell(letters []uint8) string {
	var s strings.Builder
	for _, letter := range letters {
		if letter == Unseen {
			s.WriteByte('?')
		} else {
			s.WriteRune(r.letters.Rune(letter))
		}
	}
	return s.String()
}
