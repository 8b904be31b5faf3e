// Package charcode repairs text whose character codes are a font's own, as extractors give it
// for a PDF that has no Unicode map. That is a substitution over every character, with a key for each font.
//
// A font's first key is an offset, or comes from annealing. It is then fitted under the model of
// package typography, with a prior for the orders that fonts have. The text is divided among the
// fonts found so far, and what none of them reads is searched for another.
package charcode

import (
	"errors"
	"strings"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/ngram"
)

// A Problem is a garbled text, and what is known of it.
type Problem struct {
	Text string
	// Languages are tried in order. Load returns nil for one that it cannot give.
	Languages []string
	Load      func(language string) *ngram.Model
	// Key, if not nil, has fonts that are already known.
	Key *Key
	// OffsetOnly limits the search to keys that are one offset, which is quick.
	OffsetOnly bool
	// Cells asks for Result.Cells.
	Cells bool
	// Expired reports whether time is up, and Progress is told which language is being tried.
	Expired  func() bool
	Progress func(language string)
}

// ErrNotFound is the error for a text that no key makes readable.
var ErrNotFound = errors.New("no key was found under which the character codes read as text: there may be too few, or the extractor may have dropped some, which pdfminer does not")

// ErrReplacements is the error for a text from which the codes are gone.
var ErrReplacements = errors.New("the garbled text is U+FFFD (\uFFFD), which holds nothing to recover: extract it again with pdfminer, which keeps the codes, or read the pages with OCR")

// ReplacedPercent returns the percentage of text's characters, white space aside, that are U+FFFD.
func ReplacedPercent(text string) int {
	n := strings.Count(text, "\uFFFD")
	if n == 0 {
		return 0
	}
	all := utf8.RuneCountInString(text)
	for _, space := range " \t\r\n\f" {
		all -= strings.Count(text, string(space))
	}
	return 100 * n / all
}

// mostSymbols is more different symbols than a document in these languages has.
const mostSymbols = 5000

// Repair finds the fonts of a text, and reads it.
func Repair(p Problem) (*Result, error) {
	const padding = 16 // NULs in a row, which only a binary file has
	if strings.Contains(p.Text, strings.Repeat("\x00", padding)) {
		return nil, ErrNotFound
	}
	s := &search{document: newDocument(p.Text), Problem: p, models: map[int]*typography.Model{}, tables: map[*typography.Model]*trigrams{}}
	if len(s.symbols) > mostSymbols {
		return nil, ErrNotFound
	}
	model := s.model(0)
	if model == nil {
		return nil, errors.New("garbled text can be repaired only in a language whose alphabet has the letters a to z")
	}
	s.fonts = p.Key.fontsFor(s.document, model)
	s.languageKnown = len(s.fonts) > 1
	r := s.read(s.run())
	if !r.repairs && p.Key != nil && p.Key.hasSpeltCodes() != hasSpeltCodes(p.Text) {
		return nil, errors.New("the key does not fit the text: only one of them has codes written (cid:N), so they are from different extractors")
	} else if !r.repairs {
		return nil, ErrNotFound
	}
	return r, nil
}
