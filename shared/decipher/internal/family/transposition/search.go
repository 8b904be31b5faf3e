package transposition

import (
	"slices"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// A search looks for the routes of the characters that a cipher moved.
type search struct {
	*breaker.Text
	characters []rune
	// letters has Other for each character that is no letter, and for x, which is often a null.
	letters []uint8
}

// Search takes the cipher to have moved the letters alone, or the digits too, or all that
// is not blank, or every character.
func (Family) Search(t *breaker.Text, effort breaker.Effort) (keys []breaker.Key) {
	isLetter := func(r rune) bool { return breaker.LetterOf(r) != breaker.Other }
	last := 0
	for i, moves := range []func(rune) bool{
		isLetter,
		func(r rune) bool { return isLetter(r) || unicode.IsDigit(r) },
		func(r rune) bool { return !unicode.IsSpace(r) },
		func(r rune) bool { return r != '\n' },
	} {
		s := search{Text: t, characters: slices.DeleteFunc([]rune(t.Source), func(r rune) bool { return !moves(r) })}
		if len(s.characters) == last || slices.Contains(s.characters, ' ') && inGroups(t.Source) {
			continue
		}
		last = len(s.characters)
		for _, r := range s.characters {
			letter := breaker.LetterOf(r)
			if letter == breaker.X {
				letter = breaker.Other
			}
			s.letters = append(s.letters, letter)
		}
		for _, r := range s.routes(effort) {
			k := s.key(r)
			// If only letters were moved, the rest may have stayed in place.
			if k.Cost += ngram.Cost(i) * ngram.Bit; i == 0 && !inGroups(t.Source) && strings.ContainsAny(t.Source, " ") {
				k.Layout = t.InPlace
			}
			keys = append(keys, k)
		}
	}
	return keys
}

// inGroups reports whether the first few runs between blanks are of one length.
func inGroups(text string) bool {
	const checked, bytes = 5, 500
	fields := strings.Fields(text[:min(len(text), bytes)])
	return len(fields) > checked && !slices.ContainsFunc(fields[:checked], func(f string) bool { return len(f) != len(fields[0]) })
}

func (s search) key(r route) breaker.Key {
	k := r.describe(len(s.characters))
	k.Layout = func() string { return string(gather(r, s.characters, len(s.characters))) }
	k.Decipher = func(n int) (plain []uint8) {
		for _, c := range gather(r, s.characters, n+len(s.characters)-len(s.Letters)) {
			if letter := breaker.LetterOf(c); letter != breaker.Other && len(plain) < n {
				plain = append(plain, letter)
			}
		}
		return plain
	}
	return k
}

// sample is the number of characters by which routes are compared.
const sample = 400

func (s search) cost(r route) ngram.Cost { return s.Cost(gather(r, s.letters, sample)) }

// The greatest number of rails or columns that each effort tries. Columns that are in order may be many more.
var (
	mostRails      = [...]int{12, 40}
	widestBlock    = [...]int{16, 42}
	widestComplete = [...]int{24, 50}
	widestRagged   = [...]int{12, 26}
)

const widestInOrder = 200

// routes returns the best routes of all kinds and sizes.
func (s search) routes(effort breaker.Effort) []route {
	const keep, fewestRows = 60, 3
	n := len(s.letters)
	tries := func(size int, most [2]int) bool {
		return size <= most[effort] && (effort == breaker.Quick || size > most[breaker.Quick])
	}
	type scored struct {
		route
		cost ngram.Cost
	}
	best := breaker.NewBest[route](keep, breaker.NoLimit)
	for _, found := range breaker.Parallel(max(0, min(widestInOrder, n/fewestRows)-1), func(i int) (found []scored) {
		size := i + 2
		var all []route
		if s.Expired() {
			return nil
		}
		for offset := 0; offset < 2*(size-1) && tries(size, mostRails) && s.Wants(fenceName); offset++ {
			all = append(all, fence{size, offset})
		}
		if tries(size, widestBlock) && s.Wants(blockName) {
			all = append(all, s.blocks(size)...)
		}
		if s.Wants(columnarName) && (n%size == 0 && tries(size, widestComplete) || n%size != 0 && tries(size, widestRagged)) {
			all = append(all, s.columnars(size)...)
		}
		if s.Wants(columnarName) && n%size == 0 && tries(size, widestComplete) {
			all = append(all, s.downwards(size)...)
		}
		if effort == breaker.Quick && s.Wants(columnarName) {
			all = append(all, columnar(ranks(make([]int, size))))
		}
		for _, r := range all {
			if cost := s.cost(r); cost < (breaker.Readable+ngram.Bit/2)*ngram.Cost(min(n, sample)) {
				found = append(found, scored{r, cost + r.describe(n).Cost})
			}
		}
		return found
	}) {
		for _, f := range found {
			best.Add(f.cost, f.route)
		}
	}
	return best.Items()
}

// beam returns the best orders of a grid's columns. A run of columns reads as well from its
// middle as from its start, so the beam is wider than there are starts, and the best
// order's rotations are returned too.
func (s search) beam(width, starts int, options breaker.Options) (orders [][]int) {
	const mostRows, reliableRows, spare, mostOrders = 24, 16, 100, 20
	rows := min(mostRows, (len(s.letters)+width-1)/width)
	if starts *= 2; rows < reliableRows {
		starts += spare
	}
	for _, choices := range breaker.First(s.FillColumns(rows, width, starts, options), mostOrders) {
		for i := range choices {
			choices[i] %= width
		}
		orders = append(orders, choices)
	}
	for turn := 1; turn < width && len(orders) > 0; turn++ {
		orders = append(orders, slices.Concat(orders[0][turn:], orders[0][:turn]))
	}
	return orders
}

func (s search) blocks(width int) (all []route) {
	const mostRows = 24
	columns, n := make([][]uint8, width), len(s.letters)
	for i, letter := range breaker.First(s.letters, min(n/width, mostRows)*width) {
		columns[i%width] = append(columns[i%width], letter)
	}
	for _, order := range s.beam(width, width, func(chosen []int, offer func(int, []uint8)) {
		var used uint64
		for _, place := range chosen {
			used |= 1 << place
		}
		for place, letters := range columns {
			if used>>place&1 == 0 {
				offer(place, letters)
			}
		}
	}) {
		if all = append(all, block{order: order}); n%width > 1 {
			all = append(all, block{order, true})
		}
	}
	return all
}

// columnars chooses, for each column of the plaintext, its turn and how many of the columns
// with earlier turns are long, which together say where it starts in the ciphertext.
func (s search) columnars(width int) (all []route) {
	height, long := len(s.letters)/width, len(s.letters)%width
	// before has, for each turn that is taken, the long columns before it, and after those up to and including it.
	before, after := make([]int, width+1), make([]int, width+1)
	for _, order := range s.beam(width, width*(1+min(long, width-long)), func(chosen []int, offer func(int, []uint8)) {
		isLong := func(column int) int { return min(1, max(0, long-column)) }
		for turn := range width {
			before[turn] = -1
		}
		before[width] = long
		for column, choice := range chosen {
			before[choice%width], after[choice%width] = choice/width, choice/width+isLong(column)
		}
		// Each run of free turns holds a known number of long columns, and the rest are short.
		own := isLong(len(chosen))
		for first, passed := 0, 0; first < width; {
			end := first
			for before[end] < 0 {
				end++
			}
			for turn := first; turn < end; turn++ {
				fewest, most := max(passed, before[end]-own-(end-turn-1)), min(passed+turn-first, before[end]-own)
				for earlier := fewest; earlier <= most; earlier++ {
					offer(earlier*width+turn, s.letters[turn*height+earlier:][:height+own])
				}
			}
			first, passed = end+1, after[end]
		}
	}) {
		all = append(all, columnar(order))
	}
	return all
}
