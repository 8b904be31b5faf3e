package breaker

import (
	"math"

	"lmcipher/shared/ngram"
)

// A Language is a model in the form that the searches need: a flat table of 4-grams over a to z.
type Language struct {
	Model *ngram.Model
	// toModel has the model's number for each letter, and fromModel the reverse, or Other.
	toModel   [Letters]uint8
	fromModel [ngram.MaxLetters + 1]uint8
	costs     *[1 << (4 * letterBits)]uint8
}

// A Context is the last three letters, of letterBits each. An Other among them hides those before it.
type Context uint32

const (
	letterBits  = 5
	contextMask = 1<<(3*letterBits) - 1
	// NoContext is the context at the start of a text.
	NoContext Context = Other<<(2*letterBits) | Other<<letterBits | Other
)

const (
	// otherCost is the cost of an Other, which is that of a rather rare letter.
	otherCost = 5 * ngram.Bit
	// maxLetterCost keeps one odd letter from hiding a key that is nearly right.
	maxLetterCost = 12 * ngram.Bit
	// Readable is a cost per letter, by 4-grams, that prose stays under. Prose is
	// near 3 bits, and random letters near 7.
	Readable = 4 * ngram.Bit
)

// NewLanguage returns nil if the model's alphabet lacks some of a to z.
func NewLanguage(model *ngram.Model) *Language {
	l := &Language{Model: model}
	for letter := range l.fromModel {
		l.fromModel[letter] = Other
	}
	for letter := range uint8(Letters) {
		index := model.Alphabet.Index('a' + rune(letter))
		if index < 0 {
			return nil
		}
		l.toModel[letter], l.fromModel[index] = uint8(index), letter
	}
	l.costs = new([1 << (4 * letterBits)]uint8)
	l.fill(model.Letters(false), 0, 0, 0)
	return l
}

// fill writes the rows of all contexts that start with the length letters of context.
func (l *Language) fill(m *ngram.Letters, context Context, length int, state ngram.State) {
	if length == 3 {
		row, costs := l.costs[context<<letterBits:], m.Costs(state)
		for letter, index := range l.toModel {
			row[letter] = min(costs[index], maxLetterCost)
		}
		row[Other] = otherCost
		return
	}
	for letter, index := range l.toModel {
		l.fill(m, context<<letterBits|Context(letter), length+1, m.After(state, index))
	}
	l.fill(m, context<<letterBits|Other, length+1, 0)
}

// Step returns the cost of a letter in a context, and the context that follows.
func (l *Language) Step(c Context, letter uint8) (ngram.Cost, Context) {
	c = (c&contextMask)<<letterBits | Context(letter&(1<<letterBits-1))
	return ngram.Cost(l.costs[c]), c
}

// CostAfter returns the cost of letters by 4-grams, and the context that follows.
func (l *Language) CostAfter(c Context, letters []uint8) (sum ngram.Cost, next Context) {
	for _, letter := range letters {
		var cost ngram.Cost
		cost, c = l.Step(c, letter)
		sum += cost
	}
	return sum, c
}

// Cost returns the cost of a text by 4-grams.
func (l *Language) Cost(letters []uint8) ngram.Cost {
	cost, _ := l.CostAfter(NoContext, letters)
	return cost
}

// Singles returns the cost of each letter without context.
func (l *Language) Singles() *[Letters + 1]uint8 {
	return (*[Letters + 1]uint8)(l.costs[NoContext<<letterBits:])
}

// SingleCost returns the cost of a text whose letters have no context.
func (l *Language) SingleCost(letters []uint8) (sum ngram.Cost) {
	singles := l.Singles()
	for _, letter := range letters {
		sum += ngram.Cost(singles[letter])
	}
	return sum
}

// InModel returns letters as the model numbers them.
func (l *Language) InModel(letters []uint8) []uint8 {
	numbered := make([]uint8, len(letters))
	for i, letter := range letters {
		numbered[i] = l.toModel[letter]
	}
	return numbered
}

// OneOf is the cost of one among n equally likely things.
func OneOf(n int) ngram.Cost { return ngram.CostOf(1 / float64(n)) }

// OneOrderOf is the cost of one among all the orders of n things.
func OneOrderOf(n int) ngram.Cost {
	logFactorial, _ := math.Lgamma(float64(n + 1))
	return ngram.Cost(math.Round(logFactorial / math.Ln2 * ngram.Bit))
}

// SizeCost is the cost of a period, a width or the like. Small ones are likelier.
func SizeCost(n int) ngram.Cost { return OneOf(1 + n*(n+4)/4) }

// CostOfLastFour returns the cost of the last four of seven letters: all that the middle one bears on.
func (l *Language) CostOfLastFour(letters *[7]uint8) ngram.Cost {
	cost, _ := l.CostAfter(Context(letters[0])<<(2*letterBits)|Context(letters[1])<<letterBits|Context(letters[2]), letters[3:])
	return cost
}
