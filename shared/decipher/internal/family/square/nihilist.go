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

// Nihilist is the family of the Nihilist cipher. A letter's number is its row and column in
// the square, and to each is added the number of the next letter of a key.
type Nihilist struct{}

const nihilistName = "nihilist"

func describeNihilist(square breaker.KeyedAlphabet, key []uint8) breaker.Key {
	k := describe(nihilistName, "Nihilist", square)
	k.Keyword, k.Period = breaker.Capitals(key), len(key)
	k.Rule += ", key " + k.Keyword
	return k
}

// number returns the two digits of a cell, which count from 1.
func number(cell uint8) int { return 11 + 10*int(cell/side) + int(cell%side) }

// Ciphers has the one cipher. Its keywords are the key and the square's.
func (Nihilist) Ciphers() []breaker.Cipher {
	return []breaker.Cipher{{Name: nihilistName, Keywords: 2, Encipher: func(plain []uint8, keywords [][]uint8, _ *rand.Rand) (breaker.Key, string, error) {
		key, square := keywords[0], keyed(keywords[1])
		places, sums := square.Places(), make([]string, len(plain))
		for i, letter := range plain {
			sums[i] = strconv.Itoa(number(places[letter]) + number(places[key[i%len(key)]]))
		}
		return describeNihilist(square, key), strings.Join(sums, " "), nil
	}}}
}

// A sum is that of two cells' rows, and that of their columns, counting from 0.
type sum struct{ rows, columns int }

// sums reads the numbers of a text, or returns nil if some cannot be sums. Some setters
// drop the hundreds, and may then leave out the spaces too.
func sums(t *breaker.Text) (all []sum) {
	const fewest = 8
	if len(t.Letters) > 0 {
		return nil
	}
	fields := strings.FieldsFunc(t.Source, func(r rune) bool { return !unicode.IsDigit(r) })
	if slices.ContainsFunc(fields, func(f string) bool { return len(f) > 3 }) {
		digits := []byte(strings.Join(fields, ""))
		fields = nil
		for pair := range slices.Chunk(digits, 2) {
			fields = append(fields, string(pair))
		}
	}
	for _, field := range fields {
		n, err := strconv.Atoi(field)
		if n <= 10 {
			n += 100
		}
		s := sum{(n - 22) / 10, (n - 22) % 10}
		if err != nil || n < 22 || max(s.rows, s.columns) > 2*(side-1) {
			return nil
		}
		all = append(all, s)
	}
	if len(all) < fewest {
		return nil
	}
	return all
}

// RuleOut needs numbers that two cells can add up to.
func (Nihilist) RuleOut(t *breaker.Text) string {
	if sums(t) == nil {
		return "it is not numbers from 22 to 110 that two cells of a square add up to"
	}
	return ""
}

// A keyCell is a cell that a letter of the key may have, and the cells of the plain letters that it leaves.
type keyCell struct {
	cell  uint8
	plain []uint8
}

// keyCells returns the cells that each letter of a key may have, or nil if some letter has none.
func keyCells(all []sum, period int) (options [][]keyCell) {
	for place := range period {
		var fitting []keyCell
	cells:
		for cell := range cells {
			k := keyCell{cell: uint8(cell)}
			for i := place; i < len(all); i += period {
				row, column := all[i].rows-cell/side, all[i].columns-cell%side
				if min(row, column) < 0 || max(row, column) >= side {
					continue cells
				}
				k.plain = append(k.plain, uint8(row*side+column))
			}
			fitting = append(fitting, k)
		}
		if options = append(options, fitting); fitting == nil {
			return nil
		}
	}
	return options
}

// Search uses the narrow range of the digits to find the period, and a few cells for each letter
// of the key. It then tries words as the square's keyword, and at the thorough effort anneals a square.
func (Nihilist) Search(t *breaker.Text, effort breaker.Effort) (keys []breaker.Key) {
	const longest, fewestRows, mostPeriods, keep, width = 30, 3, 3, 30, 12
	all := sums(t)
	var tried []int
	for period := 1; period <= min(longest, len(all)/fewestRows) && len(tried) < mostPeriods; period++ {
		if slices.ContainsFunc(tried, func(p int) bool { return period%p == 0 }) {
			continue
		}
		options := keyCells(all, period)
		if options == nil {
			continue
		}
		tried = append(tried, period)
		n := min(len(all), keywordSample)
		limit, rows := (nearlyReadable+ngram.Bit/2)*ngram.Cost(n), (n+period-1)/period
		bestChoices := func(square *breaker.Alphabet) [][]int {
			return t.FillColumns(rows, period, width, func(chosen []int, offer func(int, []uint8)) {
				for i, option := range options[len(chosen)] {
					offer(i, spell(square, breaker.First(option.plain, rows)))
				}
			})
		}
		squares := t.TryKeywords(cells, effort, keep, limit, nihilistCost(t, options, n))
		if n := min(len(all), annealSample); effort == breaker.Thorough && len(tried) == 1 {
			square := anneal(t, schedule{n, temperature(n) / 2, 1, 100_000}, func() textCost { return nihilistCost(t, options, n) })
			squares = append(squares, t.Explain(polish(square, nihilistCost(t, options, min(len(all), polishSample)))))
		}
		// Single letters may have picked a wrong cell for the right square, so the words are tried again under the best square's cells.
		if len(squares) > 0 {
			fixed := make([][]keyCell, period)
			for place, choice := range bestChoices(&squares[0].Alphabet)[0] {
				fixed[place] = options[place][choice : choice+1]
			}
			again := t.TryKeywords(cells, effort, keep, limit, nihilistCost(t, fixed, n))
			squares = append(squares, withPolished(t, again, nihilistCost(t, fixed, min(len(all), polishSample)))...)
		}
		for _, square := range squares {
			for _, choices := range bestChoices(&square.Alphabet) {
				keys = append(keys, nihilistKey(t, square, options, choices, len(all)))
			}
		}
	}
	return keys
}

// spell returns the letters in some cells.
func spell(square *breaker.Alphabet, places []uint8) []uint8 {
	letters := make([]uint8, len(places))
	for i, cell := range places {
		letters[i] = square.Letters[cell]
	}
	return letters
}

func nihilistKey(t *breaker.Text, square breaker.KeyedAlphabet, options [][]keyCell, choices []int, length int) breaker.Key {
	period := len(options)
	key, spellings := make([]uint8, period), make([][]uint8, period)
	for place, choice := range choices {
		key[place] = square.Letters[options[place][choice].cell]
		if spellings[place] = key[place : place+1]; key[place] == breaker.I {
			spellings[place] = []uint8{breaker.I, breaker.J}
		}
	}
	if word := t.CommonestWord(spellings); word != nil {
		key = word
	}
	k := describeNihilist(square, key)
	k.Cost += t.KeywordCost(key, cells)
	k.Decipher = func(n int) []uint8 {
		plain := make([]uint8, min(n, length))
		for i := range plain {
			plain[i] = square.Letters[options[i%period][choices[i%period]].plain[i/period]]
		}
		return plain
	}
	return k
}

// nihilistCost gives each letter of the key the cell that leaves the likeliest letters without context.
func nihilistCost(t *breaker.Text, options [][]keyCell, n int) textCost {
	period, singles, plain := len(options), t.Singles(), make([]uint8, n)
	return func(square *breaker.Alphabet, _ ngram.Cost) ngram.Cost {
		var costs [32]uint8
		for cell, letter := range square.Letters[:cells] {
			costs[cell] = singles[letter]
		}
		for place, fitting := range options {
			rows := (n - place + period - 1) / period
			best, least := fitting[0].plain, int(breaker.NoLimit)
			for i := 0; i < len(fitting) && len(fitting) > 1; i++ {
				cost := 0
				for _, cell := range fitting[i].plain[:rows] {
					cost += int(costs[cell%32])
				}
				if cost < least {
					best, least = fitting[i].plain, cost
				}
			}
			for row, cell := range best[:rows] {
				plain[row*period+place] = square.Letters[cell]
			}
		}
		return t.Cost(plain)
	}
}
