package decipher

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/charcode"
	"lmcipher/shared/decipher/internal/family/catalog"
	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
	"lmcipher/shared/text"
)

// repair reads the input as garbled, if there are signs that it is or the options say so.
// It returns nil, and no error, for text that is to be solved as a puzzle.
func (s *solver) repair(data []byte) (*Result, error) {
	if len(data) > puzzle.MaxSize {
		return nil, nil
	}
	input, err := text.DecodeWithNULs(data)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(input) == "" {
		return nil, puzzle.ErrEmpty
	}
	// No letter makes up a quarter of a text, so that much U+FFFD is no cryptogram's symbol. What is left may still be garbled.
	const lostPercent, hopelessPercent = 25, 75
	replaced := charcode.ReplacedPercent(input)
	if replaced > hopelessPercent {
		return nil, charcode.ErrReplacements
	}
	r, err := s.repairText(input)
	if r == nil && replaced > lostPercent && (err == nil || errors.Is(err, charcode.ErrNotFound)) {
		return nil, charcode.ErrReplacements
	}
	if errors.Is(err, charcode.ErrNotFound) && !s.insistsOnRepair() {
		if _, binary := puzzle.Clean(data); binary != nil {
			return nil, fmt.Errorf("%w; if it came from a PDF, %w", binary, err)
		}
	}
	return r, err
}

func (s *solver) insistsOnRepair() bool { return s.Cipher == catalog.CharCode || s.FontKey != "" }

// repairText searches as far as the signs of garbling warrant, and returns what repair does.
func (s *solver) repairText(input string) (*Result, error) {
	sign, insisted := charcode.Detect(input), s.insistsOnRepair()
	if !insisted && (sign == charcode.NoSign || s.Cipher != "" || s.onlySubstitution()) {
		return nil, nil
	}
	found, err := s.findFonts(input, !insisted && sign == charcode.OddWords)
	certain := insisted || sign == charcode.Codes
	switch {
	case err == nil && (certain || isFont(found)):
		return s.reportRepair(found), nil
	case !certain:
		return nil, nil
	case s.timedOut && errors.Is(err, charcode.ErrNotFound):
		return nil, Note{"the search stopped before a key to the character codes was found", "timeout"}
	}
	return nil, err
}

// findFonts runs the search for the keys of a garbled text.
func (s *solver) findFonts(input string, offsetOnly bool) (*charcode.Result, error) {
	p := charcode.Problem{
		Text: input, Languages: append([]string{english}, otherLanguages...), OffsetOnly: offsetOnly, Cells: s.Align,
		Expired: s.expired,
		Progress: func(language string) {
			s.showProgress(Progress{Stage: "searching", Language: language, Cipher: "a font's character codes"})
		},
	}
	var loadErr error
	p.Load = func(language string) *ngram.Model {
		model, err := s.models(s.ctx, language)
		if language == p.Languages[0] {
			loadErr = err
		}
		return model
	}
	if s.FontKey != "" {
		var err error
		if p.Key, err = charcode.ParseKey(s.FontKey); err != nil {
			return nil, err
		}
		if i := slices.Index(p.Languages, p.Key.Language); i > 0 {
			p.Languages[0], p.Languages[i] = p.Languages[i], p.Languages[0]
		}
	}
	if s.Language != "" {
		p.Languages = []string{s.Language}
	}
	found, err := charcode.Repair(p)
	return found, cmp.Or(loadErr, err)
}

// isFont reports whether a repair has read nearly all of a text, with a key that no cipher of letters has:
// one that gives some punctuation, or both cases of a letter, symbols that are unlike them,
// or one for the ligatures of clear text.
func isFont(found *charcode.Result) bool {
	main, unlike, ligature := found.Fonts[0], 0, false
	for symbol, text := range main.Key {
		ligature = ligature || main.Clear && utf8.RuneCountInString(text) > 1
		from, to := []rune(symbol)[0], []rune(text)[0]
		if unicode.IsUpper(to) && !unicode.IsUpper(from) || !unicode.IsLetter(to) && to != ' ' && from != to {
			unlike++
		}
	}
	return 5*found.Unread < found.Length && (unlike > 1 || main.Offset != nil && unlike > 0 || ligature)
}

// fontRule says a font's key in words.
func fontRule(f *charcode.Font) string {
	switch {
	case f.Clear && len(f.Key) == 0:
		return "none: the text is clear"
	case f.Clear:
		return "character codes in clear text"
	case f.Offset != nil:
		return fmt.Sprintf("character codes, offset %d from ASCII", *f.Offset)
	case f.Ordered:
		return "character codes, in alphabetical order"
	}
	return "character codes, in the font's own order"
}

func (s *solver) reportRepair(found *charcode.Result) *Result {
	main := found.Fonts[0]
	r := &Result{
		Answer: Answer{
			Plaintext: strings.TrimRightFunc(found.Plaintext, unicode.IsSpace), Cipher: catalog.CharCode,
			Key: main.Key, Rule: fontRule(main), Score: -float64(found.Cost) / ngram.Bit,
		},
		Language: found.Language, Reading: "a font's codes for every character", Spaced: true,
		Unsure: main.Unsure, FontKey: found.Key.String(), TimedOut: s.timedOut,
	}
	// A document may change font thousands of times, so each key is given once.
	shown := map[*charcode.Font]bool{}
	for _, st := range found.Stretches {
		if st.Font == main || strings.TrimSpace(st.Plaintext) == "" {
			continue
		}
		out := Stretch{Kind: st.Kind, Line: st.Line, Text: st.Text, Plaintext: strings.TrimSpace(st.Plaintext)}
		if st.Font != nil && !shown[st.Font] {
			out.Key, out.Rule, out.Unsure, shown[st.Font] = st.Font.Key, fontRule(st.Font), st.Font.Unsure, true
		}
		r.Stretches = append(r.Stretches, out)
	}
	for _, cell := range found.Cells {
		r.Cells = append(r.Cells, puzzle.Cell(cell))
	}
	for len(r.Cells) > 0 && strings.TrimSpace(r.Cells[len(r.Cells)-1].Plain) == "" {
		r.Cells = r.Cells[:len(r.Cells)-1]
	}
	s.judgeRepair(r, found)
	return r
}

// judgeRepair gives a result its verdict and notes.
func (s *solver) judgeRepair(r *Result, found *charcode.Result) {
	const mostUnsure = 20 // one in so many characters
	doubt := func(applies bool, option, format string, args ...any) {
		if applies {
			r.Notes = append(r.Notes, Note{fmt.Sprintf(format, args...), option})
		}
	}
	doubt(found.Guessed, "", "the text is not prose in a known language, so its offset is a guess")
	if i := slices.IndexFunc(r.Stretches, func(st Stretch) bool { return st.Kind == stretch.Unread }); i >= 0 {
		doubt(true, "", "%d of the symbols, the first in line %d, do not read under any key: they may be in a font that has too little text, or not be prose in a known language", found.Unread, r.Stretches[i].Line)
	}
	doubt(found.UnsureDigits > 0, "save-key", "%d of the digits are guesses, since nothing in the text or the codes tells them apart: check them against the page", found.UnsureDigits)
	doubt(found.RivalledDigits > 0, "", "%d of the digits would be others in another of the document's fonts: check them against the page", found.RivalledDigits)
	doubt(found.HiddenLetters > 0, "", "the extractor turned some codes into white space or \uFFFD, so %d of the letters are guesses: pdfminer keeps every code, and pdftotext -raw at least the order of the words", found.HiddenLetters)
	doubt(found.Unknown > 0, "save-key", "no character was found for %d of the symbols", found.Unknown)
	doubt(len(r.Notes) == 0 && mostUnsure*found.Unsure > found.Length, "save-key", "the text is too short to settle %d of its characters", found.Unsure)
	if latin, _ := ngram.NewAlphabet(ngram.Latin); !holds(latin, r.Plaintext, s.Cribs) {
		r.Notes = append(r.Notes, lacksCrib)
	}
	if r.TimedOut {
		r.Notes = append(r.Notes, stoppedEarly)
	}
	if r.Verdict = Solved; len(r.Notes) > 0 {
		r.Verdict = Uncertain
	}
	doubt(found.HiddenMarks > 0 && found.HiddenLetters == 0, "", "the extractor turned some codes into white space or \uFFFD, so %d of the punctuation marks are guesses", found.HiddenMarks)
}
