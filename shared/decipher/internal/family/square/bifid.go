package square

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// Bifid is the family of the bifid cipher. It writes the rows of a block of letters and then
// their columns, and reads each two of those numbers as a letter.
type Bifid struct{}

const bifidName = "bifid"

func describeBifid(square breaker.KeyedAlphabet, period, n int) breaker.Key {
	k := describe(bifidName, "bifid", square)
	if period >= n {
		k.Rule, k.Cost = k.Rule+", in one block", k.Cost+2*ngram.Bit
	} else {
		k.Period, k.Rule, k.Cost = period, fmt.Sprintf("%s, period %d", k.Rule, period), k.Cost+breaker.SizeCost(period)
	}
	return k
}

// Ciphers has the one cipher.
func (Bifid) Ciphers() []breaker.Cipher {
	const shortest, longest = 4, 8 // periods
	return []breaker.Cipher{{Name: bifidName, Keywords: 1, Encipher: func(plain []uint8, keywords [][]uint8, random *rand.Rand) (breaker.Key, string, error) {
		square, period := keyed(keywords[0]), shortest+random.IntN(longest-shortest+1)
		places, at := square.Places(), make([]uint8, 2*len(plain))
		for i, pair := range coordinatesOf(plain, period, len(plain), func(i int) int { return i }) {
			at[pair[0]], at[pair[1]] = places[plain[i]]/side, places[plain[i]]%side
		}
		cipher := make([]uint8, len(plain))
		for i := range cipher {
			cipher[i] = square.Letters[at[2*i]*side+at[2*i+1]]
		}
		return describeBifid(square, period, len(plain)), breaker.Capitals(cipher), nil
	}}}
}

// coordinatesOf says where the row and the column of each of the first n plain letters lie among
// the coordinates of a text, in which letter i has numbers 2i and 2i+1. name turns such a number into the result.
func coordinatesOf[T any](text []uint8, period, n int, name func(coordinate int) T) [][2]T {
	pairs := make([][2]T, min(n, len(text)))
	for i := range pairs {
		start := i - i%period
		pairs[i] = [2]T{name(start + i), name(start + i + min(period, len(text)-start))}
	}
	return pairs
}

// newBifid returns a function that deciphers a range of the first n letters, and one that sets its square.
func newBifid(t *breaker.Text, period, n int) (decipher func(from, to int) []uint8, use func(*breaker.Alphabet)) {
	// Each coordinate is named by its cipher letter, and whether it is that letter's row or column.
	pairs := coordinatesOf(t.Letters, period, n, func(i int) uint8 { return 2*t.Letters[i/2] + uint8(i%2) })
	var values [256]uint8
	var letters [32]uint8
	plain := make([]uint8, len(pairs))
	return func(from, to int) []uint8 {
			out := plain[from:to]
			for i, pair := range pairs[from:to] {
				out[i] = letters[(values[pair[0]]*side+values[pair[1]])%32]
			}
			return out
		}, func(square *breaker.Alphabet) {
			copy(letters[:], square.Letters[:])
			for row := range uint8(side) {
				for column, letter := range square.Letters[row*side:][:side] {
					values[2*letter], values[2*letter+1] = row, uint8(column)
				}
			}
			values[2*breaker.J], values[2*breaker.J+1] = values[2*breaker.I], values[2*breaker.I+1]
		}
}

// bifidCost gives the least cost under any of some periods.
func bifidCost(t *breaker.Text, periods []int, n, part int) textCost {
	n = min(n, len(t.Letters))
	var costs []textCost
	for _, period := range periods {
		decipher, use := newBifid(t, period, n)
		costs = append(costs, func(square *breaker.Alphabet, limit ngram.Cost) ngram.Cost {
			use(square)
			return t.CostInParts(n, part, limit, decipher)
		})
	}
	return leastOf(costs)
}

// RuleOut needs the letters of a square, more even in frequency than under one alphabet.
func (Bifid) RuleOut(t *breaker.Text) string {
	const long, tooHigh = 200, 0.061 // letters, and their index of coincidence
	if notInSquare(t) == "" && len(t.Letters) >= long && t.Coincidence(1) > tooHigh {
		return "its letters are too uneven in frequency"
	}
	return notInSquare(t)
}

// periods returns the periods, likeliest first. Two cipher letters half a block apart hold the rows
// and the columns of the same plain letters, so they depend on each other.
func periods(t *breaker.Text) (all []int, dependences map[int]float64) {
	const longest = 20
	n := len(t.Letters)
	dependences = map[int]float64{}
	for period := 2; period <= min(longest+1, n); period++ {
		size := period
		if period == min(longest+1, n) {
			size = n
		}
		all = append(all, size)
		first, second := size/2, (size+1)/2
		dependences[size] = (t.Dependence(first, func(i int) bool { return i%size < second }) + t.Dependence(second, func(i int) bool { return i%size < first })) / 2
	}
	slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(dependences[b], dependences[a]) })
	return all, dependences
}

// longBifid is the number of letters from which statistics show the period.
const longBifid = 300

// Anneals reports whether the text is long. It must also show a clear period.
func (Bifid) Anneals(t *breaker.Text) bool { return len(t.Letters) >= longBifid }

// Search tries words as the keyword, and at the thorough effort anneals a square. The
// statistics of a short text do not show its period, so it gets only the thorough effort.
func (Bifid) Search(t *breaker.Text, effort breaker.Effort) (keys []breaker.Key) {
	const keep, likeliest, clearly = 4, 3, 1.03 // squares, periods, and a dependence
	n := len(t.Letters)
	tried, dependences := periods(t)
	if n >= longBifid {
		tried = tried[:likeliest]
	}
	var squares []breaker.KeyedAlphabet
	if n >= longBifid == (effort == breaker.Quick) {
		squares = t.TryKeywords(cells, breaker.Quick, keep, nearlyReadable*ngram.Cost(min(keywordSample, n)), bifidCost(t, tried, keywordSample, keywordPart))
		squares = withRivals(t, squares, bifidCost(t, tried, polishSample, polishPart))
	}
	if sample := min(annealSample, n); effort == breaker.Thorough && n >= longBifid && dependences[tried[0]] > clearly {
		square := anneal(t, schedule{bifidName, sample, temperature(sample), 4, 50_000_000 / (sample + 100)}, func() textCost { return bifidCost(t, tried[:1], sample, sample/4) })
		square = polish(square, bifidCost(t, tried[:1], polishSample, polishPart))
		// Putting the rows in another order, and the columns in the same, changes nothing.
		var alike []breaker.Alphabet
		for _, order := range orders(side) {
			alike = append(alike, rearranged(&square, func(row, column int) (int, int) { return order[row], order[column] }))
		}
		squares = append(squares, withRivals(t, []breaker.KeyedAlphabet{simplest(t, alike)}, bifidCost(t, tried[:1], polishSample, polishPart))...)
	}
	for _, square := range squares {
		for _, period := range tried {
			k := describeBifid(square, period, n)
			k.Layout, k.Decipher = t.InPlace, func(n int) []uint8 {
				decipher, use := newBifid(t, period, n)
				use(&square.Alphabet)
				return decipher(0, min(n, len(t.Letters)))
			}
			keys = append(keys, k)
		}
	}
	return keys
}

// orders returns all the orders of the numbers below n.
func orders(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, shorter := range orders(n - 1) {
		for at := n - 1; at >= 0; at-- {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}
