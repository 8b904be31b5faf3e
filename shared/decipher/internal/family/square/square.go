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

// leastOf gives the least of several costs.
func leastOf(costs []textCost) textCost {
	return func(square *breaker.Alphabet, limit ngram.Cost) ngram.Cost {
		for _, cost := range costs {
			limit = min(limit, cost(square, limit))
		}
		return limit
	}
}

// cellsCost gives the cost of the letters in some cells.
func cellsCost(t *breaker.Text, places []uint8) textCost {
	var plain [keywordPart]uint8
	return func(square *breaker.Alphabet, limit ngram.Cost) ngram.Cost {
		return t.CostInParts(len(places), keywordPart, limit, func(from, to int) []uint8 {
			for i, cell := range places[from:to] {
				plain[i] = square.Letters[cell]
			}
			return plain[:to-from]
		})
	}
}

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
	// cipher tells the runs of one search from those of another on the same text.
	cipher string
	// letters is how many the cost is of, and temperature is in units of cost.
	letters     int
	temperature float64
	// rounds is how many times a few runs of steps are made, unless one of them reads.
	rounds, steps int
}

// A costedSquare is a square with the cost of its plaintext.
type costedSquare struct {
	Square breaker.Alphabet
	Cost   ngram.Cost
}

// readable is the cost under which a square's plaintext reads.
func (plan schedule) readable() ngram.Cost {
	return (breaker.Readable - ngram.Bit/4) * ngram.Cost(plan.letters)
}

// anneal looks for a square that has no keyword. It returns the best that it finds.
func anneal(t *breaker.Text, plan schedule, newCost func() textCost) breaker.Alphabet {
	const runs = 2 // in a round
	best := costedSquare{breaker.Keyed(nil, cells, false), breaker.NoLimit}
	for round := 0; round < plan.rounds && best.Cost > plan.readable() && !t.Expired(); round++ {
		for _, found := range breaker.Parallel(runs, func(i int) costedSquare {
			random := rand.New(rand.NewPCG(uint64(round), uint64(i)))
			if found, ok := breaker.Step(t, func() costedSquare { return annealOnce(t, plan, newCost(), random) }, plan, round, i); ok {
				return found
			}
			return best
		}) {
			if found.Cost < best.Cost {
				best = found
			}
		}
	}
	return best.Square
}

// annealOnce makes one run, from a random square.
func annealOnce(t *breaker.Text, plan schedule, costOf textCost, random *rand.Rand) costedSquare {
	const settled = 4000 // the steps without gain after which a run that reads is over
	now := costedSquare{Square: breaker.Keyed(nil, cells, false)}
	random.Shuffle(cells, func(a, b int) {
		now.Square.Letters[a], now.Square.Letters[b] = now.Square.Letters[b], now.Square.Letters[a]
	})
	now.Cost = costOf(&now.Square, breaker.NoLimit)
	least, lastGain, next, readable := now, 0, now.Square, plan.readable()
	for step := 0; step < plan.steps && (least.Cost > readable || step < lastGain+settled) && (step%1024 != 0 || !t.Expired()); step++ {
		next = neighbour(&now.Square, random)
		limit := now.Cost + 1 + ngram.Cost(plan.temperature*random.ExpFloat64())
		if cost := costOf(&next, limit); cost < limit {
			if now = (costedSquare{next, cost}); cost < least.Cost {
				least, lastGain = now, step
			}
		}
	}
	return least
}

// annealKeyword looks for a square whose keyword is not in the lexicon, by changing, adding and
// dropping its letters. Such squares are so few that a short text settles one.
func annealKeyword(t *breaker.Text, letters int, costOf textCost) (squares []breaker.KeyedAlphabet) {
	const runs, steps, longest, perLetter, keep = 5, 16_000, 14, 4 * ngram.Bit, 12
	best, random := breaker.NewBest[breaker.Alphabet](keep, nearlyReadable*ngram.Cost(letters)+longest*perLetter), rand.New(rand.NewPCG(0, 0))
	var word, next []uint8
	var square breaker.Alphabet
	for run := 0; run < runs && !t.Expired(); run++ {
		now := breaker.NoLimit
		word = word[:0]
		for step := range steps {
			letter := uint8(random.IntN(breaker.Letters))
			next = slices.DeleteFunc(append(next[:0], word...), func(other uint8) bool { return other == letter })
			switch at, move := random.IntN(len(next)+1), random.IntN(5); {
			case at < len(next) && move < 2:
				next[at] = letter
			case move < 4 && len(next) < longest:
				next = slices.Insert(next, at, letter)
			}
			square = breaker.Keyed(next, cells, false)
			own := perLetter * ngram.Cost(len(next))
			limit := now + 1 + ngram.Cost(temperature(letters)*float64(2*steps-step)/(2*steps)*random.ExpFloat64())
			if cost := own + costOf(&square, breaker.NoLimit); cost < limit {
				if word, next, now = next, word, cost; cost < best.Limit() && !slices.Contains(best.Items(), square) {
					best.Add(cost, square)
				}
			}
		}
	}
	for _, square := range best.Items() {
		squares = append(squares, t.Explain(square))
	}
	return withRivals(t, squares, costOf)
}

// eachNearby visits the squares that have two letters swapped, or one moved and those between
// shifted, which is what a small change of keyword does.
func eachNearby(square *breaker.Alphabet, visit func(near *breaker.Alphabet)) {
	var near [3]breaker.Alphabet
	for a := range cells {
		for b := range a {
			near = [...]breaker.Alphabet{*square, *square, *square}
			swapped, up, down := &near[0].Letters, &near[1].Letters, &near[2].Letters
			swapped[a], swapped[b], up[b], down[a] = swapped[b], swapped[a], up[a], down[b]
			copy(up[b+1:], square.Letters[b:a])
			copy(down[b:], square.Letters[b+1:a+1])
			for i := range near[:min(len(near), 2*(a-b)-1)] {
				visit(&near[i])
			}
		}
	}
}

// polish moves to nearby squares while that lowers the cost, which may be of more text than was searched.
func polish(square breaker.Alphabet, costOf textCost) breaker.Alphabet {
	for least, improved := costOf(&square, breaker.NoLimit), true; improved; {
		improved = false
		eachNearby(&square, func(near *breaker.Alphabet) {
			if cost := costOf(near, least+least/8); cost < least {
				square, least, improved = *near, cost, true
			}
		})
	}
	return square
}

// withRivals adds to some squares the best that the first few polish to, and the best of those near that. A word gives nearly
// the square of a phrase or a name that starts like it, and only the word model can place a rare letter.
func withRivals(t *breaker.Text, squares []breaker.KeyedAlphabet, costOf textCost) []breaker.KeyedAlphabet {
	const mostPolished, keep, within = 4, 12, 16 * ngram.Bit
	if len(squares) == 0 {
		return nil
	}
	starts := breaker.NewBest[breaker.Alphabet](1, breaker.NoLimit)
	for _, square := range breaker.First(squares, mostPolished) {
		polished := polish(square.Alphabet, costOf)
		starts.Add(costOf(&polished, breaker.NoLimit)+t.Explain(polished).Cost, polished)
	}
	polished := starts.Items()[0]
	limit, best := costOf(&polished, breaker.NoLimit)+within, breaker.NewBest[breaker.KeyedAlphabet](keep, breaker.NoLimit)
	eachNearby(&polished, func(near *breaker.Alphabet) {
		if cost := costOf(near, limit+limit/8); cost < limit {
			k := t.Explain(*near)
			best.Add(cost+k.Cost, k)
		}
	})
	return slices.Concat(squares, []breaker.KeyedAlphabet{t.Explain(polished)}, best.Items())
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
