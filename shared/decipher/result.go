package decipher

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/decipher/internal/verdict"
	"lmcipher/shared/decipher/puzzle"
)

// An Answer is one key, and what it gives.
type Answer struct {
	// Plaintext is in the layout of the input, with word breaks restored if it had none.
	Plaintext string `json:"plaintext"`
	// Cipher is one of [puzzle.Ciphers], "charcode" for garbled text, or "none" for text that is only encoded.
	// Layers are the codes and further ciphers that lie over it, the outermost first.
	Cipher string   `json:"cipher"`
	Layers []string `json:"layers,omitempty"`
	// Key has the letter that each symbol of a substitution stands for. A shift or a keyword also
	// gives those of letters that are not in the puzzle. Other ciphers have Settings instead.
	Key      map[string]string `json:"key"`
	Settings *puzzle.Settings  `json:"settings,omitempty"`
	// Score is log2 of the probability of the plaintext and the key together, or for
	// the exact search of the plaintext alone. Higher is better.
	Score float64 `json:"score"`
	// Probability is the answer's share among all those that were found.
	Probability float64 `json:"probability,omitempty"`
	// Alphabet is caesar, atbash, affine, k1, k2 or k3, if the key is one of those.
	Alphabet string `json:"alphabet,omitempty"`
	// Keyword has a question mark for a letter that the puzzle does not settle.
	Keyword string `json:"keyword,omitempty"`
	// Shift and Multiplier give an affine key, which sends p to Multiplier×p + Shift. For a keyword, Shift
	// is where it starts under the straight alphabet, or in k3 how far the cipher alphabet is moved.
	Shift      int `json:"shift,omitempty"`
	Multiplier int `json:"multiplier,omitempty"`
	// Rule says the key and the layers in words, as in "Caesar, shift 13" or "Vigenère, key HARBOUR; then Morse code".
	Rule string `json:"rule,omitempty"`
}

// A Stretch is a part of the input that the answer's key does not cover.
type Stretch struct {
	// Kind is "clear" for text that is not enciphered, "own-key" for text that was
	// solved by itself, and "unread" for text that was not solved.
	Kind string `json:"kind"`
	// Line is where the stretch starts, counting from 1.
	Line int `json:"line"`
	// Text is the stretch as it was typed, and Plaintext as the answer shows it.
	Text      string `json:"text"`
	Plaintext string `json:"plaintext"`
	// Key, Rule and Unsure are those of a stretch that has its own key.
	Key    map[string]string `json:"key,omitempty"`
	Rule   string            `json:"rule,omitempty"`
	Unsure []string          `json:"unsure,omitempty"`
}

// A Result is what Solve found.
type Result struct {
	Answer
	// Optimal is true only with a proof that no key scores higher.
	Optimal bool    `json:"optimal"`
	Verdict Verdict `json:"verdict"`
	// Language is the model's name, and Reading says what was taken for symbols and word breaks.
	Language string `json:"language"`
	Reading  string `json:"reading"`
	// Spaced says that the puzzle shows its word breaks. If not, those in the answer are the solver's.
	Spaced bool `json:"-"`
	// Unsure lists the symbols whose letters may well be wrong.
	Unsure []string `json:"unsure"`
	// Stretches are the parts of the input that Key does not cover, in order.
	Stretches []Stretch `json:"stretches,omitempty"`
	// FontKey, for garbled text, is a file with the keys of all its fonts. It can be corrected, and given to Options.FontKey.
	FontKey string `json:"fontKey,omitempty"`
	// Notes say all that lessens trust in the answer. If it is not solved, the first says why.
	Notes []Note `json:"notes,omitempty"`
	// Alternatives are the next best answers, if Options.Top asked for them.
	Alternatives []Answer `json:"alternatives,omitempty"`
	// TimedOut says that the context ended before the search did.
	TimedOut bool `json:"timedOut"`
	*Proof
	// Cells is the input beside the answer, if Options.Align asked for it.
	Cells []puzzle.Cell `json:"cells,omitempty"`
	// Coincidence has the index of coincidence at each period from 1, if Options.Align asked
	// for it and the text was not solved as a substitution.
	Coincidence []float64 `json:"coincidence,omitempty"`
}

// tooManyAnswers is the note on a result that has fewer answers than were asked for.
var tooManyAnswers = Note{"further answers were left out, since all together may take 16 MiB at most", "top"}

// KeepAnswers drops all but the best n answers for lack of room, and notes that it has.
func (r *Result) KeepAnswers(n int) {
	r.Alternatives = r.Alternatives[:max(0, n-1)]
	if !slices.Contains(r.Notes, tooManyAnswers) {
		r.Notes = append(r.Notes, tooManyAnswers)
	}
}

// mostAnswered bounds the size of all the answers together, in bytes.
const mostAnswered = 4 * puzzle.MaxSize

// report makes the result of the default search from its keys, best first.
func (s *solver) report(a *attempt, all []verdict.Ranked) (*Result, error) {
	r := s.result(a, all[0].Candidate, a.assess(all))
	r.Score, r.Probability = -round(all[0].Bits), round(all[0].Probability)
	if s.Alphabet != "" && r.Alphabet == "" && !r.TimedOut {
		return nil, fmt.Errorf("no %s alphabet was found that fits the puzzle; try without insisting on one", s.Alphabet)
	}
	wanted, fitting := min(len(all), max(1, s.Top)), max(1, mostAnswered/len(r.Plaintext))
	breaks := a.breaks(all[0].Candidate)
	for _, c := range all[1:min(wanted, fitting)] {
		// A long text's answers differ in a rare letter or two, and can share their word breaks.
		if a.split.Short() {
			breaks = a.breaks(c.Candidate)
		}
		answer := a.describe(c.Candidate)
		answer.Plaintext, answer.Score, answer.Probability = plaintext(a.cells(c.Candidate, breaks)), -round(c.Bits), round(c.Probability)
		r.Alternatives = append(r.Alternatives, answer)
	}
	if fitting < wanted {
		r.KeepAnswers(fitting)
	}
	return r, nil
}

// round keeps the last digits of floating point, which vary by platform, out of results.
func round(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// result gives the answer under key, with its marks and notes.
func (s *solver) result(a *attempt, key *family.Candidate, trust assessment) *Result {
	cells := a.cells(key, a.breaks(key))
	r := &Result{
		Answer: a.describe(key), Verdict: trust.verdict, Language: a.Model.Name, Reading: a.Reading.Name,
		Spaced: a.Reading.Spaced, Unsure: trust.unsure, TimedOut: s.timedOut,
	}
	if s.Exact { // its key is the letter model's alone
		r.Answer = Answer{Key: a.Reading.Table(key.Letters)}
	}
	r.Plaintext = plaintext(cells)
	if r.Verdict == Unreadable {
		trust.doubt = Note{Text: s.whyUnreadable(r.TimedOut && !s.Exact)}
	}
	if trust.doubt.Text != "" {
		r.Notes = append(r.Notes, trust.doubt)
	}
	stretches, notes := a.describeStretches(cells)
	r.Stretches, r.Notes = stretches, append(r.Notes, notes...)
	if r.TimedOut {
		r.Notes = append(r.Notes, stoppedEarly)
	}
	if r.Verdict == Solved && (r.TimedOut || a.incomplete()) {
		if r.Verdict = Uncertain; len(r.Notes) == 0 {
			r.Notes = append(r.Notes, mayBeAnotherCipher)
		}
	}
	if r.Verdict != Unreadable && strings.ContainsAny(r.Plaintext, digits) {
		r.Notes = append(r.Notes, digitNotes(r.Answer, cells)...)
	}
	if slices.ContainsFunc(r.Stretches, func(st Stretch) bool { return st.Kind == stretch.Clear }) {
		r.Reading += ", beside text that is not enciphered"
	}
	if s.Align {
		for cell := range cells {
			cell.Mark = markOf(cell, r.Unsure)
			r.Cells = append(r.Cells, puzzle.Cell(cell))
		}
	}
	return r
}

// The marks of cells that the key covers.
const unsureLetter, keptDigits = "unsure", "digits"

const digits = "0123456789"

// markOf returns a cell's mark, given the symbols that are unsure.
func markOf(cell read.Cell, unsure []string) string {
	switch {
	case cell.Mark != "":
		return cell.Mark
	case cell.Symbol != "" && slices.Contains(unsure, cell.Symbol):
		return unsureLetter
	case cell.Symbol == "" && strings.ContainsAny(cell.Plain, digits):
		return keptDigits
	}
	return ""
}
