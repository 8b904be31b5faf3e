// Package hill is the family of Hill ciphers, which multiply each block of two or three
// letters by a matrix. Each row of the inverse matrix gives one letter of every block,
// so the rows are found one at a time, by the frequencies of their letters.
package hill

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

const name, letters = "hill", breaker.Letters

// A matrix is square, with entries from 0 to 25.
type matrix [][]int

func mod(n int) int { return (n%letters + letters) % letters }

// minor returns the determinant of m without one row and one column.
func (m matrix) minor(row, column int) int {
	var rest matrix
	for r := range m {
		if r != row {
			rest = append(rest, slices.Delete(slices.Clone(m[r]), column, column+1))
		}
	}
	return rest.determinant()
}

func (m matrix) determinant() (sum int) {
	if len(m) == 0 {
		return 1
	}
	for column, entry := range m[0] {
		sum += (1 - column%2*2) * entry * m.minor(0, column)
	}
	return mod(sum)
}

func (m matrix) isDiagonal() bool {
	for row := range m {
		for column, entry := range m[row] {
			if row != column && entry != 0 {
				return false
			}
		}
	}
	return true
}

// inverse returns nil if there is none.
func (m matrix) inverse() (inverse matrix) {
	determinant := m.determinant()
	for reciprocal := range letters {
		if reciprocal*determinant%letters != 1 {
			continue
		}
		for row := range m {
			inverse = append(inverse, make([]int, len(m)))
			for column := range m {
				inverse[row][column] = mod((1 - (row+column)%2*2) * reciprocal * m.minor(column, row))
			}
		}
	}
	return inverse
}

// apply multiplies each whole block of a text by m, and adds shifts.
func (m matrix) apply(text []uint8, shifts []int) []uint8 {
	size := len(m)
	out := make([]uint8, len(text)-len(text)%size)
	for i := range out {
		sum := shifts[i%size]
		for column, entry := range m[i%size] {
			sum += entry * int(text[i-i%size+column])
		}
		out[i] = uint8(sum % letters)
	}
	return out
}

// describe takes the enciphering matrix, and what is added to each block after it.
func (m matrix) describe(added []uint8) (k breaker.Key, word []uint8) {
	var rows []string
	for _, row := range m {
		rows = append(rows, strings.Trim(fmt.Sprint(row), "[]"))
		for _, entry := range row {
			word = append(word, uint8(entry))
		}
	}
	k = breaker.Key{Cipher: name, Padded: true, Settings: breaker.Settings{Keyword: breaker.Capitals(word), Period: len(m), Matrix: m}}
	k.Rule = fmt.Sprintf("Hill %d×%d, key %s (%s)", len(m), len(m), k.Keyword, strings.Join(rows, " / "))
	if slices.Max(added) > 0 {
		k.Rule += ", then adding " + strings.Trim(fmt.Sprintf("%d", added), "[]")
	}
	return k, word
}

// encipher takes a keyword of four or nine letters as the matrix's rows, or draws a matrix.
func encipher(plain []uint8, keywords [][]uint8, random *rand.Rand) (breaker.Key, string, error) {
	var m matrix
	fill := func(size int, entry func(i int) int) {
		m = make(matrix, size)
		for i := range size * size {
			m[i/size] = append(m[i/size], entry(i))
		}
	}
	if len(keywords) > 0 {
		word := keywords[0]
		if len(word) != 4 && len(word) != 9 {
			return breaker.Key{}, "", fmt.Errorf("a Hill cipher's keyword has 4 or 9 letters, not %d", len(word))
		}
		if fill(2+len(word)/9, func(i int) int { return int(word[i]) }); m.inverse() == nil {
			return breaker.Key{}, "", fmt.Errorf("the matrix of %s has no inverse, so nobody could decipher the puzzle; try another, such as HILL", breaker.Capitals(word))
		}
	}
	for len(keywords) == 0 && (m == nil || m.inverse() == nil || m[0][1] == 0) {
		fill(2, func(int) int { return random.IntN(letters) })
	}
	k, _ := m.describe([]uint8{0})
	return k, breaker.Capitals(m.apply(breaker.Pad(plain, len(m)), make([]int, len(m)))), nil
}

// Family is the family of Hill ciphers.
type Family struct{}

// Ciphers has the one cipher. Few words make a matrix that has an inverse, so none is drawn for it.
func (Family) Ciphers() []breaker.Cipher {
	return []breaker.Cipher{{Name: name, Keywords: 1, DrawsOwnKey: true, Encipher: encipher}}
}

// RuleOut needs whole blocks, and letters that are not all under one alphabet.
func (Family) RuleOut(t *breaker.Text) string {
	const long, tooHigh = 200, 0.06 // letters, and their index of coincidence
	switch n := len(t.Letters); {
	case t.NotInLetters() != "":
		return t.NotInLetters()
	case n%2 != 0 && n%3 != 0:
		return "its letters do not make whole pairs or triples"
	case n >= long && t.Coincidence(1) > tooHigh:
		return "its letters are too uneven in frequency"
	}
	return ""
}

// Search tries 2×2 matrices at the quick effort, and 3×3 ones too if the text is long enough to make that quick.
func (Family) Search(t *breaker.Text, effort breaker.Effort) (keys []breaker.Key) {
	const long, few, many = 150, 24, 300 // letters, and rows that are combined
	n := len(t.Letters)
	if n%2 == 0 && effort == breaker.Quick {
		keys = search(t, 2, max(few, many*10/n))
	}
	if n%3 == 0 && n >= long && effort == breaker.Quick {
		keys = append(keys, search(t, 3, few)...)
	} else if n%3 == 0 && n < long && effort == breaker.Thorough {
		keys = search(t, 3, 2*many)
	}
	return keys
}

// A row is one of the inverse matrix, with a shift, and the letters that they give.
type row struct {
	entries []int
	shift   int
	letters []uint8
}

// shiftCost is the cost of a row's shift. Setters who count a as 1, or add a block, make one.
const shiftCost = 8 * ngram.Bit

// search combines the best rows into matrices.
func search(t *breaker.Text, size, kept int) (keys []breaker.Key) {
	const mostBlocks, mostKeys = 100, 30
	blocks := min(mostBlocks, len(t.Letters)/size)
	rows := bestRows(t, size, blocks, kept)
	for _, choices := range t.FillColumns(blocks, size, 4*kept, func(chosen []int, offer func(int, []uint8)) {
		for i, r := range rows {
			if !slices.Contains(chosen, i) {
				offer(i, r.letters)
			}
		}
	}) {
		var inverse matrix
		shifts, undone, cost := make([]int, size), make([]uint8, size), ngram.Cost(size-1)*ngram.Bit
		for i, choice := range choices {
			inverse, shifts[i], undone[i] = append(inverse, rows[choice].entries), rows[choice].shift, uint8(mod(-rows[choice].shift))
			cost += ngram.Cost(min(shifts[i], 1)) * shiftCost
		}
		m := inverse.inverse()
		if m == nil {
			continue
		}
		// A matrix that mixes no letters is a periodic cipher, and the rest are its near misses.
		if t.Only == "" && keys == nil && m.isDiagonal() {
			return nil
		}
		k, word := m.describe(m.apply(undone, make([]int, size)))
		k.Cost, k.Layout = cost+t.KeywordCost(word, letters), t.InPlace
		k.Decipher = func(n int) []uint8 { return breaker.First(inverse.apply(breaker.First(t.Letters, n+size), shifts), n) }
		if keys = append(keys, k); len(keys) == mostKeys {
			break
		}
	}
	return keys
}

// bestRows returns the rows whose letters, in the first blocks, are likeliest without context.
func bestRows(t *breaker.Text, size, blocks, kept int) []row {
	best, singles := breaker.NewBest[row](kept, breaker.NoLimit), t.Singles()
	entries, plain := make([]int, size), make([]uint8, blocks)
	// The rows are counted through like an odometer. Adding one to an entry adds a column of the ciphertext to plain.
	for place := 0; place < size; {
		var counts [letters]int32
		for place = 0; place < size; place++ {
			for block, letter := range plain {
				letter += t.Letters[block*size+place]
				plain[block] = min(letter, letter-letters)
			}
			if entries[place] = (entries[place] + 1) % letters; entries[place] != 0 {
				break
			}
		}
		// A matrix has no inverse if a row's entries are all even, or all multiples of 13.
		if !slices.ContainsFunc(entries, func(e int) bool { return e%2 != 0 }) || !slices.ContainsFunc(entries, func(e int) bool { return e%13 != 0 }) {
			continue
		}
		var equal int32
		for _, letter := range plain {
			equal += counts[letter]
			counts[letter]++
		}
		// Other shifts are tried only if the letters are uneven enough for language: an index of coincidence of 0.05.
		shifts := 1
		if 40*int(equal) > blocks*(blocks-1) {
			shifts = letters
		}
		for shift := range shifts {
			cost := ngram.Cost(min(shift, 1)) * shiftCost
			for letter, count := range counts {
				cost += count * ngram.Cost(singles[(letter+shift)%letters])
			}
			if cost < best.Limit() {
				r := row{slices.Clone(entries), shift, make([]uint8, blocks)}
				for block, letter := range plain {
					r.letters[block] = (letter + uint8(shift)) % letters
				}
				best.Add(cost, r)
			}
		}
	}
	return best.Items()
}
