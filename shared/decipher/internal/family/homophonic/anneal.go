package homophonic

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"lmcipher/shared/decipher/internal/grams"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

// A channel is the cost of a homophonic cipher given its plaintext: each
// letter is written with each of its symbols as often as the puzzle shows. It
// is what keeps a search from making every symbol an e.
type channel struct {
	counts []int
	nLogN  []ngram.Cost
	base   ngram.Cost
}

func newChannel(counts []int) *channel {
	ch, total := &channel{counts: counts}, 0
	for _, n := range counts {
		total += n
	}
	for n := range total + 1 {
		ch.nLogN = append(ch.nLogN, ngram.Cost(math.Round(ngram.Bit*float64(n)*math.Log2(float64(max(n, 1))))))
	}
	for _, n := range counts {
		ch.base -= ch.nLogN[n]
	}
	return ch
}

func (ch *channel) letters(key []uint8) (letters [64]int) {
	for symbol, n := range ch.counts {
		letters[key[symbol]] += n
	}
	return letters
}

func (ch *channel) cost(key []uint8) ngram.Cost {
	sum := ch.base
	for _, n := range ch.letters(key) {
		sum += ch.nLogN[n]
	}
	return sum
}

// An annealer solves homophonic ciphers, by drawing one symbol's letter at a
// time while the temperature falls.
type annealer struct {
	*channel
	text *score.Scorer
	// table has the cost of the last letter of every n-gram, and index the text's n-grams in it.
	table []uint8
	index grams.Index
	// random is the generator of the current run.
	random *rand.Rand
}

func newAnnealer(c *score.Scorer, ch *channel, m *ngram.Letters) *annealer {
	const largest, highestOrder = 16 << 20, 5 // the table's entries, and its n
	size := m.Size()
	a := &annealer{channel: ch, text: c, index: grams.NewIndex(c.Free + len(c.Given))}
	order, entries := 1, size
	for ; order < min(m.Order(), highestOrder) && entries*size <= largest; order++ {
		entries *= size
	}
	a.table = make([]uint8, 0, entries)
	var fill func(s ngram.State, depth int)
	fill = func(s ngram.State, depth int) {
		for letter := 0; depth < order && letter < size; letter++ {
			fill(m.After(s, uint8(letter)), depth+1)
		}
		if depth == order {
			a.table = append(a.table, m.Costs(s)...)
		}
	}
	fill(0, 1)
	for _, run := range c.Runs {
		for end := order; end <= len(run); end++ {
			a.index.Add(0, 1, grams.Strides(run[end-order:end], int32(size)))
		}
	}
	return a
}

// The temperature falls from startTemperature to endTemperature, in hundredths for each
// occurrence of a symbol: that is the range in which noise turns into text. It does so
// a little more readily if the channel has only channelShare percent of its weight.
const startTemperature, endTemperature, channelShare = 74, 48, 90

// reserve returns the source for a run, and moves source past the numbers that the run will draw: one
// for each symbol at the start and in each sweep. A run then need not wait for those before it.
func reserve(source *rand.PCG, symbols, sweeps int) rand.PCG {
	start := *source
	for range symbols * (1 + sweeps) {
		source.Uint64()
	}
	return start
}

// run anneals from a random key, for a number of sweeps over the symbols.
func (a *annealer) run(source rand.PCG, allowed read.Allowed, sweeps int, expired func() bool) []uint8 {
	a.random = rand.New(&source)
	key := a.text.WithGiven(make([]uint8, a.text.Free))
	for symbol, set := range allowed {
		for range a.random.IntN(bits.OnesCount64(set)) {
			set &= set - 1
		}
		key[symbol] = uint8(bits.TrailingZeros64(set))
	}
	a.index.Set(key)
	letters := a.letters(key)
	// A symbol's choice moves the cost in proportion to how often it occurs.
	scale := float64(len(a.index.Entries)+1) / float64(a.text.Free)
	for sweep := 0; sweep < sweeps && !expired(); sweep++ {
		temperature := scale * float64(startTemperature+(endTemperature-startTemperature)*sweep/sweeps) / 100
		if sweep >= sweeps-3 { // the last sweeps take only the best letter
			temperature = 0.05
		}
		for symbol, set := range allowed {
			a.draw(key, symbol, set, &letters, int32(256/temperature))
		}
	}
	return key
}

// draw gives a symbol a new letter, each in proportion to its probability to the power beta/256,
// the inverse of the temperature.
func (a *annealer) draw(key []uint8, symbol int, set uint64, letters *[64]int, beta int32) {
	var costs [64]ngram.Cost
	n, old := a.counts[symbol], int32(key[symbol])
	letters[old] -= n
	row := costs[:a.text.Space]
	for _, u := range a.index.Uses[symbol] {
		at := a.index.Entries[u.Gram] - old*u.Stride
		for l := range row {
			row[l] += ngram.Cost(a.table[at])
			at += u.Stride
		}
	}
	least := score.Infinite
	for l := range row {
		row[l] += (a.nLogN[letters[l]+n] - a.nLogN[letters[l]]) * channelShare / 100
		if set>>l&1 == 0 {
			row[l] = score.Infinite
		}
		least = min(least, row[l])
	}
	var total int32
	for l, cost := range row {
		if d := int64(cost-least) * int64(beta) >> 8; d < int64(len(odds)) {
			total += odds[d]
		}
		row[l] = total
	}
	letter, _ := slices.BinarySearch(row, 1+a.random.Int32N(total))
	key[symbol], letters[letter] = uint8(letter), letters[letter]+n
	a.index.Move(symbol, int32(letter)-old)
}

// odds are the probabilities of costs up to 20 bits, in units of 2^-20.
var odds = func() (o [20 * ngram.Bit]int32) {
	for d := range o {
		o[d] = int32(math.Round(score.Probability(ngram.Cost(d)) * (1 << 20)))
	}
	return o
}()
