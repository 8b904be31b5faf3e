package exact

// A letterBounds has, for each letter in each symbol's domain, a lower bound on the
// keys that choose it.
type letterBounds [maxLetters][maxLetters]int64

// prune sets each bound to the base, plus the letter's unary cost, plus the cheapest
// entry that agrees with it in each table of two symbols. It removes from keep the letters that
// cannot beat best, and reports whether any key is left.
func (o *letterBounds) prune(n *node, keep *masks, best int64) bool {
	for _, v := range n.free {
		for i, unary := range n.unary[v] {
			o[v][i] = n.base + unary
		}
	}
	var buffer [maxLetters]int64
	for i := range n.tables {
		t := &n.tables[i]
		if t.n != 2 {
			continue
		}
		v, w := t.symbols[0], t.symbols[1]
		columns := n.unary[w]
		leastInColumn := buffer[:len(columns)]
		for j := range leastInColumn {
			leastInColumn[j] = infinite
		}
		for i, r := range n.unary[v] {
			if o[v][i] >= best {
				continue
			}
			least := infinite
			for j, x := range t.cells[i*len(columns):][:len(columns)] {
				least, leastInColumn[j] = min(least, x+columns[j]), min(leastInColumn[j], x+r)
			}
			o[v][i] += least
		}
		for j, least := range leastInColumn {
			o[w][j] += least
		}
	}
	for _, v := range n.free {
		for i, letter := range n.domains[v] {
			if o[v][i] >= best {
				keep[v] &^= 1 << letter
			}
		}
	}
	if !keep.propagate(n.free) {
		return false
	}
	for _, v := range n.free {
		for i, letter := range n.domains[v] {
			if keep[v]>>letter&1 == 0 {
				n.unary[v][i] = infinite
			}
		}
	}
	return true
}

// narrow removes from keep the letters that cannot beat best once symbol v has
// the letter at a place in its domain, and reports whether any key is left.
func (n *node) narrow(keep *masks, v uint8, place int, best int64) bool {
	var costs letterBounds
	for _, w := range n.free {
		copy(costs[w][:], n.unary[w])
	}
	for i := range n.tables {
		t := &n.tables[i]
		if t.n != 2 {
			continue
		}
		first, second := t.symbols[0], t.symbols[1]
		width := len(n.domains[second])
		if first == v {
			for j, x := range t.cells[place*width:][:width] {
				costs[second][j] += x
			}
		} else if second == v {
			for j := range n.domains[first] {
				costs[first][j] += t.cells[j*width+place]
			}
		}
	}
	if !keep.propagate(n.free) {
		return false
	}
	var least [maxLetters]int64
	bound := n.base
	for _, w := range n.free {
		least[w] = infinite
		for j, letter := range n.domains[w] {
			if keep[w]>>letter&1 == 1 {
				least[w] = min(least[w], costs[w][j])
			}
		}
		bound += least[w]
	}
	for _, w := range n.free {
		for j, letter := range n.domains[w] {
			if bound-least[w]+costs[w][j] >= best {
				keep[w] &^= 1 << letter
			}
		}
	}
	return keep.propagate(n.free)
}
