package exact

import (
	"cmp"
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"

	"lmcipher/shared/decipher/internal/clock"
)

const (
	// memoryLimit is for the tables, in cells: 336 MB.
	memoryLimit = 42_000_000
	// Sweeping stops when a sweep closes less than one part in this many of the
	// gap. The root's work serves the whole tree, so it goes on longer.
	minGainDivisor, rootMinGainDivisor = 8, 25
	// A node is rebuilt once that would make its tables this many times smaller.
	rebuildFactor = 3
	// A search of more nodes than this also climbs from random keys, at every fourth node.
	longSearch = 500

	// pollWork is about how many cells are handled between looks at the clock.
	pollWork    = 1 << 17
	reportEvery = 50 * time.Millisecond
)

// A search is a depth-first branch and bound.
type search struct {
	builder
	climber *climber
	// path holds the nodes from the root down, and open a bound for the keys
	// that each has yet to hand to a child.
	path  []*node
	open  []int64
	nodes int
	// counts is how often each symbol occurs.
	counts [maxLetters]int64
	random *rand.Rand

	// key costs best, and none costs less than lower.
	key         []uint8
	best, lower int64

	// stop looks at the clock when work runs out, and then sets it to poll.
	ctx        context.Context
	work, poll int
	stopped    bool
	progress   func(Result)
	// reported is the state of the last report.
	reported struct {
		at          time.Time
		best, lower int64
	}
}

func newSearch(ctx context.Context, p Problem, progress func(Result)) *search {
	o := newObjective(p)
	s := &search{
		builder: builder{objective: o, limit: memoryLimit, admitted: make([]int32, len(o.grams)), index: map[uint64]int{}},
		climber: newClimber(o), best: infinite, poll: pollWork, ctx: ctx, progress: progress,
		random: rand.New(rand.NewPCG(1, 1)),
	}
	for _, c := range p.Cipher {
		if c != Break {
			s.counts[c]++
		}
	}
	return s
}

func (s *search) run() (Result, error) {
	var keep masks
	symbols := make([]uint8, s.Symbols)
	for v := range symbols {
		symbols[v], keep[v] = uint8(v), s.allowed(v)
	}
	if !keep.propagate(symbols) || !s.matchFrequencies(&keep) {
		return Result{}, errNoKey
	}
	if s.tabulate(s.stop) {
		s.best = s.cost(s.key)
		s.tryKey(s.key, true)
		if s.obeys(s.Start) {
			s.tryKey(s.Start, true)
		}
		s.explore(0, &keep, true)
	}
	r := s.result(s.bits(s.key))
	if !s.stopped {
		r.Bound, r.Optimal = r.Bits, true
	}
	return r, nil
}

// matchFrequencies sets the first key by matching frequencies, and reports whether there is any key.
func (s *search) matchFrequencies(keep *masks) bool {
	next := s.Model.Next(nil)
	n := new(node)
	s.start(n, keep)
	for _, v := range n.free {
		for i, letter := range n.domains[v] {
			n.unary[v][i] = s.counts[v] * int64(costOf(next[letter]))
		}
	}
	found := n.assign(infinite)
	s.key = slices.Clone(n.key[:s.Symbols])
	return found
}

// obeys reports whether key is one of the problem's.
func (s *search) obeys(key []uint8) bool {
	if len(key) != s.Symbols {
		return false
	}
	var used uint64
	for v, letter := range key {
		used |= 1 << letter & s.allowed(v)
	}
	return bits.OnesCount64(used) == s.Symbols
}

// tryKey keeps key, or where it climbs to, if that is the best so far.
func (s *search) tryKey(key []uint8, climb bool) {
	var buffer [maxLetters]uint8
	key = append(buffer[:0], key...)
	if climb || s.cost(key) < s.best {
		s.climber.climb(key, s.stop)
		if cost := s.cost(key); cost < s.best {
			s.best, s.key = cost, slices.Clone(key)
		}
	}
}

// perturb climbs from a scrambled copy of the best key. Depth-first search can
// stay long under a wrong first choice, and might be stopped there.
func (s *search) perturb() {
	key := slices.Clone(s.key)
	for range 1 + s.random.IntN(len(key)) {
		v, w := s.random.IntN(len(key)), s.random.IntN(len(key))
		if s.allowed(v)>>key[w]&(s.allowed(w)>>key[v])&1 == 1 {
			key[v], key[w] = key[w], key[v]
		}
	}
	s.tryKey(key, true)
}

// explore finds the best key among those of the node above that keep leaves.
// root says that no choice has been made yet.
func (s *search) explore(depth int, keep *masks, root bool) {
	if depth == len(s.path) {
		s.path = append(s.path, new(node))
		s.open = append(s.open, 0)
	}
	n := s.path[depth]
	var parent *node
	if depth > 0 {
		parent = s.path[depth-1]
	}
	top := s.top
	defer func() { s.top = top }()
	s.nodes++
	if s.nodes > longSearch && s.nodes%4 == 0 {
		s.perturb()
	}
	s.build(n, parent, keep, depth, s.stop)
	if len(n.free) == 0 {
		s.tryKey(n.key[:s.Symbols], false)
		return
	}

	var bounds letterBounds
	size, slow := n.cellCount(keep), int64(minGainDivisor)
	if root {
		slow = rootMinGainDivisor
	}
	for sweep := 0; ; sweep++ {
		before := n.base
		if !s.sweep(n, sweep%2 == 1) || !n.assign(s.best) {
			return
		}
		s.tryKey(n.key[:s.Symbols], root)
		s.raiseBound(depth, n.base)
		if n.base >= s.best || !bounds.prune(n, keep, s.best) {
			return
		}
		if n.cellCount(keep)*rebuildFactor < size {
			s.open[depth] = infinite
			s.explore(depth+1, keep, root)
			return
		}
		if n.base-before <= (s.best-before)/slow {
			break
		}
	}
	s.branch(depth, keep, &bounds)
}

// sweep updates each outermost table once, and reports whether the node is still worth exploring.
func (s *search) sweep(n *node, backward bool) bool {
	for i := range n.tables {
		if backward {
			i = len(n.tables) - 1 - i
		}
		if t := &n.tables[i]; !t.inner {
			if s.stop(len(t.cells)) || n.base >= s.best {
				break
			}
			sweeper{n, &s.builder, s.best}.update(t)
		}
	}
	return !s.stop(len(n.free)*s.Letters) && n.base < s.best
}

// branch tries each letter for one symbol, the most hopeful first.
func (s *search) branch(depth int, keep *masks, o *letterBounds) {
	n := s.path[depth]
	v := s.commonest(n, keep)
	var buffer [maxLetters]int
	order := buffer[:0]
	for i, letter := range n.domains[v] {
		if keep[v]>>letter&1 == 1 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(o[v][i], o[v][j]) })
	for k, i := range order {
		if s.stopped || o[v][i] >= s.best {
			return
		}
		s.raiseBound(depth, o[v][i])
		s.open[depth] = infinite
		if k+1 < len(order) {
			s.open[depth] = o[v][order[k+1]]
		}
		child := *keep
		child[v] = 1 << n.domains[v][i]
		if n.narrow(&child, v, i, s.best) {
			s.explore(depth+1, &child, false)
		}
	}
}

// commonest returns the commonest symbol that still has a choice, if any has.
// Cleverer rules gave trees of the same size.
func (s *search) commonest(n *node, keep *masks) uint8 {
	weight := func(v uint8) int64 { return min(int64(bits.OnesCount64(keep[v])-1), 1) * (s.counts[v] + 1) }
	return slices.MaxFunc(n.free, func(v, w uint8) int { return cmp.Compare(weight(v), weight(w)) })
}

// raiseBound takes note that no key left to the node at depth costs less than bound.
func (s *search) raiseBound(depth int, bound int64) {
	for _, open := range s.open[:depth] {
		bound = min(bound, open)
	}
	s.lower = max(s.lower, min(bound, s.best))
}

// stop is told of work done, and says whether to give up.
func (s *search) stop(work int) bool {
	s.work -= work
	if s.work > 0 || s.stopped {
		return s.stopped
	}
	s.work, s.stopped = s.poll, clock.Err(s.ctx) != nil
	now := time.Now()
	if t := &s.reported; s.progress != nil && s.best < infinite && now.Sub(t.at) >= reportEvery && (t.best != s.best || t.lower != s.lower) {
		t.at, t.best, t.lower = now, s.best, s.lower
		s.progress(s.result(float64(s.best) / perBit))
	}
	return s.stopped
}

func (s *search) result(bits float64) Result {
	r := Result{Key: slices.Clone(s.key), Bits: bits, Nodes: s.nodes}
	rounding := float64(len(s.Cipher)+1) / 2
	r.Bound = min(max(float64(s.lower)-rounding, 0)/perBit, r.Bits)
	return r
}
