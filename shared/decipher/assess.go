package decipher

import "lmcipher/shared/decipher/internal/verdict"

// A Verdict says how far an answer can be trusted.
type Verdict string

const (
	// Solved means that all of the answer reads far too well to be chance, though some letters may be unsure.
	Solved Verdict = "solved"
	// Uncertain means that it reads, but may well be wrong or incomplete. [Result.Notes] says why.
	Uncertain Verdict = "uncertain"
	// Unreadable means that no key was found that gives language. The answer is only the least bad.
	Unreadable Verdict = "unreadable"
)

var verdicts = [...]Verdict{verdict.Unreadable: Unreadable, verdict.Uncertain: Uncertain, verdict.Solved: Solved}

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

// assess takes the attempt's keys, best first.
func (a *attempt) assess(all []verdict.Ranked) assessment {
	key := all[0].Letters
	fewKeys, marginals := a.measureOf(all[0].Candidate).FewKeys, verdict.Marginals(all, key)
	under := func(least float64) []string {
		return a.Reading.Names(func(symbol int) bool {
			_, hinted := a.Allowed.Fixed(symbol)
			return marginals[symbol] < least || least == sure && a.bySymbol() && a.Reading.MayBeJ(key, symbol) || a.Reading.Symbols[symbol].Doubtful && !hinted && !fewKeys
		})
	}
	trust := assessment{verdict: a.verdict(), unsure: under(sure)}
	if trust.verdict == Uncertain || trust.verdict == Solved && 3*len(under(likely)) > len(key) {
		trust.verdict, trust.doubt = Uncertain, mayBeAnotherCipher
	} else if trust.verdict == Solved && !a.homophonic && all[0].Probability < leastProbable {
		trust.verdict, trust.doubt = Uncertain, manyKeysFit
	}
	if code := a.Reading.PartlyCoded(key); code != "" && !a.homophonic && a.bySymbol() && trust.verdict != Unreadable {
		trust.verdict, trust.doubt = Uncertain, Note{Text: "this looks like " + code + ", and not a substitution: its capitals, digits or punctuation have been taken for other letters"}
	}
	return trust
}
