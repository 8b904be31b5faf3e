package charcode

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/charcode/typography"
)

// An id is the number of one of a document's symbols.
type id int32

// These symbols have the same ids in every document.
const (
	// cut stands between the pieces of an excerpt.
	cut id = iota
	// The white space from newline to carriageReturn may be layout, or a font's code.
	newline
	blank
	pageBreak // a form feed at the start of a line
	tab
	verticalTab
	formFeed
	carriageReturn
	replacement
)

var fixedNames = [...]string{cut: "", newline: "\n", blank: " ", pageBreak: "\f", tab: "\t", verticalTab: "\v", formFeed: "\f", carriageReturn: "\r", replacement: "\uFFFD"}

func (s id) isWhiteSpace() bool { return newline <= s && s <= carriageReturn }

// A symbol is a character of the input, or a code that an extractor has spelt out.
type symbol struct {
	name string
	code int
	// spelt says that it is written (cid:N), and suspect that no clear text would have it.
	spelt, suspect bool
	// literal is what it shows if it is not garbled.
	literal typography.Glyph
	count   int
}

// A document is the input as a sequence of symbols.
type document struct {
	symbols []symbol
	ids     map[string]id
	text    []id
	// width is the length of a long line.
	width int
}

// directionMarks are what extractors put around characters that run from right to left, and the byte-order mark.
const directionMarks = "\u200E\u200F\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068\u2069\uFEFF"

// controlPictures is the first of ␀ to ␟, which stand for control characters where those cannot be shown or kept.
const controlPictures = '␀'

// speltCode returns the code and the length of a (cid:N) at the start of text. The length is zero if there is none.
func speltCode(text string) (code, length int) {
	const prefix, longest = "(cid:", len("(cid:65535)")
	if !strings.HasPrefix(text, prefix) {
		return 0, 0
	}
	end := strings.IndexByte(text[:min(len(text), longest)], ')')
	n, err := strconv.ParseUint(text[len(prefix):max(end, len(prefix))], 10, 16)
	if err != nil {
		return 0, 0
	}
	return int(n), end + 1
}

func hasSpeltCodes(text string) bool {
	_, after, ok := strings.Cut(text, "(cid:")
	return ok && after != "" && unicode.IsDigit(rune(after[0]))
}

func isControlPicture(r rune) bool { return controlPictures <= r && r < controlPictures+' ' }

// isSuspect reports whether clear text would not have r.
func isSuspect(r rune) bool {
	return unicode.IsControl(r) && !strings.ContainsRune("\t\n\v\f\r", r) || isControlPicture(r) || isPrivateUse(r)
}

func isPrivateUse(r rune) bool { return r >= '\uE000' && unicode.Is(unicode.Co, r) }

func newDocument(text string) *document {
	d := &document{ids: map[string]id{}, text: make([]id, 0, utf8.RuneCountInString(text))}
	for s, name := range fixedNames {
		d.ids[name] = d.add(name)
		if name != "" && name != " " && id(s).isWhiteSpace() {
			d.symbols[s].literal = typography.Break
		}
	}
	d.symbols[blank].literal, d.symbols[tab].literal = typography.Blank, typography.Blank
	text = withLineFeeds(text)
	var ascii [utf8.RuneSelf]id
	for last := newline; text != ""; d.text = append(d.text, last) {
		r, n := utf8.DecodeRuneInString(text)
		var s id
		if _, length := speltCode(text); length > 0 {
			s, n = d.intern(text[:length]), length
		} else if isControlPicture(r) {
			s = d.intern(string(r - controlPictures))
		} else if r >= utf8.RuneSelf {
			s = d.intern(text[:n])
		} else if s = ascii[r]; s == cut {
			s = d.intern(text[:n])
			ascii[r] = s
		}
		if text = text[n:]; s == formFeed && (last == newline || last == pageBreak || text == "") {
			s = pageBreak
		}
		d.symbols[s].count++
		last = s
	}
	d.width = longLine(d.text, func(s id) bool { return s == newline })
	return d
}

// withLineFeeds makes line feeds of the carriage returns that end lines. Any other may be a code.
func withLineFeeds(text string) string {
	const longestLine = 300 // bytes
	feeds, returns, pairs := strings.Count(text, "\n"), strings.Count(text, "\r"), strings.Count(text, "\r\n")
	switch {
	case returns > 0 && hasSpeltCodes(text): // then the code 13 is spelt out too
		return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	case (pairs > 2 || strings.HasSuffix(strings.TrimRight(text, "\f\x1a"), "\r\n")) && (pairs == feeds || pairs == returns):
		return strings.ReplaceAll(text, "\r\n", "\n")
	case feeds == 0 && (strings.HasSuffix(text, "\r") || returns > 2 && returns*longestLine > len(text)):
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return text
}

func (d *document) add(name string) id {
	r, _ := utf8.DecodeRuneInString(name)
	s := symbol{name: name, code: int(r), suspect: isSuspect(r), literal: typography.Of(name)}
	if code, length := speltCode(name); length > 0 {
		s.code, s.spelt, s.suspect = code, true, true
	} else if strings.ContainsRune(directionMarks, r) {
		s.literal = typography.Invisible
	}
	d.symbols = append(d.symbols, s)
	return id(len(d.symbols) - 1)
}

func (d *document) intern(name string) id {
	s, ok := d.ids[name]
	if !ok {
		s = d.add(name)
		d.ids[name] = s
	}
	return s
}

// longLine returns the length that the lines with nine tenths of the text do not pass.
func longLine[T any](text []T, isBreak func(T) bool) int {
	var inLines [400]int
	length := 0
	for _, s := range text {
		if length++; isBreak(s) {
			inLines[min(length, len(inLines)-1)] += length
			length = 0
		}
	}
	inLines[min(length, len(inLines)-1)] += length
	width := 0
	for sum := inLines[0]; 10*sum < 9*len(text); sum += inLines[width] {
		width++
	}
	return width
}

// isCode reports whether a font can give s a glyph.
func (d *document) isCode(s id) bool {
	return s != pageBreak && s != replacement && d.symbols[s].literal != typography.Invisible
}

// isPlain reports whether s is a visible character that clear text may have.
func (d *document) isPlain(s id) bool {
	return s > replacement && !d.symbols[s].suspect && d.isCode(s)
}

// inRunOfCodes reports whether a symbol of text is suspect, and so is one beside it.
func (d *document) inRunOfCodes(text []id, at int) bool {
	return d.symbols[text[at]].suspect && (at > 0 && d.symbols[text[at-1]].suspect || at+1 < len(text) && d.symbols[text[at+1]].suspect)
}

// hasNoPlainCodes reports whether a font whose symbols occur as often as counts says has private-use codes, or has
// (cid:N) even for codes of printable ASCII. An extractor writes all of a font's codes in those ways, or none.
func (d *document) hasNoPlainCodes(counts []int) bool {
	const fewest = 3 // such codes
	codes, plain, all := 0, 0, 0
	for s, n := range counts {
		symbol := d.symbols[s]
		if n > 0 && (symbol.spelt && ' ' < symbol.code && symbol.code <= '~' || !symbol.spelt && isPrivateUse(rune(symbol.code))) {
			codes++
		}
		if all += n; d.isPlain(id(s)) {
			plain += n
		}
	}
	return codes >= fewest && 4*plain < all
}

// mayHaveLostCodes reports whether the extractor may have turned codes into white space, as pdftotext does with 9 to 13 and 32.
func (d *document) mayHaveLostCodes() bool {
	for _, s := range []id{tab, verticalTab, formFeed, carriageReturn} {
		if d.symbols[s].count > 0 {
			return false
		}
	}
	return true
}

// shown returns a symbol as it was typed, but a control character as its picture.
func (s symbol) shown() string {
	if s.suspect && !s.spelt && s.code < ' ' {
		return string(controlPictures + rune(s.code))
	} else if s.suspect && !s.spelt && unicode.IsControl(rune(s.code)) {
		return fmt.Sprintf("(cid:%d)", s.code)
	}
	return s.name
}

// counts returns how often each symbol occurs in text.
func (d *document) counts(text []id) []int {
	counts := make([]int, len(d.symbols))
	for _, s := range text {
		counts[s]++
	}
	return counts
}

// excerpt returns about size symbols from all over text, and more around the symbols that those have too few of.
func (d *document) excerpt(text []id, size int) (kept []id) {
	const piece, fewest, enough = 400, 2, 8
	if len(text) <= 2*size {
		return text
	}
	reach, seen, end := 15+size/400, make([]int, len(d.symbols)), 0
	keep := func(from, to int) {
		if from > end {
			kept = append(kept, cut)
		}
		part := text[max(from, end):min(to, len(text))]
		kept, end = append(kept, part...), to
		for _, s := range part {
			seen[s]++
		}
	}
	stride := len(text) / size * piece
	for at, next := 0, 0; at < len(text); at = max(at+1, end) {
		if n := seen[text[at]]; at >= next {
			next += stride
			keep(at, at+piece)
		} else if n < fewest && len(kept) < 8*size || n < enough && len(kept) < 4*size {
			keep(at-reach, at+reach)
		}
	}
	return kept
}
