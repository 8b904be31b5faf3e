package exact

import "slices"

// assign gives the free symbols different letters at the least cost in unary costs,
// by the Hungarian method, and writes them to key. That cost moves to the base,
// and the dual solution stays in the unary costs and the prices. It gives up,
// returning false, once the base reaches best.
func (n *node) assign(best int64) bool {
	// The old prices go back into the unary costs: a letter's is charged now, and refunded to whoever takes it.
	var owner [maxLetters]int8
	var level [maxLetters]int64 // each symbol's dual value
	for letter, price := range n.prices {
		n.base, owner[letter] = n.base+price, -1
	}
	old := n.prices
	clear(n.prices[:])
	var buffer [maxLetters]uint8
	unplaced := buffer[:0]
	for _, v := range n.free {
		unary, cheapest := n.unary[v], 0
		for i, letter := range n.domains[v] {
			unary[i] -= old[letter]
			if unary[i] < unary[cheapest] {
				cheapest = i
			}
		}
		level[v], n.base = unary[cheapest], min(n.base+unary[cheapest], 2*infinite)
		if letter := n.domains[v][cheapest]; owner[letter] < 0 {
			owner[letter], n.key[v] = int8(v), letter
		} else {
			unplaced = append(unplaced, v)
		}
	}
	for _, v := range unplaced {
		if n.base >= best {
			break
		}
		n.augment(v, &owner, &level, best)
	}
	if n.base >= best {
		return false
	}
	for _, v := range n.free {
		for i, letter := range n.domains[v] {
			n.unary[v][i] += n.prices[letter] - level[v]
		}
	}
	return true
}

// augment finds a letter for a symbol along the shortest path of displacements.
func (n *node) augment(symbol uint8, owner *[maxLetters]int8, level *[maxLetters]int64, best int64) {
	var distance [maxLetters]int64
	var from [maxLetters]uint8
	var reachedBuffer, openBuffer [maxLetters]uint8
	reached, open := reachedBuffer[:0], openBuffer[:0]
	var seen, closed uint64
	var letter uint8
	var length int64
	for v := symbol; ; v = uint8(owner[letter]) {
		for i, l := range n.domains[v] {
			d := length + n.unary[v][i] - level[v] + n.prices[l]
			if seen>>l&1 == 0 {
				seen |= 1 << l
				open = append(open, l)
				distance[l] = d
				from[l] = v
			} else if closed>>l&1 == 0 && d < distance[l] {
				distance[l], from[l] = d, v
			}
		}
		nearest := 0
		for i, l := range open {
			if distance[l] < distance[open[nearest]] {
				nearest = i
			}
		}
		if len(open) == 0 || n.base+distance[open[nearest]] >= best {
			n.base = infinite
			return
		}
		letter = open[nearest]
		length, closed, open = distance[letter], closed|1<<letter, slices.Delete(open, nearest, nearest+1)
		if owner[letter] < 0 {
			break
		}
		reached = append(reached, letter)
	}
	n.base, level[symbol] = n.base+length, level[symbol]+length
	for _, l := range reached {
		n.prices[l] += length - distance[l]
		level[owner[l]] += length - distance[l]
	}
	for {
		v := from[letter]
		owner[letter] = int8(v)
		letter, n.key[v] = n.key[v], letter
		if v == symbol {
			return
		}
	}
}
