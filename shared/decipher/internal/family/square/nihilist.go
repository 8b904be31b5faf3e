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
	numbers := slices.Values(fields)
	if slices.ContainsFunc(fields, func(f string) bool { return len(f) > 3 }) {
		numbers = func(yield func(string) bool) {
			for pair := range slices.Chunk([]byte(strings.Join(fields, "")), 2) {
				if !yield(string(pair)) {
					return
				}
			}
		}
	}
	for field := range numbers {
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
	const longest, fewestRows, mostPeriods = 30, 3, 3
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
		s := nihilistSearch{t, options, min(len(all), keywordSample)}
		squares := s.tryKeywords(effort)
		if effort == breaker.Thorough && len(tried) == 1 {
			squares = append(squares, s.anneal(len(all))...)
		}
		for _, square := range squares {
			for _, chosen := range s.bestChoices(&square.Alphabet) {
				keys = append(keys, nihilistKey(t, square, options, chosen, len(all)))
			}
		}
	}
	return keys
}

// A nihilistSearch is that of one period. A choice has an index into options for each letter of the key.
type nihilistSearch struct {
	*breaker.Text
	options [][]keyCell
	// sample is the number of letters by which keywords are judged.
	sample int
}

func (s nihilistSearch) costUnder(chosen []int) textCost {
	return cellsCost(s.Text, plainCells(s.options, chosen, s.sample))
}

// bestChoices returns the choices that read best under a square.
func (s nihilistSearch) bestChoices(square *breaker.Alphabet) [][]int {
	const width = 12
	period := len(s.options)
	rows := (s.sample + period - 1) / period
	return s.FillColumns(rows, period, width, func(chosen []int, offer func(int, []uint8)) {
		for i, option := range s.options[len(chosen)] {
			offer(i, spell(square, breaker.First(option.plain, rows)))
		}
	})
}

// tryKeywords lets each square make its own choice by single letters. That may go wrong for the
// right square, so the words are tried again under the best square's choice, and the most uneven ones.
func (s nihilistSearch) tryKeywords(effort breaker.Effort) []breaker.KeyedAlphabet {
	const keep = 30
	limit := (nearlyReadable + ngram.Bit/2) * ngram.Cost(s.sample)
	squares := s.TryKeywords(cells, effort, keep, limit, nihilistCost(s.Text, s.options, s.sample))
	var costs []textCost
	if len(squares) > 0 {
		costs = append(costs, s.costUnder(s.bestChoices(&squares[0].Alphabet)[0]))
	}
	for _, chosen := range unevenChoices(s.options) {
		costs = append(costs, s.costUnder(chosen))
	}
	return append(squares, withRivals(s.Text, s.TryKeywords(cells, effort, keep, limit, leastOf(costs)), leastOf(costs))...)
}

// anneal looks for a square whose keyword is no word, or that has none. length is that of the text.
func (s nihilistSearch) anneal(length int) []breaker.KeyedAlphabet {
	const mostFixed, steps = 3, 50_000 // choices, and steps under the first
	uneven := breaker.First(unevenChoices(s.options), mostFixed)
	squares := slices.Concat(breaker.Parallel(1+len(uneven), func(i int) []breaker.KeyedAlphabet {
		if i == len(uneven) {
			return annealKeyword(s.Text, s.sample, nihilistCost(s.Text, s.options, s.sample))
		}
		return annealKeyword(s.Text, s.sample, s.costUnder(uneven[i]))
	})...)
	plain := plainCells(s.options, uneven[0], min(length, polishSample))
	sample := breaker.First(plain, annealSample)
	square := anneal(s.Text, schedule{nihilistName, len(sample), temperature(len(sample)) / 2, 1, steps}, func() textCost { return cellsCost(s.Text, sample) })
	return append(squares, withRivals(s.Text, []breaker.KeyedAlphabet{s.Explain(square)}, cellsCost(s.Text, plain))...)
}

// unevenChoices returns the few choices of the key's cells that leave the most equal plain letters, which needs no square.
func unevenChoices(options [][]keyCell) (all [][]int) {
	const width, keep, within = 100, 8, 0.85 // partial choices, whole ones, and their share of the best one's equal pairs
	type partial struct {
		chosen []int
		counts [cells]int32
		equal  int32
	}
	beam := []partial{{}}
	for _, fitting := range options {
		best := breaker.NewBest[partial](width, breaker.NoLimit)
		for _, p := range beam {
			for i, option := range fitting {
				next := p
				for _, cell := range breaker.First(option.plain, keywordSample) {
					next.equal += next.counts[cell]
					next.counts[cell]++
				}
				next.chosen = append(slices.Clip(p.chosen), i)
				best.Add(-next.equal, next)
			}
		}
		beam = best.Items()
	}
	for _, p := range breaker.First(beam, keep) {
		if float64(p.equal) >= within*float64(beam[0].equal) {
			all = append(all, p.chosen)
		}
	}
	return all
}

// plainCells returns the cells of the first n plain letters.
func plainCells(options [][]keyCell, chosen []int, n int) []uint8 {
	period, plain := len(options), make([]uint8, n)
	for i := range plain {
		plain[i] = options[i%period][chosen[i%period]].plain[i/period]
	}
	return plain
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
	k.Decipher = func(n int) []uint8 { return spell(&square.Alphabet, plainCells(options, choices, min(n, length))) }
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
