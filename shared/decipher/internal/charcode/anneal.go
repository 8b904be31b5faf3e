package charcode

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/ngram"
)

// A first key sorts the symbols into classes: the letters a to z in either case, and these two.
const (
	separator = 26 + iota // the space, punctuation or a digit
	hidden                // characters that are not known
	classes
)

// trigrams has the cost of each class after two others.
type trigrams [32][32][32]uint8

func newTrigrams(model *ngram.Model) *trigrams {
	// The share of separators that follow another, and of letters that a gap may hide.
	const repeated, lostShare, maxCost = 0.12, 0.3, 11 * ngram.Bit
	letters := model.Letters(true)
	var numbers [hidden]uint8
	for class := range separator {
		numbers[class] = uint8(model.Alphabet.Index('a' + rune(class)))
	}
	numbers[separator] = model.Alphabet.Space()
	single, initial := letters.Next(nil), letters.Next(numbers[separator:])
	t := new(trigrams)
	for a := range classes {
		for b := range classes {
			var p []float64
			switch {
			case b == hidden:
				p = slices.Clone(single)
				for i := range p {
					p[i] = (p[i] + initial[i]) / 2
				}
			case a == hidden || a == separator && b == separator:
				p = letters.Next([]uint8{numbers[b]})
			default:
				p = letters.Next([]uint8{numbers[a], numbers[b]})
			}
			space := &p[numbers[separator]]
			*space = max(*space, repeated*float64(b/separator))
			for class, number := range numbers {
				t[a][b][class] = uint8(min(ngram.CostOf(p[number]), maxCost))
			}
			t[a][b][hidden] = uint8(ngram.CostOf(*space + lostShare*(1-*space)))
		}
	}
	return t
}

// An annealer finds a first key by simulated annealing. Several symbols may share a class, at the cost of saying which is meant.
type annealer struct {
	table  *trigrams
	counts []int
	// grams has the text's different trigrams, and of lists those that each symbol is in.
	grams []gram
	of    [][]gram
	class []uint8
	sizes [classes]int
	// sharing has n log n for each n.
	sharing []ngram.Cost
}

type gram struct {
	symbols [3]id
	count   ngram.Cost
}

func (a *annealer) gramsCost(grams []gram) (sum ngram.Cost) {
	for i := range grams {
		g := &grams[i]
		sum += g.count * ngram.Cost(a.table[a.class[g.symbols[0]]&31][a.class[g.symbols[1]]&31][a.class[g.symbols[2]]&31])
	}
	return sum
}

// move puts s in a class, and returns what that adds to the cost.
func (a *annealer) move(s id, to uint8) ngram.Cost {
	from := a.class[s]
	before := a.gramsCost(a.of[s]) + a.sharing[a.sizes[from]] + a.sharing[a.sizes[to]]
	a.put(s, to)
	return a.gramsCost(a.of[s]) + a.sharing[a.sizes[from]] + a.sharing[a.sizes[to]] - before
}

func (a *annealer) put(s id, class uint8) {
	a.sizes[a.class[s]] -= a.counts[s]
	a.sizes[class] += a.counts[s]
	a.class[s] = class
}

// run anneals from random classes for the free symbols, and returns the cost.
func (a *annealer) run(free []id, length int, random *rand.Rand) ngram.Cost {
	const moves, coolest, swapsPerMove = 16_000, 0.1, 5 // the second is a share of the first temperature
	var picks []id                                      // common symbols matter more
	for _, s := range free {
		a.put(s, uint8(random.IntN(hidden)))
		picks = append(picks, slices.Repeat([]id{s}, min(3, 1+100*a.counts[s]/length))...)
	}
	hottest := ngram.Bit * (2 + float64(length)/18)
	for i := range moves {
		allowed := ngram.Cost(hottest * (1 - (1-coolest)*float64(i)/moves) * random.ExpFloat64())
		s, other := picks[random.IntN(len(picks))], picks[random.IntN(len(picks))]
		from, to := a.class[s], a.class[other]
		if i%(swapsPerMove+1) == 0 {
			if to = uint8(random.IntN(hidden)); to != from && a.move(s, to) > allowed {
				a.put(s, from)
			}
		} else if to != from && a.move(s, to)+a.move(other, from) > allowed {
			a.put(s, from)
			a.put(other, to)
		}
	}
	cost := a.gramsCost(a.grams)
	for _, n := range a.sizes[:hidden] {
		cost += a.sharing[n]
	}
	return cost
}

// anneal returns a font with a first key for text, and that key's cost. If losesLetters, white space is taken to hide letters.
func anneal(d *document, model *typography.Model, table *trigrams, text []id, losesLetters bool) (*font, ngram.Cost) {
	text = slices.DeleteFunc(slices.Clone(text), func(s id) bool { return s != cut && d.symbols[s].literal == typography.Invisible })
	a := &annealer{table: table, counts: d.counts(text), of: make([][]gram, len(d.symbols)), class: make([]uint8, len(d.symbols))}
	for n := range len(text) + 1 {
		a.sharing = append(a.sharing, ngram.Cost(math.Round(ngram.Bit*float64(n)*math.Log2(float64(max(n, 1))))))
	}
	seen := map[[3]id]int{}
	for i := 2; i < len(text); i++ {
		symbols := [3]id(text[i-2 : i+1])
		if _, ok := seen[symbols]; !ok {
			seen[symbols], a.grams = len(a.grams), append(a.grams, gram{symbols: symbols})
		}
		a.grams[seen[symbols]].count++
	}
	for _, g := range a.grams {
		for i, s := range g.symbols {
			if !slices.Contains(g.symbols[:i], s) {
				a.of[s] = append(a.of[s], g)
			}
		}
	}
	var free []id
	a.sizes[0] = len(text)
	for _, s := range byCount(a.counts) {
		switch {
		case s == cut || s == replacement || s == pageBreak || losesLetters && (s == blank || s == newline):
			a.put(s, hidden)
		case s == newline && 40*a.counts[s] < len(text): // too seldom to be a common letter too
			a.put(s, separator)
		default:
			free = append(free, s)
		}
	}
	f := newFont(d, model)
	if f.losesLetters = losesLetters; len(free) < 3 {
		return f, 0
	}
	var best []uint8
	least, random := ngram.Cost(math.MaxInt32), rand.New(rand.NewPCG(1, uint64(len(text))))
	// Most runs take the commonest symbol, or the next, for the space.
	for _, space := range []int{0, -1, 1, 0, -1, 0} {
		rest := free
		if space >= 0 {
			rest = slices.Delete(slices.Clone(free), space, space+1)
			a.put(free[space], separator)
		}
		cost := a.run(rest, len(text), random)
		again := max(cost-least, least-cost) < cost/150
		if cost < least {
			best, least = slices.Clone(a.class), cost
		}
		if again {
			break
		}
	}
	f.startKey(text, free, best)
	return f, least
}

// startKey gives the commonest symbol of each class its letter in lower case, or the space, and takes
// some others for digits. The symbols come commonest first.
func (f *font) startKey(text, symbols []id, class []uint8) {
	counts := f.counts(text)
	var taken [classes]bool
	for _, s := range symbols {
		c := class[s]
		if c != separator && !taken[c] {
			f.key[s], taken[c] = typography.ASCII('a'+c), true
		} else if c == separator && s != blank && 16*counts[s] > len(text) && !taken[c] {
			f.key[s], taken[c] = typography.Space, true
		}
		if s.isWhiteSpace() {
			f.mostlyCode[s] = f.key[s] != typography.Other
		}
	}
	f.guessDigits(text)
}

// guessDigits gives digits to the symbols that keep away from common letters, as capitals and punctuation do not.
// It reports whether any of them had another kind of glyph.
func (f *font) guessDigits(text []id) (changed bool) {
	counts, beside := f.counts(text), make([]int, len(f.key))
	for i := 1; i < len(text); i++ {
		for _, pair := range [...][2]id{{text[i-1], text[i]}, {text[i], text[i-1]}} {
			if g := f.key[pair[1]]; g.Kind() == typography.Lower && strings.Contains("aeinorstl", g.String()) {
				beside[pair[0]]++
			}
		}
	}
	digits := f.unused(counts, 1, glyphsOf("1092854367"))
	for _, s := range byCount(counts) {
		if g := f.key[s]; 5*beside[s] < counts[s] && len(digits) > 0 && f.isFree(s) && s > blank && g != typography.Space && g.Kind() != typography.Digit {
			f.key[s], digits, changed = digits[0], digits[1:], true
		}
	}
	return changed
}

// byCount returns the symbols that occur, the commonest first.
func byCount(counts []int) (symbols []id) {
	for s, n := range counts {
		if n > 0 {
			symbols = append(symbols, id(s))
		}
	}
	sortBy(symbols, func(s id) int { return -counts[s] })
	return symbols
}
