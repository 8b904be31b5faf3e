package decipher

import (
	"math"
	"math/bits"
	"slices"

	"lmcipher/shared/decipher/internal/search"
	"lmcipher/shared/ngram"
)

// A Verdict says how far an answer can be trusted.
type Verdict string

const (
	// Solved means that the answer reads far too well to be chance, though some letters may be unsure.
	Solved Verdict = "solved"
	// Uncertain means that it reads, but that a wrong answer might too: the puzzle is short, or odd.
	Uncertain Verdict = "uncertain"
	// Unreadable means that no key was found that gives language. The answer is only the least bad.
	Unreadable Verdict = "unreadable"
)

// Real text, names and all, seldom passes the strain easy. Misspelt text can reach
// laboured, and a flag or an address, which is partly no language, can reach cryptic.
const easy, laboured, cryptic = 60, 88, 118

// short is the length up to which some key makes words of nearly anything.
const short = 36

// convincing is evidence that chance does not give.
const convincing = 20 * ngram.Bit

// convincingShift is enough for a shift that reads well, since no search has fitted it to the text.
const convincingShift = 12 * ngram.Bit

// A measure is how well a key does.
type measure struct {
	// evidence is how much likelier the puzzle is as language under the key,
	// counting what the key costs to guess, than as symbols that mean nothing.
	evidence ngram.Cost
	// strain is the plaintext's cost, as a percentage of that of symbols that mean
	// nothing. Prose is near 45, and what the best key makes of noise near 100.
	strain int32
	length int
	// simple says that the key is one of so few that it cannot have been fitted to the text.
	simple bool
}

func (a *attempt) measure(c *search.Candidate) measure {
	// The cost of a letter with no context, and the most that a shift's key costs.
	const singleLetter, shift = 33, 12 * ngram.Bit
	m := measure{evidence: a.Chance - c.Cost(), strain: 100 * c.Text / max(1, a.Chance), length: a.Length(), simple: c.Prior <= shift}
	if a.Homophonic {
		// Flat frequencies would flatter the strain, and any short text reads well under some key.
		m.strain, m.length, m.simple = 100*c.Text/(singleLetter*int32(a.Length())), math.MaxInt32, false
	}
	return m
}

// standing is the measure of the attempt's best key.
func (a *attempt) standing() measure {
	candidates := a.Candidates()
	if len(candidates) == 0 {
		return measure{evidence: math.MinInt32 / 2, strain: math.MaxInt32, length: math.MaxInt32}
	}
	return a.measure(candidates[0])
}

// trifling is a word or two, which says nothing of its language.
func (m measure) trifling() bool { return m.length <= short/4 }

// readsWell reports whether other languages, and far-fetched readings, can be left untried.
func (a *attempt) readsWell() bool {
	m := a.standing()
	if a.Homophonic {
		return a.judge(m) == Solved
	}
	return m.strain <= easy || m.trifling() || m.strain <= (easy+laboured)/2 && (m.evidence >= 3*convincing || m.length <= short)
}

// settled reports whether more work is unlikely to find better.
func (a *attempt) settled() bool {
	return a.readsWell() && (a.efforts > 1 || a.standing().evidence >= 2*convincing)
}

func (a *attempt) verdict() Verdict { return a.judge(a.standing()) }

func (a *attempt) judge(m measure) Verdict {
	enough := ngram.Cost(convincing)
	if a.Homophonic {
		enough *= 3
	} else if m.simple && m.strain <= (easy+laboured)/2 {
		enough = convincingShift
	}
	switch {
	case m.strain <= laboured && m.evidence >= enough:
		return Solved
	case m.strain <= laboured && (m.evidence > 0 || m.length <= short),
		m.strain <= easy && !a.Homophonic,
		m.strain <= cryptic && m.simple,
		m.trifling():
		return Uncertain
	}
	return Unreadable
}

// A letter is marked unsure if its probability is under sure. If a third of them are
// under likely, the answer is uncertain.
const sure, likely = 0.98, 0.9

// A one-to-one key that is less probable than this is uncertain too: few such are right.
const leastProbable = 0.3

// An assessment is how far the best of some keys can be trusted, for the text that was searched.
type assessment struct {
	verdict Verdict
	unsure  []string
	// doubt says why the verdict is Uncertain.
	doubt Note
}

func (a *attempt) assess(all []ranked) assessment {
	key := all[0].Key
	simple, sureness := a.measure(all[0].Candidate).simple, sureness(all, key)
	under := func(least float64) []string {
		return a.names(func(symbol int) bool {
			given := simple || bits.OnesCount64(a.Allowed[symbol]) == 1
			return sureness[symbol] < least || least == sure && a.mayBeJ(key, symbol) || a.Reading.Symbols[symbol].Doubtful && !given
		})
	}
	trust := assessment{verdict: a.verdict(), unsure: under(sure)}
	if trust.verdict == Uncertain || trust.verdict == Solved && 3*len(under(likely)) > len(key) {
		trust.verdict, trust.doubt = Uncertain, mayBeAnotherCipher
	} else if trust.verdict == Solved && !a.Homophonic && all[0].share < leastProbable {
		trust.verdict, trust.doubt = Uncertain, manyKeysFit
	}
	if code := a.partlyCoded(key); code != "" && trust.verdict != Unreadable {
		trust.verdict, trust.doubt = Uncertain, Note{Text: "this looks like " + code + ", and not a substitution: its capitals, digits or punctuation have been taken for other letters"}
	}
	return trust
}

// names returns those of the symbols that pick picks, in order.
func (a *attempt) names(pick func(symbol int) bool) []string {
	names := []string{}
	for i, symbol := range a.Reading.Symbols {
		if pick(i) {
			names = append(names, symbol.Name)
		}
	}
	slices.Sort(names)
	return names
}
