package substitution

import (
	"cmp"
	"math/bits"
	"slices"

	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/kernel"
	"lmcipher/shared/ngram"
)

// A letterGuide scores each stretch of known letters with the letter model, at
// the highest order that the stretch allows (Nuhn, Schamper and Ney, 2014).
type letterGuide struct {
	model   *ngram.Letters
	symbols []int32
	levels  [][]stretch
}

// A stretch is known text around some places of a level's symbol.
type stretch struct {
	before []int32 // context
	text   []int32 // from the symbol to the last letter whose context holds it
}

func newLetterGuide(c *score.Scorer, runs [][]int32, model *ngram.Letters) *letterGuide {
	g := &letterGuide{model: model, symbols: letterOrder(c, runs)}
	reach := model.Order() - 1
	known := make([]bool, c.Free+len(c.Given))
	for i := range c.Given {
		known[c.Free+i] = true
	}
	for _, symbol := range g.symbols {
		known[symbol] = true
		var stretches []stretch
		for _, run := range runs {
			for at := 0; at < len(run); at++ {
				if run[at] != symbol {
					continue
				}
				from, to := at, at+1
				for from > max(0, at-reach) && known[run[from-1]] {
					from--
				}
				for last := at; to < len(run) && to <= last+reach && known[run[to]]; to++ {
					if run[to] == symbol {
						last = to
					}
				}
				stretches = append(stretches, stretch{run[from:at], run[at:to]})
				at = to - 1
			}
		}
		// Long stretches rule most letters out, and so go first.
		slices.SortStableFunc(stretches, func(a, b stretch) int { return len(b.before) - len(a.before) })
		g.levels = append(g.levels, stretches)
	}
	return g
}

func (g *letterGuide) order() []int32              { return g.symbols }
func (g *letterGuide) start() []int32              { return nil }
func (g *letterGuide) advance(int, []int32, uint8) {}

// threads are few, since a level of a narrow beam takes under a millisecond.
func (g *letterGuide) threads() kernel.Threads { return min(kernel.AllThreads(), 8) }

func (g *letterGuide) extend(level int, key []uint8, _ []int32, set uint64, costs *[64]ngram.Cost, limit ngram.Cost) uint64 {
	m, symbol := g.model, g.symbols[level]
	// The letters after the symbol were scored earlier with less context. That cost is taken back.
	var paidBefore ngram.Cost
	for _, s := range g.levels[level] {
		var state ngram.State
		for _, entry := range s.text {
			if entry == symbol {
				state = 0
				continue
			}
			cost, next := m.Step(state, key[entry])
			paidBefore, state = paidBefore+cost, next
		}
	}
	limit += paidBefore
	var states [64]ngram.State
	for _, s := range g.levels[level] {
		var context ngram.State
		for _, entry := range s.before {
			context = m.After(context, key[entry])
		}
		// The letters advance side by side, so that their cache misses overlap.
		for i, entry := range s.text {
			for left := set; left != 0; left &= left - 1 {
				l := bits.TrailingZeros64(left) & 63
				letter, state := uint8(l), context
				if entry != symbol {
					letter = key[entry]
				}
				if i > 0 {
					state = states[l]
				}
				costs[l] += ngram.Cost(m.Costs(state)[letter])
				if costs[l] > limit {
					set &^= 1 << l
				} else if i+1 < len(s.text) {
					states[l] = m.After(state, letter)
				}
			}
		}
	}
	for left := set; left != 0; left &= left - 1 {
		costs[bits.TrailingZeros64(left)&63] -= paidBefore
	}
	return set
}

// information is the relative weight of a letter as evidence, by the length of the run of known letters that it ends.
var information = [...]int{0, 3, 6, 10, 15, 19, 22}

// letterOrder picks the order of symbols that makes long stretches known soonest, by a small beam.
func letterOrder(c *score.Scorer, runs [][]int32) []int32 {
	type plan struct {
		order []int32
		known uint64
		sum   int // of the information at each level so far
	}
	// A choice is a plan with one more symbol.
	type choice struct {
		plan, symbol int32
		sum          int
	}
	const work = 1500 // the width of the beam times the length of the text
	width := max(1, work/len(c.Text))
	plans := []plan{{}}
	var choices []choice
	for range c.Free {
		choices = choices[:0]
		for i, p := range plans {
			now, gains := informationGains(c, runs, p.known)
			for symbol := range int32(c.Free) {
				if p.known>>symbol&1 == 0 {
					choices = append(choices, choice{int32(i), symbol, p.sum + now + gains[symbol]})
				}
			}
		}
		slices.SortFunc(choices, func(a, b choice) int { return cmp.Or(b.sum-a.sum, int(a.plan-b.plan), int(a.symbol-b.symbol)) })
		var longer []plan
		for _, next := range choices {
			p := plans[next.plan]
			known := p.known | 1<<next.symbol
			if len(longer) < width && !slices.ContainsFunc(longer, func(q plan) bool { return q.known == known }) {
				longer = append(longer, plan{append(slices.Clip(p.order), next.symbol), known, next.sum})
			}
		}
		plans = longer
	}
	return plans[0].order
}

// informationGains returns the information in the runs when a set of symbols is known, and what each other symbol would add.
func informationGains(c *score.Scorer, runs [][]int32, known uint64) (sum int, gains [64]int) {
	const longest = len(information) - 1
	for _, run := range runs {
		// The run of known letters that ends here has this length. It would be longer by
		// extra if the symbol that comes before it, gap, were known too.
		length, extra, gap := 0, 0, int32(0)
		for _, entry := range run {
			switch {
			case int(entry) >= c.Free || known>>entry&1 != 0:
				length++
			case entry == gap:
				length, extra = 0, extra+length+1
			default:
				length, extra, gap = 0, length+1, entry
			}
			sum += information[min(length, longest)]
			gains[gap] += information[min(length+extra, longest)] - information[min(length, longest)]
		}
	}
	return sum, gains
}
