package decipher

import (
	"iter"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/decipher/internal/verdict"
	"lmcipher/shared/ngram"
)

// An attempt is the search of one reading, in one language, for the keys of one family.
type attempt struct {
	*family.Pool
	homophonic bool
	efforts    int // that it has had
	// chance is the cost of the ciphertext as symbols that mean nothing, and assumed
	// that of assuming this family, reading and language.
	chance, assumed ngram.Cost
	// mustBeSolved says that an uncertain answer does not count, since the reading is unlikely.
	mustBeSolved bool

	// The answer is given for all of split's text. shown is the reading of split's cipher,
	// which is more than was searched if there are stretches.
	split     stretch.Split
	shown     *read.Reading
	stretches []part
	// uncovered says that some text is neither searched nor in a stretch.
	uncovered bool
	// unsureJoins are the offsets at which another key takes over, give or take some letters.
	unsureJoins []int
	// lastBreaks are the word breaks under lastKey, which take long to find in a long text.
	lastKey    *family.Candidate
	lastBreaks []byte
}

func (a *attempt) measureOf(c *family.Candidate) verdict.Measure {
	if c == nil {
		return verdict.NoKey
	}
	return verdict.New(c.TextCost, c.KeyCost, a.chance, a.Scorer.Length(), a.homophonic)
}

// measure and verdict are those of the best key.
func (a *attempt) measure() verdict.Measure { return a.measureOf(a.Best()) }
func (a *attempt) verdict() Verdict         { return verdicts[a.measure().Level()] }

// converged reports whether more work is unlikely to find a better key.
func (a *attempt) converged() bool {
	m := a.measure()
	return m.ReadsWell() && (a.efforts > 1 || m.Evidence >= 2*verdict.Convincing)
}

// hasTooFewSymbols reports whether the text is long, and has fewer different symbols than any language would.
func (a *attempt) hasTooFewSymbols() bool {
	const long, fewest = 10_000, 8
	return len(a.Reading.Text) >= long && len(a.Reading.Symbols) < fewest
}

// eligible reports whether an attempt other than the first may be the answer.
func (a *attempt) eligible() bool {
	v := a.verdict()
	return v == Solved || v == Uncertain && !a.mustBeSolved
}

// beats compares two attempts in bits.
func (a *attempt) beats(b *attempt) bool {
	return a.measure().Evidence-a.assumed > b.measure().Evidence-b.assumed
}

// bySymbol reports whether a key gives each written symbol one letter, and so applies to other text too.
func (a *attempt) bySymbol() bool { return a.Reading.Original == nil }

// describe returns an answer with its key and no plaintext.
func (a *attempt) describe(c *family.Candidate) Answer {
	d := a.Search.Describe(c.Key)
	return Answer{Key: d.Key, Alphabet: d.Alphabet, Keyword: d.Keyword, Shift: d.Shift, Multiplier: d.Multiplier, Rule: d.Rule}
}

// shownLetters returns the letters of the symbols of a.shown. Those that were not searched
// get the letters that the key's rule gives them, or else any that are left.
func (a *attempt) shownLetters(key *family.Candidate) []uint8 {
	if a.shown == a.Reading {
		return key.Letters
	}
	table, alphabet := a.describe(key).Key, a.Model.Alphabet
	spare := []rune(alphabet.String())
	for _, letter := range table {
		spare = slices.DeleteFunc(spare, func(r rune) bool { return string(r) == letter })
	}
	shown := make([]uint8, len(a.shown.Symbols))
	for i, symbol := range a.shown.Symbols {
		letter := []rune(table[symbol.Name])
		if len(letter) == 0 && len(spare) > 0 {
			letter, spare = spare[:1], spare[1:]
		} else if len(letter) == 0 {
			letter = []rune{alphabet.Rune(alphabet.Space() - 1)}
		}
		shown[i] = uint8(alphabet.Index(letter[0]))
	}
	return shown
}

// breaks returns the restored word breaks under key, or nil if the puzzle has its own.
func (a *attempt) breaks(key *family.Candidate) []byte {
	if a.shown.Spaced || a.lastBreaks != nil && key == a.lastKey {
		return a.lastBreaks
	}
	letters, shown := make([]uint8, len(a.shown.Text)), a.shownLetters(key)
	for i, entry := range a.shown.Text {
		letters[i] = read.Letter(entry, shown)
	}
	a.lastKey, a.lastBreaks = key, score.Breaks(a.Model, letters)
	return a.lastBreaks
}

// cells lays out the whole text under key.
func (a *attempt) cells(key *family.Candidate, breaks []byte) iter.Seq[read.Cell] {
	return stretch.Overlay(a.split.Text, a.split.Restore(a.shown.Cells(a.shownLetters(key), breaks)), a.patches())
}

func (a *attempt) bestCells() iter.Seq[read.Cell] {
	key := a.Best()
	return a.cells(key, a.breaks(key))
}

func plaintext(cells iter.Seq[read.Cell]) string {
	var plain strings.Builder
	for cell := range cells {
		plain.WriteString(cell.Plain)
	}
	return plain.String()
}
