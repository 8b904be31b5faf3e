package ngram

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
)

const (
	letterBits = 6
	// maxUnprunedOrder is the highest order that is kept whole, for the exact search.
	maxUnprunedOrder = 3
)

// A letterRow is the costs in one context.
type letterRow struct {
	costs   []uint8
	kept    uint64
	backoff int8
}

func trainLetters(text iter.Seq2[uint8, float32], size, order int, threshold float64) packedLetters {
	levels := [][]gram{countLetters(text, order)}
	for len(levels) < order {
		levels = append(levels, shorten(levels[len(levels)-1], letterBits))
	}
	slices.Reverse(levels)
	return packLetters(levels, size, threshold, wittenBell)
}

// packLetters makes a model from the sorted n-grams of each order, the lowest first.
func packLetters(levels [][]gram, size int, threshold float64, smooth smoothing) packedLetters {
	uniform := slices.Repeat([]uint8{byteCost(1 / float64(size))}, size)
	rows := map[string]letterRow{}
	for length, grams := range levels {
		for sum, seen := range contexts(grams, letterBits) {
			context := make([]byte, length)
			for i := range context {
				context[length-1-i] = byte(sum.key >> (i * letterBits) % (1 << letterBits))
			}
			lower, minGain := uniform, threshold
			for i := length; i > 0; i-- {
				if row, ok := rows[string(context[i:])]; ok {
					lower = row.costs
				}
			}
			if length < maxUnprunedOrder {
				minGain = -1
			}
			if row := smoothLetters(sum.weight, seen, lower, minGain, smooth); row.kept != 0 {
				rows[string(context)] = row
			}
		}
	}

	var p packedLetters
	var nodes []string
	p.contexts, nodes = packTrie(slices.Collect(maps.Keys(rows)))
	for _, context := range nodes {
		row := rows[context]
		p.backoffs, p.sets = append(p.backoffs, byte(row.backoff)), binary.AppendUvarint(p.sets, row.kept)
		for letter, cost := range row.costs {
			if row.kept>>letter&1 != 0 {
				p.costs = append(p.costs, cost)
			}
		}
	}
	return p
}

// countLetters wraps round from the text's end to its start, so that every letter starts an n-gram.
func countLetters(text iter.Seq2[uint8, float32], order int) []gram {
	var t counter
	var key uint64
	var head []uint8
	add := func(letter uint8, weight float32) {
		key = (key<<letterBits | uint64(letter)) & (1<<(order*letterBits) - 1)
		if len(head) < order-1 {
			head = append(head, letter)
		} else {
			t.add(gram{key, 1, float64(weight)})
		}
	}
	for letter, weight := range text {
		add(letter, weight)
	}
	for i := 0; i < order-1 || t.used == 0; i++ {
		add(head[i%len(head)], 1)
	}
	return t.sorted()
}

// smoothLetters mixes the n letters seen in a context with the lower order, and
// keeps those that differ enough from it.
func smoothLetters(n float64, seen []gram, lower []uint8, minGain float64, smooth smoothing) (row letterRow) {
	var p [MaxLetters + 1]float64
	var prior, total float64
	for _, g := range seen {
		own, lent := smooth(g)
		p[g.key%(1<<letterBits)], prior, total = own, prior+lent, total+own+lent
	}
	lowerTotal := totalProbability(lower)
	left, lowerLeft := 1.0, lowerTotal
	for letter, cost := range lower {
		q := probability[cost] / lowerTotal
		if p[letter] = (p[letter] + prior*q) / total; likelihoodGain(n, p[letter], q) > minGain {
			row.kept |= 1 << letter
			left, lowerLeft = left-p[letter], lowerLeft-probability[cost]
		}
	}
	if row.kept == 0 {
		return row
	}
	row.costs, row.backoff = make([]uint8, len(lower)), backoffCost(left, lowerLeft)
	backOff(row.costs, lower, row.backoff)
	for letter := range lower {
		if row.kept>>letter&1 != 0 {
			row.costs[letter] = byteCost(p[letter])
		}
	}
	return row
}
