// Package verdict says how far a key can be trusted, from its costs alone.
package verdict

import (
	"math"

	"lmcipher/shared/ngram"
)

// A Level is a degree of trust. Package decipher describes them.
type Level int

// The levels, from the lowest.
const (
	Unreadable Level = iota
	Uncertain
	Solved
)

// Limits on [Measure.CostPercent]. Real text, names and all, is seldom over maxProse.
// Misspelt text can reach maxMisspelt, and a flag or an address, which is partly
// no language, maxFlag. maxOddProse lies between the first two.
const maxProse, maxOddProse, maxMisspelt, maxFlag = 60, 74, 93, 118

// Up to shortText characters, some key makes words of nearly anything. Up to
// fewWords, a text does not even show its language.
const shortText, fewWords = 36, 9

const (
	// Convincing is evidence that chance gives about once in a million texts.
	Convincing = 20 * ngram.Bit
	// convincingShift is enough for a shift that reads well, since no search has fitted it to the text.
	convincingShift = 12 * ngram.Bit
)

// A Measure is how well a key does.
type Measure struct {
	// Evidence is how much likelier the puzzle is as language under the key,
	// counting what the key costs to guess, than as symbols that mean nothing.
	Evidence ngram.Cost
	// CostPercent is the plaintext's cost, as a percentage of that of symbols that mean
	// nothing. Prose is near 45, and what the best key makes of noise near 100.
	CostPercent int32
	// FewKeys says that the key is one of so few, as a shift is, that it cannot have been fitted to the text.
	FewKeys bool

	length     int
	homophonic bool
}

// NoKey is the measure of a search that has found no key.
var NoKey = Measure{Evidence: math.MinInt32 / 2, CostPercent: math.MaxInt32, length: math.MaxInt32}

// New measures a key by the costs of its plaintext, of itself, and of the ciphertext
// as symbols that mean nothing. length is the number of characters that were scored.
func New(text, key, chance ngram.Cost, length int, homophonic bool) Measure {
	// The cost of a letter with no context, about 4.1 bits, and the most that a shift's key costs.
	const singleLetter, shift = 33, 12 * ngram.Bit
	m := Measure{Evidence: chance - text - key, CostPercent: 100 * text / max(1, chance), FewKeys: key <= shift, length: length}
	if homophonic {
		// Its symbols' flat frequencies make chance costly, so the plaintext is compared with
		// single letters. And no allowance is made for a short text, since any reads well under some key.
		m.CostPercent, m.FewKeys, m.length, m.homophonic = 100*text/(singleLetter*int32(length)), false, math.MaxInt32, true
	}
	return m
}

// Level returns the trust that the measure deserves.
func (m Measure) Level() Level {
	enough := ngram.Cost(Convincing)
	if m.homophonic {
		enough *= 3
	} else if m.FewKeys && m.CostPercent <= maxOddProse {
		enough = convincingShift
	}
	switch {
	case m.CostPercent <= maxMisspelt && m.Evidence >= enough:
		return Solved
	case m.CostPercent <= maxMisspelt && (m.Evidence > 0 || m.length <= shortText),
		m.IsProse() && !m.homophonic,
		m.CostPercent <= maxFlag && m.FewKeys,
		m.length <= fewWords:
		return Uncertain
	}
	return Unreadable
}

// IsProse reports whether the plaintext costs no more than ordinary prose does.
func (m Measure) IsProse() bool { return m.CostPercent <= maxProse }

// ReadsWell reports whether other languages, and unlikely readings, can be left untried.
func (m Measure) ReadsWell() bool {
	if m.homophonic {
		return m.Level() == Solved
	}
	return m.IsProse() || m.length <= fewWords || m.CostPercent <= maxOddProse && (m.Evidence >= 3*Convincing || m.length <= shortText)
}
