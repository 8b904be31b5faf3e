package exact

import (
	"cmp"
	"math/bits"
	"slices"
)

// A builder makes nodes. Its memory is a stack that follows the search's.
type builder struct {
	*objective
	arena
	// limit is the most cells that the nodes from the root to a leaf may hold.
	limit int
	// admitted has for each gram the depth of the node that took it in. It
	// waits in nodes above that.
	admitted []int32
	queue    []candidate
	// index finds a table of the node being built by the mask of its scope.
	index   map[uint64]int
	offsets [MaxOrder][maxLetters]int32
}

// build makes n the part of parent that keep leaves. The root has no parent.
func (b *builder) build(n, parent *node, keep *masks, depth int, stop func(int) bool) {
	room := b.limit - b.top.used
	full := b.top.used + room/3 // a third leaves room for the nodes below
	b.start(n, keep)
	if parent == nil {
		n.waiting = len(b.grams)
	} else {
		b.inherit(n, parent, keep, parent.cellCount(keep) <= room, stop)
	}
	if n.waiting > 0 {
		b.admit(n, keep, int32(depth), full, stop)
	}
}

// start gives n its domains, and no costs.
func (b *builder) start(n *node, keep *masks) {
	clear(b.index)
	n.free, n.tables, n.base, n.prices = n.free[:0], n.tables[:0], 0, [maxLetters]int64{}
	for v := range uint8(b.Symbols) {
		n.domains[v] = n.letters[v][:0]
		for m := keep[v]; m != 0; m &= m - 1 {
			n.domains[v] = append(n.domains[v], uint8(bits.TrailingZeros64(m)))
		}
		n.key[v] = n.domains[v][0]
		if len(n.domains[v]) > 1 {
			n.free, n.unary[v] = append(n.free, v), b.take(len(n.domains[v]))
		}
	}
}

// inherit copies what is left of the parent's costs.
func (b *builder) inherit(n, parent *node, keep *masks, roomy bool, stop func(int) bool) {
	n.base, n.prices, n.waiting = parent.base, parent.prices, parent.waiting
	var places [maxLetters][maxLetters]uint8 // of each letter in the parent's domain
	for _, v := range parent.free {
		for i, letter := range parent.domains[v] {
			places[v][letter] = uint8(i)
		}
		if len(n.domains[v]) == 1 {
			n.base, n.prices[n.key[v]] = n.base+min(parent.unary[v][places[v][n.key[v]]], infinite), 0
			continue
		}
		for i, letter := range n.domains[v] {
			n.unary[v][i] = parent.unary[v][places[v][letter]]
		}
	}
	for i := range parent.tables {
		t := &parent.tables[i]
		if !roomy && keep.cellCount(&t.scope) > maxLetters {
			continue // no term is negative, so leaving one out only weakens the bound
		}
		strides := parent.strides(&t.scope)
		addCosts(b, n, &t.scope, t.cells, 1, func(axis int, letter uint8) int32 {
			return int32(places[t.symbols[axis]][letter]) * strides[axis]
		})
		if stop(keep.cellCount(&t.scope)) {
			return
		}
	}
}

// admit adds waiting grams while there is room, those with the most occurrences
// for their size first. A long cipher's rare grams thus come in only when few
// letters are left to try.
func (b *builder) admit(n *node, keep *masks, depth int32, full int, stop func(int) bool) {
	b.queue = b.queue[:0]
	wanted := 0
	for i := range b.grams {
		if b.admitted[i] >= depth {
			b.admitted[i] = depth + 1
			cells := keep.cellCount(&b.grams[i].scope)
			b.queue = append(b.queue, candidate{int32(i), int32(cells), b.grams[i].count})
			wanted += cells
		}
	}
	if b.top.used+wanted > full {
		slices.SortStableFunc(b.queue, func(x, y candidate) int {
			return cmp.Compare(int64(y.count)*int64(x.cells), int64(x.count)*int64(y.cells))
		})
	}
	// Grams that share a table take no room, so the time is capped too: at four to a cell.
	work := b.top.used
	for _, c := range b.queue {
		g, cells := &b.grams[c.gram], int(c.cells)
		if cells > maxLetters && (cells > maxBlock || max(work, b.top.used)+cells > full) {
			continue
		}
		b.admitted[c.gram], n.waiting, work = depth, n.waiting-1, work+cells/4
		addCosts(b, n, &g.scope, b.costs[g.origin:], int64(g.count), func(axis int, letter uint8) int32 {
			return int32(letter) * g.strides[axis]
		})
		if stop(cells) {
			return
		}
	}
}

// A candidate is a waiting gram, and the size of its table.
type candidate struct{ gram, cells, count int32 }

// addCosts adds weight times the costs in source to the node. offset says how far
// into source a letter on an axis of its scope leads.
func addCosts[T int32 | int64](b *builder, n *node, from *scope, source []T, weight int64, offset func(axis int, letter uint8) int32) {
	var left scope
	for axis, v := range from.list() {
		if len(n.domains[v]) > 1 {
			left.add(v)
		} else {
			source = source[offset(axis, n.key[v]):]
		}
	}
	var cells []int64
	switch left.n {
	case 0:
		n.base = min(n.base+weight*int64(max(source[0], 0)), infinite)
		return
	case 1:
		cells = n.unary[left.symbols[0]]
	default:
		i := b.table(n, left)
		left, cells = n.tables[i].scope, n.tables[i].cells
	}
	var offsets [MaxOrder][]int32
	for i, v := range left.list() {
		axis := slices.Index(from.list(), v)
		offsets[i] = b.offsets[i][:len(n.domains[v])]
		for j, letter := range n.domains[v] {
			offsets[i][j] = offset(axis, letter)
		}
	}
	gather(cells, source, offsets[:left.n], weight)
}

// gather adds to each cell weight times the entry of source at the sum of its offsets.
func gather[T int32 | int64](cells []int64, source []T, offsets [][]int32, weight int64) {
	if len(offsets) == 1 {
		cells = cells[:len(offsets[0])]
		for i, at := range offsets[0] {
			cells[i] = min(cells[i]+weight*int64(source[at]), infinite)
		}
		return
	}
	step := len(cells) / len(offsets[0])
	for i, at := range offsets[0] {
		gather(cells[i*step:][:step], source[at:], offsets[1:], weight)
	}
}

// table finds the node's table of two or more symbols, or makes it and its parts.
func (b *builder) table(n *node, s scope) int {
	if i, ok := b.index[s.mask()]; ok {
		return i
	}
	// Sorted, a triple lies as its pairs do. Larger scopes keep the order of the
	// text, so that their parts are those that they share with their neighbours.
	if s.n <= 3 {
		slices.Sort(s.list())
	}
	t := table{scope: s, cells: b.take(int(n.strides(&s)[0]) * len(n.domains[s.symbols[0]]))}
	if s.n == 2 {
		rows, columns := n.domains[s.symbols[0]], n.domains[s.symbols[1]]
		for i, letter := range rows {
			if j, ok := slices.BinarySearch(columns, letter); ok {
				t.cells[i*len(columns)+j] = infinite
			}
		}
	} else {
		for i, part := range s.split() {
			t.parts[i] = b.table(n, part)
			n.tables[t.parts[i]].inner = true
		}
	}
	b.index[s.mask()] = len(n.tables)
	n.tables = append(n.tables, t)
	return len(n.tables) - 1
}

// split returns the scopes of a table's parts.
func (s *scope) split() (parts [3]scope) {
	for i := range s.n - 1 {
		parts[0].add(s.symbols[i])
		parts[1].add(s.symbols[i+1])
	}
	parts[2].add(s.symbols[0])
	parts[2].add(s.symbols[s.n-1])
	return parts
}
