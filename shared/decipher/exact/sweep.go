package exact

import (
	"math"
	"slices"
)

// A sweeper raises a node's bound by moving cost between tables that share
// symbols, which is block coordinate ascent on the dual of the linear program.
// On the way it rules out each entry that reaches the cost of the best key.
type sweeper struct {
	*node
	*builder
	best int64
}

// update gathers all the cost that bears on a table, and distributes it again.
func (s sweeper) update(t *table) {
	s.collect(t)
	s.distribute(t)
}

// collect moves the unary costs, and those of parts of parts, up into the table's parts.
func (s sweeper) collect(t *table) {
	switch t.n {
	case 2:
	case 3: // two pairs cover the three symbols
		s.absorb(&s.tables[t.parts[0]])
		s.absorb(&s.tables[t.parts[2]])
	default:
		s.absorb(&s.tables[t.parts[0]])
		s.absorb(&s.tables[t.parts[1]])
	}
}

// absorb moves into a table the costs of all below it.
func (s sweeper) absorb(t *table) {
	if t.n == 2 {
		rows, columns := s.unary[t.symbols[0]], s.unary[t.symbols[1]]
		for i, r := range rows {
			row := t.cells[i*len(columns):][:len(columns)]
			for j, c := range columns {
				row[j] = min(row[j]+r+c, infinite)
			}
		}
		clear(rows)
		clear(columns)
		return
	}
	s.collect(t)
	top := s.top
	head, tail, ends := s.aligned(t)
	spread(t.cells, head, tail, ends, len(s.domains[t.symbols[0]]), math.MaxInt64)
	for _, part := range t.parts {
		clear(s.tables[part].cells)
	}
	s.top = top
}

// distribute passes cost from a table down to its parts, and on to the unary costs.
func (s sweeper) distribute(t *table) {
	if t.n == 2 {
		s.distributePair(t)
		return
	}
	top := s.top
	head, tail, ends := s.aligned(t)
	parts := [3][]int64{head, tail, ends}
	least := [3][]int64{s.take(len(head)), s.take(len(tail)), s.take(len(ends))}
	gap, firsts := s.best-s.base, len(s.domains[t.symbols[0]])
	minima(t.cells, parts, least, firsts, gap)
	// Each part gets a third of its minima, and least becomes the table's change.
	for p, part := range parts {
		for i, m := range least[p] {
			if m < gap {
				part[i], least[p][i] = max(m, 0)/3, part[i]-max(m, 0)/3
			} else {
				part[i], least[p][i] = infinite, infinite
			}
		}
	}
	spread(t.cells, least[0], least[1], least[2], firsts, infinite)
	if t.n > 3 {
		for p, from := range t.split() {
			part := &s.tables[t.parts[p]]
			clear(part.cells)
			s.transpose(part.cells, &part.scope, parts[p], &from)
		}
	}
	s.top = top
	for _, part := range t.parts {
		s.distribute(&s.tables[part])
	}
}

// aligned returns the cells of a table's parts, with their axes in the table's order.
func (s sweeper) aligned(t *table) (head, tail, ends []int64) {
	var cells [3][]int64
	for p, i := range t.parts {
		cells[p] = s.tables[i].cells
	}
	if t.n > 3 {
		for p, to := range t.split() {
			part := &s.tables[t.parts[p]]
			cells[p] = s.take(len(part.cells))
			s.transpose(cells[p], &to, part.cells, &part.scope)
		}
	}
	return cells[0], cells[1], cells[2]
}

// transpose adds source to cells, which has the same symbols in another order.
func (s sweeper) transpose(cells []int64, to *scope, source []int64, from *scope) {
	strides := s.strides(from)
	var offsets [MaxOrder][]int32
	for i, v := range to.list() {
		offsets[i] = s.offsets[i][:len(s.domains[v])]
		for j, stride := 0, strides[slices.Index(from.list(), v)]; j < len(offsets[i]); j++ {
			offsets[i][j] = int32(j) * stride
		}
	}
	gather(cells, source, offsets[:to.n], 1)
}

// minima sets each entry of least to the cheapest sum of the table and its
// parts that agrees with it. The table is read as [first][middle][last], so the
// parts are [first][middle], [middle][last] and [first][last].
func minima(cells []int64, parts, least [3][]int64, firsts int, gap int64) {
	for _, list := range least {
		for i := range list {
			list[i] = infinite
		}
	}
	middles, lasts := len(parts[0])/firsts, len(parts[2])/firsts
	for a := range firsts {
		ends, leastEnds := parts[2][a*lasts:][:lasts], least[2][a*lasts:][:lasts]
		for m, head := range parts[0][a*middles:][:middles] {
			if head < gap {
				least[0][a*middles+m] = rowMinima(cells[(a*middles+m)*lasts:][:lasts], parts[1][m*lasts:], ends, least[1][m*lasts:], leastEnds, head)
			}
		}
	}
}

// rowMinima is the innermost loop of the search. Inlined, it runs out of registers.
//
//go:noinline
func rowMinima(row, tail, ends, leastTail, leastEnds []int64, head int64) int64 {
	tail, ends, leastTail, leastEnds = tail[:len(row)], ends[:len(row)], leastTail[:len(row)], leastEnds[:len(row)]
	least := infinite
	for z, x := range row {
		x += head + tail[z] + ends[z]
		least, leastTail[z], leastEnds[z] = min(least, x), min(leastTail[z], x), min(leastEnds[z], x)
	}
	return least
}

// spread adds parts to a table, laid out as for minima, except in rows whose head reaches skip.
func spread(cells, head, tail, ends []int64, firsts int, skip int64) {
	middles, lasts := len(head)/firsts, len(ends)/firsts
	for a := range firsts {
		for m, h := range head[a*middles:][:middles] {
			if h < skip {
				addRow(cells[(a*middles+m)*lasts:][:lasts], tail[m*lasts:], ends[a*lasts:], h)
			}
		}
	}
}

//go:noinline
func addRow(row, tail, ends []int64, head int64) {
	tail, ends = tail[:len(row)], ends[:len(row)]
	for z, x := range row {
		row[z] = min(x+head+tail[z]+ends[z], infinite)
	}
}

// distributePair takes in the unary costs of both symbols and gives back all that it can, as MPLP++ does
// (Tourani and others, 2018): half of each row's minimum, then each column's,
// then what is left of each row's.
func (s sweeper) distributePair(t *table) {
	rows, columns := s.unary[t.symbols[0]], s.unary[t.symbols[1]]
	gap := s.best - s.base
	var buffer [maxLetters]int64
	given := buffer[:len(columns)]
	for j := range given {
		given[j] = infinite
	}
	for i, r := range rows {
		row := t.cells[i*len(given):][:len(given)]
		if r >= gap {
			continue
		}
		least := infinite
		for j, c := range columns[:len(row)] {
			x := row[j] + r + c
			if x >= gap {
				x = infinite
			}
			row[j], least = x, min(least, x)
		}
		if least >= gap {
			rows[i] = infinite
			continue
		}
		half := max(least, 0) / 2
		for j, x := range row {
			given[j] = min(given[j], x-half)
		}
	}
	for j, c := range given {
		columns[j] = c
		if c >= gap {
			columns[j], given[j] = infinite, 0
		}
	}
	for i, r := range rows {
		if r >= gap {
			continue
		}
		row, least := t.cells[i*len(given):][:len(given)], infinite
		for j, c := range given {
			least = min(least, row[j]-c)
		}
		for j, c := range given {
			row[j] -= c + least
		}
		rows[i] = least
	}
	s.moveToBase(rows)
	s.moveToBase(columns)
}

// moveToBase moves the least of a symbol's unary costs to the base.
func (s sweeper) moveToBase(unary []int64) {
	least := slices.Min(unary)
	for i := range unary {
		unary[i] -= least
	}
	s.base = min(s.base+least, infinite)
}
