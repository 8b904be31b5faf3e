package square

import (
	"math/rand/v2"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// Playfair is the family of the Playfair cipher, which changes a pair of letters by where they stand in the square.
type Playfair struct{}

const playfairName = "playfair"

// A pairRule has the two cells that each two cells become.
type pairRule [32][32][2]uint8

// newPairRule moves a pair in one row or column along it by step, and swaps the columns of any
// other. One letter twice is moved down and along by the given steps.
func newPairRule(step, down, along uint8) *pairRule {
	rule := new(pairRule)
	for a := range uint8(cells) {
		for b := range uint8(cells) {
			rowA, columnA, rowB, columnB := a/side, a%side, b/side, b%side
			switch {
			case a == b:
				rowA, columnA = (rowA+down)%side, (columnA+along)%side
				rowB, columnB = rowA, columnA
			case rowA == rowB:
				columnA, columnB = (columnA+step)%side, (columnB+step)%side
			case columnA == columnB:
				rowA, rowB = (rowA+step)%side, (rowB+step)%side
			default:
				columnA, columnB = columnB, columnA
			}
			rule[a][b] = [2]uint8{rowA*side + columnA, rowB*side + columnB}
		}
	}
	return rule
}

const back = side - 1

// Most setters part a doubled letter with an x. Those who do not have various rules for it.
var (
	forwards, backwards = newPairRule(1, 0, 1), newPairRule(back, 0, back)
	rulesForDoubles     = []*pairRule{backwards, newPairRule(back, back, back), newPairRule(back, back, 0), newPairRule(back, 0, 0)}
)

// apply changes the pairs of text into out, which is as long.
func (rule *pairRule) apply(out, text []uint8, square *breaker.Alphabet, places *[breaker.Letters]uint8) []uint8 {
	out = out[:len(text)]
	for i := 0; i+1 < len(text); i += 2 {
		pair := rule[places[text[i]]%32][places[text[i+1]]%32]
		out[i], out[i+1] = square.Letters[pair[0]], square.Letters[pair[1]]
	}
	return out
}

// Ciphers has the one cipher.
func (Playfair) Ciphers() []breaker.Cipher {
	return []breaker.Cipher{{Name: playfairName, Keywords: 1, Encipher: func(plain []uint8, keywords [][]uint8, _ *rand.Rand) (breaker.Key, string, error) {
		square := keyed(keywords[0])
		places := square.Places()
		var pairs []uint8
		for _, letter := range plain {
			if n := len(pairs); n%2 == 1 && places[pairs[n-1]] == places[letter] && letter != breaker.X {
				pairs = append(pairs, breaker.X)
			}
			pairs = append(pairs, letter)
		}
		pairs = breaker.Pad(pairs, 2)
		return describe(playfairName, "Playfair", square), breaker.Capitals(forwards.apply(pairs, pairs, &square.Alphabet, &places)), nil
	}}}
}

// doubles counts the pairs that are one letter twice.
func doubles(t *breaker.Text) (n int) {
	for i := 0; i+1 < len(t.Letters); i += 2 {
		if t.Letters[i] == t.Letters[i+1] {
			n++
		}
	}
	return n
}

// RuleOut needs whole pairs. In a long text they must repeat as those of language do, and in a short one none may be one letter twice.
func (Playfair) RuleOut(t *breaker.Text) string {
	const long, leastRatio = 300, 1.25 // letters, and the dependence within pairs over that between them
	switch why := notInSquare(t); {
	case why != "":
		return why
	case len(t.Letters)%2 != 0:
		return "its letters do not make whole pairs"
	case len(t.Letters) >= long && t.Dependence(1, func(i int) bool { return i%2 == 0 }) < leastRatio*t.Dependence(1, func(i int) bool { return i%2 == 1 }):
		return "its pairs repeat no more than other neighbours do"
	case len(t.Letters) < long && doubles(t) > 0 && t.Only == "":
		return "some of its pairs are one letter twice"
	}
	return ""
}

func playfairCost(t *breaker.Text, n, part int) textCost {
	n = min(n, len(t.Letters))
	plain := make([]uint8, part)
	return func(square *breaker.Alphabet, limit ngram.Cost) ngram.Cost {
		places := square.Places()
		return t.CostInParts(n, part, limit, func(from, to int) []uint8 { return backwards.apply(plain, t.Letters[from:to], square, &places) })
	}
}

// Anneals reports whether the text is long enough to settle a square that has no keyword.
func (Playfair) Anneals(t *breaker.Text) bool { return len(t.Letters) >= 100 }

// Search tries words as the keyword. The thorough effort may also anneal a square.
func (f Playfair) Search(t *breaker.Text, effort breaker.Effort) (keys []breaker.Key) {
	const keep = 8
	var squares []breaker.KeyedAlphabet
	n := min(annealSample, len(t.Letters))
	if effort == breaker.Quick || n < annealSample {
		squares, _ = breaker.Step(t, func() []breaker.KeyedAlphabet {
			keyed := t.TryKeywords(cells, effort, keep, nearlyReadable*ngram.Cost(min(keywordSample, n)), playfairCost(t, keywordSample, keywordPart))
			return withRivals(t, keyed, playfairCost(t, polishSample, polishPart))
		}, playfairName, effort)
	}
	if effort == breaker.Thorough && f.Anneals(t) {
		square := anneal(t, schedule{playfairName, n, temperature(n), 8, 100_000_000 / (n + 100)}, func() textCost { return playfairCost(t, n, n/8*2) })
		square = polish(square, playfairCost(t, polishSample, polishPart))
		// Moving the first row or column to the end changes nothing.
		var alike []breaker.Alphabet
		for shift := range cells {
			alike = append(alike, rearranged(&square, func(row, column int) (int, int) { return (row + shift/side) % side, (column + shift) % side }))
		}
		squares = append(squares, withRivals(t, []breaker.KeyedAlphabet{simplest(t, alike)}, playfairCost(t, polishSample, polishPart))...)
	}
	for _, square := range squares {
		for _, rule := range breaker.First(rulesForDoubles, 1+len(rulesForDoubles)*doubles(t)) {
			k, places := describe(playfairName, "Playfair", square), square.Places()
			k.Padded, k.SplitsDoubles, k.Layout = true, true, t.InPlace
			k.Decipher = func(n int) []uint8 {
				cipher := breaker.First(t.Letters, n+n%2)
				return breaker.First(rule.apply(make([]uint8, len(cipher)), cipher, &square.Alphabet, &places), n)
			}
			keys = append(keys, k)
		}
	}
	return keys
}
