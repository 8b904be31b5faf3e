package decipher

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/search"
	"lmcipher/shared/decipher/keyed"
	"lmcipher/shared/decipher/puzzle"
)

// An Answer is one key, and what it gives.
type Answer struct {
	// Plaintext is in the layout of the input, with word breaks restored if it had none.
	Plaintext string `json:"plaintext"`
	// Key has the letter that each symbol stands for. A shift or a keyword also
	// gives those of letters that are not in the puzzle.
	Key map[string]string `json:"key"`
	// Score is log2 of the probability of the plaintext and the key together, or for
	// the exact search of the plaintext alone. Higher is better.
	Score float64 `json:"score"`
	// Probability is the answer's share among all those that were found.
	Probability float64 `json:"probability,omitempty"`
	// Alphabet is caesar, atbash, affine, k1, k2 or k3, if the key is one of those.
	Alphabet string `json:"alphabet,omitempty"`
	// Keyword has a question mark for a letter that the puzzle does not settle.
	Keyword string `json:"keyword,omitempty"`
	// Shift and Multiplier are those of [keyed.Key].
	Shift      int `json:"shift,omitempty"`
	Multiplier int `json:"multiplier,omitempty"`
	// Rule says the four fields above in words, as in "Caesar, shift 13".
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
	// Unsure lists the symbols whose letters may well be wrong.
	Unsure []string `json:"unsure"`
	// Stretches are the parts of the input that Key does not cover, in order.
	Stretches []Stretch `json:"stretches,omitempty"`
	// Notes say all that lessens trust in the answer. If it is not solved, the first says why.
	Notes []Note `json:"notes,omitempty"`
	// Alternatives are the next best answers, if Options.Top asked for them.
	Alternatives []Answer `json:"alternatives,omitempty"`
	// TimedOut says that the context ended before the search did.
	TimedOut bool `json:"timedOut"`
	*Proof
	// Cells is the input beside the answer, if Options.Align asked for it.
	Cells []puzzle.Cell `json:"cells,omitempty"`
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

// sure is the probability from which a letter is not marked.
const sure = 0.9

// mostAnswered bounds the size of all the answers together, in bytes.
const mostAnswered = 4 * puzzle.MaxSize

func (s *solver) report(a *attempt, all []ranked) (*Result, error) {
	breaks := a.breaks(all[0].Key)
	r := s.result(a, all[0].Key, breaks)
	wanted := min(len(all), max(1, s.Top))
	fitting := max(1, mostAnswered/len(r.Plaintext))
	for i, c := range all[:min(wanted, fitting)] {
		answer := &r.Answer
		if i > 0 {
			// A long text's answers differ in a rare letter or two, and can share their word breaks.
			if len(a.Reading.Text) == a.Length() {
				breaks = a.breaks(c.Key)
			}
			r.Alternatives = append(r.Alternatives, a.answer(c.Key, breaks))
			answer = &r.Alternatives[i-1]
		}
		answer.Score, answer.Probability = -round(c.bits), round(c.share)
		a.explain(answer, c.Key)
	}
	if s.Alphabet != "" && r.Alphabet == "" && !r.TimedOut {
		return nil, fmt.Errorf("no %s alphabet was found that fits the puzzle; try without insisting on one", s.Alphabet)
	}
	simple := a.measure(all[0].Candidate).simple
	for symbol, p := range sureness(all, all[0].Key) {
		given := simple || bits.OnesCount64(a.Allowed[symbol]) == 1
		if p < sure || a.Reading.Symbols[symbol].Doubtful && !given {
			r.Unsure = append(r.Unsure, a.Reading.Symbols[symbol].Name)
		}
	}
	slices.Sort(r.Unsure)
	if r.Verdict == Solved && 3*len(r.Unsure) > len(a.Reading.Symbols) {
		r.Verdict = Uncertain
	}
	if s.finish(r, r.Verdict); fitting < wanted {
		r.KeepAnswers(fitting)
	}
	return r, nil
}

// finish adds the notes and the cells' marks. searched is the verdict of the default search.
func (s *solver) finish(r *Result, searched Verdict) *Result {
	if r.TimedOut && r.Verdict == Solved {
		r.Verdict = Uncertain
	}
	r.Notes = s.verdictNotes(r, searched)
	for i, cell := range r.Cells {
		if slices.Contains(r.Unsure, cell.Symbol) {
			r.Cells[i].Mark = "unsure"
		}
	}
	return r
}

// round keeps the last digits of floating point, which vary by platform, out of results.
func round(x float64) float64 { return math.Round(x*1e6) / 1e6 }

func (s *solver) result(a *attempt, key []uint8, breaks []byte) *Result {
	r := &Result{
		Answer: a.answer(key, breaks), Verdict: a.verdict(), Language: a.Model.Name, Reading: a.Reading.Name,
		Unsure: []string{}, TimedOut: s.timedOut,
	}
	if !a.frame.empty() {
		r.Reading += ", beside text that is not enciphered"
	}
	if s.Align {
		r.Cells = slices.Collect(a.cells(key, breaks))
	}
	return r
}

func (a *attempt) breaks(key []uint8) []byte {
	if a.Reading.Spaced {
		return nil
	}
	letters := make([]uint8, len(a.Reading.Text))
	for i, entry := range a.Reading.Text {
		letters[i] = puzzle.Letter(entry, key)
	}
	return search.Breaks(a.Model, letters)
}

func (a *attempt) cells(key []uint8, breaks []byte) iter.Seq[puzzle.Cell] {
	return a.frame.around(a.Reading.Cells(key, breaks))
}

func (a *attempt) answer(key []uint8, breaks []byte) Answer {
	var plain strings.Builder
	plain.Grow(len(a.frame.text))
	for cell := range a.cells(key, breaks) {
		plain.WriteString(cell.Plain)
	}
	return Answer{Plaintext: plain.String(), Key: a.table(key)}
}

func (a *attempt) table(key []uint8) map[string]string {
	table := make(map[string]string, len(key))
	for symbol, letter := range key {
		table[a.Reading.Symbols[symbol].Name] = string(a.Model.Alphabet.Rune(letter))
	}
	return table
}

// explain adds how the key was made, and the letters which that settles.
func (a *attempt) explain(answer *Answer, key []uint8) {
	if a.Homophonic {
		return
	}
	k, ok := a.Judge.Explain(key)
	if !ok {
		return
	}
	answer.Alphabet, answer.Keyword, answer.Shift = string(k.Family), strings.ToUpper(k.Keyword), k.Shift
	answer.Rule = k.Rule()
	if k.Family == keyed.Caesar && k.Shift == 0 && a.Model.Alphabet.Index([]rune(a.Reading.Symbols[0].Name)[0]) < 0 {
		answer.Rule = "each number is its letter's place in the alphabet"
	}
	if k.Family == keyed.Affine {
		answer.Multiplier = k.Multiplier
	}
	for place, letter := range k.Plain {
		if name := a.Reading.NameOf(uint8(place)); letter != keyed.Unseen && name != "" {
			answer.Key[name] = string(a.Model.Alphabet.Rune(letter))
		}
	}
}
