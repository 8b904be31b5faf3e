// Package transposition is the family of ciphers that move letters and do not change them:
// the rail fence, the block permutation and the columnar transposition.
package transposition

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// A route is a transposition with its key.
type route interface {
	// fill sets each from[i] to where the plaintext's character i stands in a ciphertext of n.
	fill(from []int32, n int)
	// describe returns the key, with its cost, for a ciphertext of n characters.
	describe(n int) breaker.Key
}

// The names of the ciphers.
const fenceName, blockName, columnarName = "railfence", "permutation", "columnar"

// A fence writes the text in a zigzag over some rails, starting offset steps into it, and reads off each rail.
type fence struct{ rails, offset int }

func (f fence) fill(from []int32, n int) {
	cycle := 2 * (f.rails - 1)
	rail := func(i int) int { step := (i + f.offset) % cycle; return min(step, cycle-step) }
	starts := make([]int32, f.rails+1)
	for i := range cycle {
		starts[rail(i)+1] += int32((n - i + cycle - 1) / cycle)
	}
	for r := range f.rails {
		starts[r+1] += starts[r]
	}
	for i := range from {
		from[i] = starts[rail(i)]
		starts[rail(i)]++
	}
}

func (f fence) describe(int) breaker.Key {
	k := breaker.Key{Cipher: fenceName, Rule: fmt.Sprintf("rail fence, %d rails", f.rails), Cost: ngram.Bit + breaker.SizeCost(f.rails), Padded: true}
	if k.Period, k.Offset = f.rails, f.offset; f.offset > 0 {
		k.Rule += fmt.Sprintf(", offset %d", f.offset)
		k.Cost += breaker.OneOf(2 * f.rails)
	}
	return k
}

// A columnar writes the text in rows, and reads off the columns. It has the turn of each column, from 0.
type columnar []int

func (c columnar) fill(from []int32, n int) {
	width := len(c)
	starts := make([]int32, width+1) // by turn
	for column, turn := range c {
		starts[turn+1] = int32((n - column + width - 1) / width)
	}
	for turn := range width {
		starts[turn+1] += starts[turn]
	}
	for column, turn := range c {
		for i, at := column, starts[turn]; i < len(from); i, at = i+width, at+1 {
			from[i] = at
		}
	}
}

func (c columnar) describe(n int) breaker.Key {
	k := describeOrder(columnarName, "columnar transposition", c)
	if k.Padded = n%len(c) == 0; !k.Padded {
		k.Cost += ngram.Bit
	}
	return k
}

// A block moves each character of every block to the place in it that order gives.
type block struct {
	order []int
	// keepsTail says that a last block that is not full stays as it is. Otherwise its gaps are closed up.
	keepsTail bool
}

func (b block) fill(from []int32, n int) {
	width := len(b.order)
	whole := n - n%width
	for column, place := range b.order {
		for i := column; i < min(whole, len(from)); i += width {
			from[i] = int32(i - column + place)
		}
	}
	for column, place := range ranks(b.order[:n-whole]) {
		if b.keepsTail {
			place = column
		}
		if whole+column < len(from) {
			from[whole+column] = int32(whole + place)
		}
	}
}

func (b block) describe(n int) breaker.Key {
	k := describeOrder(blockName, "block permutation", b.order)
	if k.Padded = n%len(b.order) == 0; b.keepsTail {
		k.Rule += ", with the last block left alone"
		k.Cost += ngram.Bit
	}
	return k
}

func describeOrder(name, title string, order []int) breaker.Key {
	k := breaker.Key{Cipher: name, Cost: 2*ngram.Bit + breaker.SizeCost(len(order))}
	for _, turn := range order {
		k.Columns = append(k.Columns, turn+1)
	}
	if k.Period = len(order); slices.IsSorted(order) {
		k.Rule, k.Cost = fmt.Sprintf("%s, %d columns in order", title, len(order)), k.Cost+ngram.Bit
	} else {
		k.Rule, k.Cost = title+", key "+strings.Trim(fmt.Sprint(k.Columns), "[]"), k.Cost+breaker.OneOrderOf(len(order))
	}
	return k
}

// ranks numbers values from 0 in ascending order, and equal ones from the left.
func ranks[T uint8 | int](values []T) []int {
	all := make([]int, len(values))
	for i, v := range values {
		for j, other := range values {
			if other < v || other == v && j < i {
				all[i]++
			}
		}
	}
	return all
}

// gather returns the first n items of the plaintext that a route gives.
func gather[T any](r route, cipher []T, n int) []T {
	from := make([]int32, min(n, len(cipher)))
	r.fill(from, len(cipher))
	plain := make([]T, len(from))
	for i, at := range from {
		plain[i] = cipher[at]
	}
	return plain
}

// scatter enciphers.
func scatter(r route, plain []uint8) []uint8 {
	from, cipher := make([]int32, len(plain)), make([]uint8, len(plain))
	r.fill(from, len(plain))
	for i, at := range from {
		cipher[at] = plain[i]
	}
	return cipher
}

// encipherByKeyword takes the order from the keyword's letters.
func encipherByKeyword(plain, keyword []uint8, newRoute func(order []int) route) (breaker.Key, []uint8, error) {
	const longest = 100 // letters of a keyword
	if len(keyword) < 2 || len(keyword) > longest {
		return breaker.Key{}, nil, fmt.Errorf("a transposition's keyword has 2 to %d letters", longest)
	}
	r := newRoute(ranks(keyword))
	k, cipher := r.describe(len(plain)), scatter(r, plain)
	if slices.Equal(cipher, plain) {
		return k, nil, errors.New("that keyword would leave the text as it is")
	}
	k.Keyword = breaker.Capitals(keyword)
	k.Rule += " (" + k.Keyword + ")"
	return k, cipher, nil
}

// Family is the family of transpositions.
type Family struct{}

// Ciphers lists the three transpositions, and ADFGVX, which only Peel breaks.
func (Family) Ciphers() []breaker.Cipher {
	const fewestRails, mostRails = 3, 6
	return []breaker.Cipher{
		{Name: fenceName, Encipher: func(plain []uint8, _ [][]uint8, random *rand.Rand) (breaker.Key, string, error) {
			f := fence{rails: fewestRails + random.IntN(mostRails-fewestRails+1)}
			f.offset = random.IntN(f.rails - 1)
			return f.describe(len(plain)), breaker.Capitals(scatter(f, plain)), nil
		}},
		{Name: blockName, Keywords: 1, Encipher: func(plain []uint8, keywords [][]uint8, _ *rand.Rand) (breaker.Key, string, error) {
			k, cipher, err := encipherByKeyword(breaker.Pad(plain, len(keywords[0])), keywords[0], func(order []int) route { return block{order: order} })
			return k, breaker.Capitals(cipher), err
		}},
		{Name: columnarName, Keywords: 1, Encipher: func(plain []uint8, keywords [][]uint8, _ *rand.Rand) (breaker.Key, string, error) {
			k, cipher, err := encipherByKeyword(plain, keywords[0], func(order []int) route { return columnar(order) })
			return k, breaker.Capitals(cipher), err
		}},
		{Name: ADFGVX, Keywords: 2, Encipher: encipherADFGVX},
	}
}

// RuleOut needs the letters of the language, in their usual proportions.
func (Family) RuleOut(t *breaker.Text) string {
	if t.NotInLetters() == "" && !t.HasPlainFrequencies(slices.DeleteFunc(slices.Clone(t.Letters), func(letter uint8) bool { return letter == breaker.X })) {
		return "its letters do not have the language's frequencies"
	}
	return t.NotInLetters()
}
