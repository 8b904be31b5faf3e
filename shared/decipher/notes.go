package decipher

import (
	"fmt"
	"strings"
)

// A Note is something that the reader of an answer should be told. Some of
// Solve's errors are Notes too.
type Note struct {
	// Text is one sentence, without its capital and full stop. It names no flag or control.
	Text string `json:"text"`
	// Option, if not empty, is the option that may help, by the name of the command's
	// flag: homophonic, hint, lines, timeout or top.
	Option string `json:"option,omitempty"`
}

func (n Note) Error() string { return n.Text }

// verdictNotes says why a result is not solved. searched is the verdict of the
// default search, which the exact search and a time-out may have lowered.
func (s *solver) verdictNotes(r *Result, searched Verdict) (notes []Note) {
	switch {
	case r.Verdict == Unreadable:
		notes = append(notes, Note{Text: s.whyUnreadable(r.TimedOut && r.Proof == nil)})
	case r.Verdict == Solved:
	case searched == Uncertain:
		notes = append(notes, Note{"this is a guess: the text is too short, or too odd, to be sure of, and it may be another kind of cipher", "hint"})
	case r.Proof != nil && r.Optimal:
		notes = append(notes, Note{Text: fmt.Sprintf("the best key under a %d-gram model is not the one that reads best: the default search, which also knows words, solves this puzzle", r.Order)})
	}
	if r.TimedOut {
		notes = append(notes, Note{"the search stopped early, and this is the best so far", "timeout"})
	}
	return notes
}

func (s *solver) whyUnreadable(stoppedEarly bool) string {
	var why strings.Builder
	if stoppedEarly {
		why.WriteString("so far ")
	}
	switch {
	case s.Homophonic:
		why.WriteString("this does not look like a homophonic substitution, or is too short for so many symbols")
	case len(s.Hints)+len(s.Cribs) > 0 || s.Alphabet != "" || s.Language != "" || s.NoSelf:
		why.WriteString("this does not look like a simple substitution that fits the options given")
	default:
		why.WriteString("this does not look like a simple substitution")
	}
	return why.String() + ": no key that was found gives readable text"
}
