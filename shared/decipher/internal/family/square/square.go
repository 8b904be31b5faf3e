// Package square has the families whose key is a square of five rows and five columns, in
// which i and j share a cell: Polybius, Nihilist, Playfair and bifid.
package square

import (
	"math/rand/v2"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

const side, cells = 5, 25

func keyed(keyword []uint8) breaker.KeyedAlphabet {
	return breaker.KeyedAlphabet{Alphabet: breaker.Keyed(keyword, cells, false), Keyword: breaker.Capitals(keyword)}
}

// describe returns a key that has a square, and its cost.
func describe(name, title string, square breaker.KeyedAlphabet) breaker.Key {
	k := breaker.Key{Cipher: name, Cost: square.Cost, MergesJ: true}
	for row := range slices.Chunk(square.Letters[:cells], side) {
		k.Square = append(k.Square, breaker.Capitals(row))
	}
	switch k.AlphabetKeyword = square.Keyword; {
	case square.Keyword != "":
		k.Rule = title + ", square " + square.Keyword
	case square.Alphabet == breaker.Keyed(nil, cells, false):
		k.Rule = title + ", plain square"
	default:
		k.Rule = title + ", square " + strings.Join(k.Square, " ")
	}
	return k
}

// notInSquare says why the text's letters cannot be those of a square, or returns "".
func notInSquare(t *breaker.Text) string {
	switch {
	case t.NotInLetters() != "":
		return t.NotInLetters()
	case t.Counts[breaker.J] > 0 && t.Counts[breaker.I] > 0:
		return "it has both i and j"
	}
	return ""
}

// A textCost gives the cost of the plaintext under a square, or limit if it is plain that it will reach that.
type textCost = func(square *breaker.Alphabet, limit ngram.Cost) ngram.Cost

// nearlyReadable is the cost per letter that a plaintext must be under to be worth a closer look.
const nearlyReadable = breaker.Readable + ngram.Bit/2

// rearranged returns the square whose cell at each row and column is the one that from names.
func rearranged(square *breaker.Alphabet, from func(row, column int) (int, int)) breaker.Alphabet {
	next := *square
	for cell := range cells {
		row, column := from(cell/side, cell%side)
		next.Letters[cell] = square.Letters[row*side+column]
	}
	return next
}

// neighbour swaps two letters, or now and then two rows or columns, or turns the square over.
func neighbour(square *breaker.Alphabet, random *rand.Rand) breaker.Alphabet {
	const moves = 60 // of which five are not swaps of letters
	bits := random.Uint64()
	move, a, b := int(bits&0xffff)%moves, int(bits>>16&0xffff)%cells, int(bits>>32&0xffff)%(cells-1)
	if move >= 5 {
		next := *square
		b = (a + 1 + b) % cells
		next.Letters[a], next.Letters[b] = next.Letters[b], next.Letters[a]
		return next
	}
	lines := [side]int{0, 1, 2, 3, 4}
	a, b = a%side, (a+1+b%(side-1))%side
	lines[a], lines[b] = b, a
	return rearranged(square, func(row, column int) (int, int) {
		switch move {
		case 0, 1:
			return lines[row], column
		case 2, 3:
			return row, lines[column]
		}
		return column, row
	})
}

// temperature is the one at which a square is found soonest from so many letters, in units of cost.
func temperature(letters int) float64 { return 0.26 * float64(letters+100) }

// A schedule says how a square is annealed.
type schedule struct {
	// letters is how many the cost is of, and temperature is in units of cost.
	letters     int
	temperature float64
	// rounds is how many times a few runs of steps are made, unless one of them reads.
	rounds, steps int
}

// anneal looks for a square that has no keyword. It returns the best that it finds.
func anneal(t *breaker.Text, plan schedule, newCost func() textCost) breaker.Alphabet {
	const runs, settled = 2, 4000 // in a round, and the steps without gain after which a run that reads is over
	type run struct {
		square breaker.Alphabet
		cost   ngram.Cost
	}
	best, readable := run{breaker.Keyed(nil, cells, false), breaker.NoLimit}, (breaker.Readable-ngram.Bit/4)*ngram.Cost(plan.letters)
	for round := 0; round < plan.rounds && best.cost > readable && !t.Expired(); round++ {
		for _, r := range breaker.Parallel(runs, func(i int) run {
			random, costOf := rand.New(rand.NewPCG(uint64(round), uint64(i))), newCost()
			now := run{square: breaker.Keyed(nil, cells, false)}
			random.Shuffle(cells, func(a, b int) {
				now.square.Letters[a], now.square.Letters[b] = now.square.Letters[b], now.square.Letters[a]
			})
			now.cost = costOf(&now.square, breaker.NoLimit)
			least, lastGain, next := now, 0, now.square
			for step := 0; step < plan.steps && (least.cost > readable || step < lastGain+settled) && (step%1024 != 0 || !t.Expired()); step++ {
				next = neighbour(&now.square, random)
				limit := now.cost + 1 + ngram.Cost(plan.temperature*random.ExpFloat64())
				if cost := costOf(&next, limit); cost < limit {
					if now = (run{next, cost}); cost < least.cost {
						least, lastGain = now, step
					}
				}
			}
			return least
		}) {
			if r.cost < best.cost {
				best = r
			}
		}
	}
	return best.square
}

// polish swaps and moves letters while that lowers the cost, which may be of more text than was annealed.
func polish(square breaker.Alphabet, costOf textCost) breaker.Alphabet {
	for least, improved := costOf(&square, breaker.NoLimit), true; improved; {
		improved = false
		for a := range cells {
			for b := range a {
				next := square
				next.Letters[a], next.Letters[b] = next.Letters[b], next.Letters[a]
				// A square with a keyword more often needs a letter moved, and those between shifted.
				up, down := square, square
				up.Letters[b] = square.Letters[a]
				copy(up.Letters[b+1:], square.Letters[b:a])
				down.Letters[a] = square.Letters[b]
				copy(down.Letters[b:], square.Letters[b+1:a+1])
				for _, next := range [...]breaker.Alphabet{next, up, down} {
					if cost := costOf(&next, least+least/8); cost < least {
						square, least, improved = next, cost, true
					}
				}
			}
		}
	}
	return square
}

// withPolished adds to the squares of some keywords the best one polished, since a word
// gives nearly the square of a phrase or a name that starts like it.
func withPolished(t *breaker.Text, squares []breaker.KeyedAlphabet, costOf textCost) []breaker.KeyedAlphabet {
	if len(squares) == 0 {
		return nil
	}
	return append(squares, t.Explain(polish(squares[0].Alphabet, costOf)))
}

// simplest returns the square that is cheapest to write down, among some that encipher alike.
func simplest(t *breaker.Text, squares []breaker.Alphabet) breaker.KeyedAlphabet {
	best := breaker.NewBest[breaker.KeyedAlphabet](1, breaker.NoLimit)
	for _, square := range squares {
		k := t.Explain(square)
		best.Add(k.Cost, k)
	}
	return best.Items()[0]
}

// The letters by which a keyword is judged, a square annealed, and a square polished, and
// after how many of the first and the last a poor square is given up.
const keywordSample, annealSample, polishSample, keywordPart, polishPart = 120, 400, 3000, 16, 200
