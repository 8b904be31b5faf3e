package transposition

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/breaker"
)

// ADFGVX is the name of a columnar transposition of the coordinates of a square, and Bifid
// that of the transposition which sets the rows of some letters before their columns.
const (
	ADFGVX = "adfgvx"
	Bifid  = "bifid"
)

// encipherADFGVX takes the transposition's keyword, and the square's. The digits follow the letters in the square.
func encipherADFGVX(plain []uint8, keywords [][]uint8, _ *rand.Rand) (breaker.Key, string, error) {
	const labels, side = "ADFGVX", 6
	keyed := breaker.Keyed(keywords[1], breaker.Letters, false)
	places := keyed.Places()
	var pairs []uint8
	for _, letter := range plain {
		pairs = append(pairs, labels[places[letter]/side], labels[places[letter]%side])
	}
	k, cipher, err := encipherByKeyword(pairs, keywords[0], func(order []int) route { return columnar(order) })
	k.Cipher, k.AlphabetKeyword, k.Labels = ADFGVX, breaker.Capitals(keywords[1]), []string{labels, labels}
	k.Rule = "ADFGVX, square " + k.AlphabetKeyword + ", " + k.Rule
	for row := range slices.Chunk([]byte(breaker.Capitals(keyed.Letters[:])+"0123456789"), side) {
		k.Square = append(k.Square, string(row))
	}
	return k, string(cipher), err
}

// A halves route takes the first half of each block for the first symbols of its pairs, and the
// rest for the second. It is the number of pairs in a block.
type halves int

func (h halves) fill(from []int32, n int) {
	for i := range from {
		start := i - i%(2*int(h))
		from[i] = int32(start + (i-start)/2 + i%2*min(int(h), (n-start)/2))
	}
}

func (h halves) describe(n int) breaker.Key {
	if 2*int(h) == n {
		return breaker.Key{Cipher: Bifid, Rule: "bifid, in one block"}
	}
	return breaker.Key{Cipher: Bifid, Rule: "bifid, period " + strconv.Itoa(int(h)), Cost: breaker.SizeCost(int(h)), Settings: breaker.Settings{Period: int(h)}}
}

// A peeler looks for the route after which runs of symbols repeat most, as they do in
// language under any substitution.
type peeler struct {
	*breaker.Text
	symbols []uint8
	// kinds is the number of different symbols, and paired says that two of them make a letter.
	kinds  int
	paired bool
	// period is that of a Vigenère under the transposition, or 1.
	period int
}

const (
	// A text of up to mostCoordinates different symbols is taken to be in pairs, and one of over mostSymbols is not peeled.
	mostCoordinates, mostSymbols = 12, 40
	// Repeats are counted in up to peelSample letters, and say too little of under fewestPeeled.
	peelSample, fewestPeeled = 1200, 150
	widestPeeled             = 14
)

// A counter counts repeats. It keeps buffers, so it is for one goroutine.
type counter struct {
	*peeler
	from  []int32
	table [1 << 14]uint8
}

func (p *peeler) newCounter() *counter {
	n := peelSample
	if p.paired {
		n *= 2
	}
	return &counter{peeler: p, from: make([]int32, min(n, len(p.symbols)))}
}

// repeats counts the equal pairs among the runs of one, two and three letters that a route
// gives, with more weight on the longer. Runs are told apart by a hash.
func (c *counter) repeats(r route) (sum int) {
	const pairWeight, tripleWeight, multiplier, hashShift = 8, 24, 0x9e3779b1, 32 - 14
	r.fill(c.from, len(c.symbols))
	clear(c.table[:])
	count := func(run uint32) int {
		slot := &c.table[run*multiplier>>hashShift]
		*slot++
		return int(*slot) - 1
	}
	var run, phase uint32
	for i := 0; i < len(c.from); i++ {
		letter := c.symbols[c.from[i]]
		if c.paired {
			i++
			letter = letter*uint8(c.kinds) + c.symbols[c.from[i]]
		}
		run = run<<8&0xffffff | uint32(letter+1)
		sum += pairWeight*count(run&0xffff|phase) + tripleWeight*count(run|phase)
		if c.paired || c.period > 1 {
			sum += count(run&0xff | phase)
		}
		if phase += 1 << 24; phase == uint32(c.period)<<24 {
			phase = 0
		}
	}
	return sum
}

// climb returns the best order that swaps, and moves of runs of columns, lead to from a few random starts.
func (c *counter) climb(width int, newRoute func([]int) route) (best []int, most int) {
	const restarts = 4
	random := rand.New(rand.NewPCG(uint64(width), 0))
	for restart := 0; restart < restarts && !c.Expired(); restart++ {
		order, next := random.Perm(width), make([]int, width)
		score := c.repeats(newRoute(order))
		for improved := true; improved; {
			improved = false
			try := func() {
				if s := c.repeats(newRoute(next)); s > score {
					copy(order, next)
					score, improved = s, true
				}
			}
			for a := range width {
				for b := a + 1; b < width; b++ {
					copy(next, order)
					next[a], next[b] = next[b], next[a]
					try()
					copy(next, order)
					slices.Reverse(next[a : b+1])
					try()
					for cut := a + 1; cut <= b; cut++ {
						if min(cut-a, b+1-cut) <= 2 || a == 0 || b == width-1 {
							copy(next, order)
							copy(next[a+copy(next[a:], order[cut:b+1]):], order[a:cut])
							try()
						}
					}
				}
			}
		}
		if score == most {
			break
		} else if score > most {
			best, most = order, score
		}
	}
	return best, most
}

// innerPeriod returns the period of a Vigenère under a columnar transposition of some width,
// or 0. Such a Vigenère shows as a period down each column.
func (p *peeler) innerPeriod(width int) int {
	const longest, least = 15, 0.057 // period, and index of coincidence
	height := len(p.symbols) / width
	for period := 2; period <= longest; period++ {
		step := period
		for step > 1 && (period%step != 0 || width%step != 0) {
			step--
		}
		step = period / step
		equal, pairs := 0, 0
		for column := range width {
			symbols := breaker.First(p.symbols[column*len(p.symbols)/width:], min(height, peelSample))
			counts := make([][mostSymbols]int, step)
			for row, symbol := range symbols {
				equal, pairs = equal+counts[row%step][symbol], pairs+row/step
				counts[row%step][symbol]++
			}
		}
		if pairs > len(p.symbols) && float64(equal) > least*float64(pairs) {
			return period
		}
	}
	return 0
}

// Peel finds a transposition over a substitution, over the coordinates of a square, or over a Vigenère.
func (Family) Peel(t *breaker.Text) (keys []breaker.Key) {
	const flat, ordered = 0.055, 1.3 // an index of coincidence, and a dependence of neighbours
	characters := slices.DeleteFunc([]rune(strings.ToUpper(t.Source)), func(r rune) bool {
		return unicode.IsSpace(r) || t.NotInLetters() == "" && breaker.LetterOf(r) == breaker.Other
	})
	p := &peeler{Text: t, period: 1}
	var kinds []rune
	for _, r := range characters {
		if !slices.Contains(kinds, r) {
			if kinds = append(kinds, r); len(kinds) > mostSymbols {
				return nil
			}
		}
		p.symbols = append(p.symbols, uint8(slices.Index(kinds, r)))
	}
	n := len(characters)
	p.kinds, p.paired = len(kinds), len(kinds) <= mostCoordinates
	if n < fewestPeeled || p.paired && (n%2 != 0 || n < 2*fewestPeeled || p.kinds < 5) || !p.paired && (t.NotInLetters() != "" || t.Coincidence(1) > flat && t.NeighbourDependence() > ordered) {
		return nil
	}
	for _, r := range p.routes(!p.paired && t.Coincidence(1) < flat) {
		k := r.describe(n)
		if k.Cipher == columnarName && p.paired {
			k.Cipher, k.Rule = ADFGVX, "ADFGVX, "+k.Rule
		}
		k.Layout = func() string { return string(gather(r, characters, n)) }
		keys = append(keys, k)
	}
	return keys
}

// A found route has the repeats that it gives, as a percentage of those in shuffled text.
type found struct {
	route
	percent int
}

// routes returns the routes that give clearly more repeats than chance, best first. It tries
// narrow ones first, and stops when one gives as many as language does.
func (p *peeler) routes(overVigenere bool) []route {
	const language, keep, batch, mostRails, longestBifid = 190, 2, 2, 12, 40 // the first is a percentage
	// The best of many orders gives more repeats by chance, and the more so the shorter the text.
	clearly := 120 + 12_000/int32(min(len(p.symbols), peelSample))
	best := breaker.NewBest[route](keep, -clearly)
	add := func(all []found) {
		for _, f := range all {
			best.Add(-int32(f.percent), f.route)
		}
	}
	if !overVigenere {
		c := p.newCounter()
		chance := c.chance()
		try := func(r route) { add([]found{{r, 100 * c.repeats(r) / chance}}) }
		// For pairs, a bifid in one block takes the place of a fence of two rails, which is the same route.
		if p.paired {
			try(halves(len(p.symbols) / 2))
		}
		for size := 2; size <= longestBifid; size++ {
			for offset := 0; offset < 2*(size-1) && size <= mostRails && (size > 2 || !p.paired); offset++ {
				try(fence{size, offset})
			}
			if p.paired {
				try(halves(size))
			}
		}
	}
	for width := 2; width <= widestPeeled && (len(best.Items()) == 0 || -best.Costs()[0] < language); width += batch {
		add(slices.Concat(breaker.Parallel(batch, func(i int) []found { return p.ofWidth(width+i, overVigenere) })...))
	}
	// Repeats do not show which way a row runs, nor very well where it starts.
	var all []route
	for _, r := range best.Items() {
		all = append(all, r)
		switch r := r.(type) {
		case columnar:
			all = append(all, columnar(mirrored(r)))
		case block:
			all = append(all, block{order: mirrored(r.order)})
		}
	}
	return all
}

func mirrored(order []int) []int {
	order = slices.Clone(order)
	slices.Reverse(order)
	return order
}

// chance returns the repeats of the symbols in a random order.
func (c *counter) chance() int {
	shuffled := *c.peeler
	shuffled.symbols = slices.Clone(c.symbols)
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(c.symbols), func(a, b int) {
		shuffled.symbols[a], shuffled.symbols[b] = shuffled.symbols[b], shuffled.symbols[a]
	})
	return max(1, shuffled.newCounter().repeats(columnar{0}))
}

// ofWidth returns the best columnar transposition and block permutation of one width.
func (p *peeler) ofWidth(width int, overVigenere bool) (all []found) {
	own := *p
	kinds := []func([]int) route{func(order []int) route { return columnar(order) }, func(order []int) route { return block{order: order} }}
	if overVigenere {
		if own.period, kinds = p.innerPeriod(width), kinds[:1]; own.period == 0 {
			return nil
		}
	}
	c := own.newCounter()
	for _, newRoute := range kinds {
		if order, repeats := c.climb(width, newRoute); order != nil {
			all = append(all, found{newRoute(order), 100 * repeats / c.chance()})
		}
	}
	return all
}
