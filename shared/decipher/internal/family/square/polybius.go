package square

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// Polybius is the family of squares whose letters are written as the labels of their row and
// column: digits, or in a checkerboard the letters of two words. It finds squares that
// have a keyword. Any other is a simple substitution of the pairs.
type Polybius struct{}

// PolybiusName is the cipher's name.
const PolybiusName = "polybius"

func describePolybius(square breaker.KeyedAlphabet, labels [2]string) breaker.Key {
	k := describe(PolybiusName, "Polybius", square)
	if k.Labels = labels[:]; !unicode.IsDigit(rune(labels[0][0])) {
		k.Rule += ", rows " + labels[0] + ", columns " + labels[1]
	}
	return k
}

// Ciphers has the one cipher.
func (Polybius) Ciphers() []breaker.Cipher {
	return []breaker.Cipher{{Name: PolybiusName, Keywords: 1, Encipher: func(plain []uint8, keywords [][]uint8, _ *rand.Rand) (breaker.Key, string, error) {
		square := keyed(keywords[0])
		places, pairs := square.Places(), make([]string, len(plain))
		for i, letter := range plain {
			pairs[i] = strconv.Itoa(number(places[letter]))
		}
		return describePolybius(square, [2]string{digits, digits}), strings.Join(pairs, " "), nil
	}}}
}

const digits = "12345"

// pairs returns the letters and digits of a text, and the different ones that stand first
// and second in a pair, in order. It returns nil unless those fit a square.
func pairs(t *breaker.Text) (symbols []byte, labels [2][]byte) {
	const fewest = 8 // pairs
	for _, r := range t.Source {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			continue
		}
		symbol, own := byte(unicode.ToUpper(r)), &labels[len(symbols)%2]
		if symbols = append(symbols, symbol); !slices.Contains(*own, symbol) {
			if *own = append(*own, symbol); len(*own) > side {
				return nil, labels
			}
			slices.Sort(*own)
		}
	}
	if len(symbols) < 2*fewest || len(symbols)%2 != 0 || min(len(labels[0]), len(labels[1])) < side-2 {
		return nil, labels
	}
	return symbols, labels
}

// RuleOut needs pairs of a few symbols.
func (Polybius) RuleOut(t *breaker.Text) string {
	if symbols, _ := pairs(t); symbols == nil {
		return "it is not pairs of five symbols"
	}
	return ""
}

// An order is the labels of the rows or the columns, and its cost.
type order struct {
	labels string
	cost   ngram.Cost
}

// labelOrders returns the likeliest orders of some labels: their own, and the words that they spell.
func labelOrders(t *breaker.Text, labels []byte) (all []order) {
	const mostWords = 4
	if !slices.ContainsFunc(labels, func(label byte) bool { return !strings.Contains(digits, string(label)) }) {
		return []order{{digits, 0}}
	}
	words := breaker.NewBest[order](mostWords, breaker.NoLimit)
	t.KeywordsOfLength(side, false, func(word []uint8) {
		if !slices.ContainsFunc(labels, func(label byte) bool { return !slices.Contains(word, label-'A') }) {
			words.Add(t.KeywordCost(word, breaker.Letters), order{breaker.Capitals(word), breaker.OneOf(mostWords)})
		}
	})
	return append(words.Items(), order{string(labels), ngram.Bit})
}

// Search tries words as the square's keyword.
func (Polybius) Search(t *breaker.Text, effort breaker.Effort) (keys []breaker.Key) {
	const keep, prose = 12, 27 // squares, and the cost of a letter
	if effort != breaker.Quick {
		return nil
	}
	symbols, labels := pairs(t)
	type grid struct {
		labels [2]string
		cost   ngram.Cost
		cells  []uint8
	}
	var grids []grid
	columnOrders := labelOrders(t, labels[1])
	for _, rows := range labelOrders(t, labels[0]) {
		for _, columns := range columnOrders {
			g := grid{labels: [2]string{rows.labels, columns.labels}, cost: rows.cost + columns.cost}
			for pair := range slices.Chunk(symbols, 2) {
				g.cells = append(g.cells, uint8(side*strings.IndexByte(rows.labels, pair[0])+strings.IndexByte(columns.labels, pair[1])))
			}
			grids = append(grids, g)
		}
	}
	n := min(len(symbols)/2, annealSample)
	var costs []textCost
	for _, g := range grids {
		costs = append(costs, cellsCost(t, g.cells[:n]))
	}
	costOf := leastOf(costs)
	squares := t.TryKeywords(cells, effort, keep, breaker.Readable*ngram.Cost(n), costOf)
	// A short text is worth the rare words too, since without its keyword some letter is often wrong.
	if n < keywordSample && (len(squares) == 0 || costOf(&squares[0].Alphabet, breaker.NoLimit) > prose*ngram.Cost(n)) {
		squares = append(t.TryKeywords(cells, breaker.Thorough, keep, breaker.Readable*ngram.Cost(n), costOf), squares...)
	}
	for _, square := range withRivals(t, squares, costOf) {
		for _, g := range grids {
			k := describePolybius(square, g.labels)
			k.Cost += g.cost
			k.Decipher = func(n int) []uint8 { return spell(&square.Alphabet, breaker.First(g.cells, n)) }
			keys = append(keys, k)
		}
	}
	return keys
}
