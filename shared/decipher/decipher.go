// Package decipher names and solves classical ciphers, and repairs the garbled text of
// a PDF whose fonts have no Unicode map.
//
// Call [Solve] with a puzzle as it was saved or pasted. It works out what the
// symbols are, whether the spaces mean anything, which cipher and language it is
// in, and how far its answer can be trusted. The same input gives the same answer,
// on any platform, unless time runs out. It is safe for concurrent use.
package decipher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"lmcipher/shared/decipher/exact"
	"lmcipher/shared/decipher/internal/family/catalog"
	"lmcipher/shared/decipher/internal/keyprior"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/verdict"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

// A Library gives the model of a language. Solve asks only for those that it
// needs. Where Solve is only trying a language, an error passes it over.
type Library func(ctx context.Context, language string) (*ngram.Model, error)

// When no language is named, english is tried first, and then otherLanguages in order.
const english = "en"

var otherLanguages = []string{"es", "de", "fr", "it", "la"}

// MaxTop is the most answers that can be asked for.
const MaxTop = 100

// Options is what is known of a puzzle, and what is wanted. The zero value is the default search.
type Options struct {
	// Language is a name that the Library knows. If it is empty, Solve tries
	// English, and es, de, fr, it and la if that reads badly.
	Language string
	// Cipher insists on one of [puzzle.Ciphers], or on "charcode" for the garbled text of a PDF.
	// If it is empty, Solve tries them all.
	Cipher string
	// FontKey is an earlier [Result.FontKey], perhaps corrected. It says that the text is garbled, and may be in those fonts.
	FontKey string
	// Hints are of the form "Q=e" or "QWBYQ=racer". They, NoSelf, Homophonic, Alphabet and
	// Exact each say that the cipher is a substitution of the symbols as they are written.
	Hints []string
	// Cribs are somewhere in the plaintext.
	Cribs []string
	// NoSelf says that no letter stands for itself.
	NoSelf bool
	// Homophonic lets several symbols stand for one letter.
	Homophonic bool
	// Alphabet insists on a keyword alphabet: k1, k2 or k3.
	Alphabet string
	// Top is how many answers to give, counting the best.
	Top int
	// Rescorer, if not nil, chooses among the best keys.
	Rescorer Rescorer

	// Exact asks for the most probable key under the letter model of Order (3 if
	// it is zero), with a proof.
	Exact bool
	Order int
	// Program, if not nil, is sent the integer program that Exact solves.
	Program io.Writer

	// Align asks for Result.Cells and Result.Coincidence.
	Align bool
	// Progress, if not nil, is called now and then, on Solve's goroutine.
	Progress func(Progress)
	// Share, if not nil, spreads the slow steps of the search over processes that all call Solve alike, as
	// the workers of a web page do. A native program needs none. Package shared/internal/share has the rules.
	Share func(step string, do func() any) []byte
}

// Progress says what Solve is doing.
type Progress struct {
	// Stage is "searching", "rescoring" or "proving".
	Stage    string `json:"stage"`
	Language string `json:"language"`
	// Cipher says in words what is being tried, if that is not a substitution.
	Cipher string `json:"cipher,omitempty"`
	// While proving: the best key so far, its score, and a score that no key can pass.
	Key   map[string]string `json:"key,omitempty"`
	Score float64           `json:"score,omitempty"`
	Bound float64           `json:"bound,omitempty"`
}

// Check reports options that are out of range, or do not go together.
func (o Options) Check() error {
	const mostCribs = 10 // each multiplies the work of placing them
	if o.FontKey != "" {
		o.Cipher = cmp.Or(o.Cipher, catalog.CharCode)
	}
	if o.Cipher = catalog.Fold(o.Cipher); o.Cipher != catalog.CharCode {
		if err := catalog.Check(o.Cipher); err != nil {
			return err
		}
	}
	o.Homophonic = o.Homophonic || o.Cipher == catalog.Homophonic
	switch substitution := o.Cipher == "" || o.Cipher == catalog.Substitution || o.Cipher == catalog.Homophonic; {
	case !substitution && (o.onlySubstitution() || o.Rescorer != nil):
		return fmt.Errorf("hints, alphabets, homophones, no-self, rescoring and the exact search are for substitutions, not for %s; a crib works for any cipher", o.Cipher)
	case o.FontKey != "" && o.Cipher != catalog.CharCode:
		return fmt.Errorf("a font's key is for garbled text, not for %s", o.Cipher)
	case o.Homophonic && o.Cipher == catalog.Substitution:
		return errors.New("a simple substitution has no homophones")
	case o.Top < 0 || o.Top > MaxTop:
		return fmt.Errorf("the number of answers must be from 1 to %d", MaxTop)
	case len(o.Cribs) > mostCribs:
		return fmt.Errorf("there may be %d cribs at most", mostCribs)
	case o.Alphabet != "" && !keyprior.Kind(o.Alphabet).HasKeyword():
		return fmt.Errorf("the alphabet must be k1, k2 or k3, not %q", o.Alphabet)
	case o.Alphabet != "" && o.Homophonic:
		return errors.New("a homophonic cipher has no keyword alphabet")
	case !o.Exact && (o.Order != 0 || o.Program != nil):
		return errors.New("an order, and the integer program, are for the exact search")
	case o.Exact && (o.Homophonic || o.Alphabet != "" || len(o.Cribs) > 0 || o.Top > 1 || o.Rescorer != nil):
		return errors.New("the exact search finds the one best one-to-one key: it takes hints, but no crib, alphabet, homophones, rescoring or further answers")
	case o.Order < 0 || o.Order > exact.MaxOrder:
		return fmt.Errorf("the order must be from 1 to %d", exact.MaxOrder)
	case o.Program != nil && o.Order > exact.MaxLPOrder:
		return fmt.Errorf("the integer program can be written up to order %d", exact.MaxLPOrder)
	}
	return nil
}

// onlySubstitution reports whether some option makes sense only for a substitution.
func (o Options) onlySubstitution() bool {
	return len(o.Hints) > 0 || o.NoSelf || o.Homophonic || o.Alphabet != "" || o.Exact
}

func (o Options) rules() read.Rules {
	return read.Rules{Hints: o.Hints, NoSelf: o.NoSelf, Homophonic: o.Homophonic}
}

// Solve deciphers text, which is UTF-8, or UTF-16 with a byte-order mark, and
// at most [puzzle.MaxSize] bytes. If ctx ends, it returns the best so far.
// Text that it cannot solve is no error: see [Result.Verdict].
func Solve(ctx context.Context, text []byte, models Library, o Options) (*Result, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	o.Cipher = catalog.Fold(o.Cipher)
	o.Homophonic = o.Homophonic || o.Cipher == catalog.Homophonic
	s := &solver{Options: o, call: &call{ctx: ctx, models: models}}
	if r, err := s.repair(text); r != nil || err != nil {
		return r, err
	}
	clean, err := puzzle.Clean(text)
	if err != nil {
		return nil, err
	}
	model, err := models(ctx, cmp.Or(o.Language, english))
	if err != nil {
		return nil, err
	}
	if !o.onlySubstitution() {
		return s.identify(clean, model)
	}
	best, err := s.solveText(clean, model)
	if err != nil {
		return nil, err
	}
	return s.conclude(best)
}

// conclude gives the last word on a substitution to the exact search or the rescorer, and makes the result.
func (s *solver) conclude(best *attempt) (r *Result, err error) {
	ranked := verdict.Rank(best.Candidates())
	if s.Rescorer != nil && best.verdict() != Unreadable {
		if ranked, err = s.rescore(best, ranked); err != nil {
			return nil, err
		}
	}
	if s.Exact {
		r, err = s.prove(best)
	} else {
		r, err = s.report(best, ranked)
	}
	if err != nil {
		return nil, err
	}
	for _, a := range r.answers() {
		if a.Cipher = catalog.Substitution; s.Homophonic {
			a.Cipher = catalog.Homophonic
		}
	}
	return r, nil
}
