package envelope

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	armorBegin = "-----BEGIN LMCIPHER MESSAGE-----"
	armorEnd   = "-----END LMCIPHER MESSAGE-----"
	// markerHyphens stand on each side of those lines' words.
	markerHyphens = 5
	// markupAdvice follows the errors that HTML or quoted-printable in a block leads to.
	markupAdvice = "; if this is the source of a mail or a page, copy the text as it is shown"
	// lineBytes make a line of 64 characters.
	lineBytes = 48
	// maxFillerRun is the most filler characters in a row inside a block. It
	// exists so that endless input is refused.
	maxFillerRun = 64 << 10
	// maxSurroundingBytes is the most text before a block, and the most after it.
	// It has room for a saved mail with attachments, and ends an endless input.
	maxSurroundingBytes = 32 << 20
)

type armorWriter struct {
	dst     io.Writer
	pending []byte // less than a line
	out     []byte
}

// NewArmorWriter returns a writer that turns a ciphertext into text. Close ends
// the text, and leaves dst open.
func NewArmorWriter(dst io.Writer) io.WriteCloser {
	return &armorWriter{dst: dst, out: []byte(armorBegin + "\n")}
}

func (a *armorWriter) Write(p []byte) (int, error) {
	for a.pending = append(a.pending, p...); len(a.pending) >= lineBytes; {
		a.line(lineBytes)
	}
	return len(p), a.flush()
}

func (a *armorWriter) Close() error {
	if len(a.pending) > 0 {
		a.line(len(a.pending))
	}
	a.out = append(a.out, armorEnd+"\n"...)
	return a.flush()
}

func (a *armorWriter) line(n int) {
	a.out = append(base64.StdEncoding.AppendEncode(a.out, a.pending[:n]), '\n')
	a.pending = a.pending[n:]
}

func (a *armorWriter) flush() error {
	_, err := a.dst.Write(a.out)
	a.out = a.out[:0]
	return err
}

// isFiller reports whether c is skipped in armor: white space, the invisible
// characters that mail and web pages put in, and the marks of quoting.
func isFiller(c rune) bool {
	if c <= unicode.MaxASCII {
		return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '>' || c == '|'
	}
	return unicode.In(c, unicode.Z, unicode.Cf)
}

// isDash reports whether c is a hyphen, or one of the dashes that chats, blogs and
// word processors put in place of several.
func isDash(c rune) bool { return c == '-' || c > unicode.MaxASCII && unicode.Is(unicode.Pd, c) }

// withoutFiller returns s as the search for a block sees it.
func withoutFiller(s string) string {
	return strings.Map(func(c rune) rune {
		if isFiller(c) {
			return -1
		}
		return c
	}, s)
}

// A landmark is something that the search of the text around a block looks for.
type landmark int

const (
	endOfInput landmark = iota
	// beginLine alone may be a sentence that speaks of the line.
	beginLine
	// blockStart is a BEGIN line and then magicBase64.
	blockStart
	binaryStart
)

// magicBase64 is how the base64 of every ciphertext starts.
const magicBase64 = "iUxN"

// An armorScanner finds a block of armor in a text. As a Reader it gives the
// block's base64 characters, and io.EOF only once the END line and all the text
// after it have been checked.
type armorScanner struct {
	src *bufio.Reader
	err error
}

type armorReader struct{ decoder io.Reader }

// newArmorReader returns the binary ciphertext that the text in src holds.
func newArmorReader(src io.Reader) (io.Reader, error) {
	scanner := &armorScanner{src: bufio.NewReader(asText(src))}
	switch found, err := scanner.search("before a BEGIN line"); {
	case err != nil:
		return nil, err
	case found == endOfInput:
		return nil, invalid("it does not start as lmcipher's files do, and has no line %s", armorBegin)
	case found == beginLine:
		return nil, damaged("no ciphertext follows its BEGIN line" + markupAdvice)
	case found == binaryStart:
		return nil, invalid("it is a binary ciphertext with something before it, or one that was saved as text; only armor survives either")
	}
	return armorReader{base64.NewDecoder(base64.StdEncoding.Strict(), io.MultiReader(strings.NewReader(magicBase64), scanner))}, nil
}

func (a armorReader) Read(p []byte) (int, error) {
	n, err := a.decoder.Read(p)
	if errors.As(err, new(base64.CorruptInputError)) {
		err = damaged("its armor is not valid base64" + markupAdvice)
	}
	return n, err
}

// search reads up to the start of the next ciphertext, armored or binary. If the
// input ends first, it returns beginLine if it passed one, and else endOfInput.
func (a *armorScanner) search(where string) (landmark, error) {
	begin, binary := []byte(withoutFiller(armorBegin)), []byte(withoutFiller(magic))
	block := []byte(string(begin) + magicBase64)
	found, recent, converted := endOfInput, make([]byte, 0, 4<<10), false
	for read := 0; read <= maxSurroundingBytes; {
		c, size, err := a.src.ReadRune()
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return found, err
		}
		if read += size; isFiller(c) {
			continue
		}
		if len(recent) > cap(recent)-utf8.UTFMax-markerHyphens {
			recent = append(recent[:0], recent[len(recent)-len(block):]...)
		}
		// A run of dashes that are not all hyphens counts as the line's five hyphens.
		if converted = isDash(c) && (converted || c != '-'); converted {
			recent, c = append(bytes.TrimRight(recent, "-"), armorBegin[:markerHyphens-1]...), '-'
		}
		switch recent = utf8.AppendRune(recent, c); {
		case endsWith(recent, block):
			return blockStart, nil
		case endsWith(recent, binary):
			return binaryStart, nil
		case endsWith(recent, begin):
			found = beginLine
		}
	}
	return found, invalid("it has more than %d MiB %s", maxSurroundingBytes>>20, where)
}

// endsWith is bytes.HasSuffix, but quicker when the last bytes differ.
func endsWith(text, suffix []byte) bool {
	return text[len(text)-1] == suffix[len(suffix)-1] && bytes.HasSuffix(text, suffix)
}

// next returns the block's next character that is not filler.
func (a *armorScanner) next() (rune, error) {
	for range maxFillerRun {
		if c, _, err := a.src.ReadRune(); err != nil || !isFiller(c) {
			return c, cut(err)
		}
	}
	return 0, invalid("it has more than 64 KiB of white space in a row")
}

func (a *armorScanner) Read(p []byte) (n int, err error) {
	for n < len(p) && a.err == nil {
		switch c, err := a.next(); {
		case err != nil:
			a.err = err
		case isDash(c):
			a.err = a.end(c)
		default:
			p[n] = byte(min(c, 0xff)) // the decoder refuses all that is not base64
			n++
		}
	}
	if n > 0 {
		return n, nil
	}
	return 0, a.err
}

// end reads all that follows the first dash of the END line, and returns io.EOF if it is in order.
func (a *armorScanner) end(dash rune) error {
	if proper, err := a.endLine(dash); err != nil {
		return err
	} else if !proper {
		return damaged("its armor has no proper END line")
	}
	switch found, err := a.search("after its END line"); {
	case err != nil:
		return err
	case found == blockStart || found == binaryStart:
		return errSeveralMessages
	}
	return io.EOF
}

// endLine reads the rest of the END line that starts with c, and reports whether it is one.
func (a *armorScanner) endLine(c rune) (proper bool, err error) {
	for n := 1; n <= markerHyphens && isDash(c); n++ {
		proper = proper || c != '-' || n == markerHyphens
		c, err = a.next()
	}
	if !proper {
		return false, err
	}
	for _, want := range withoutFiller(strings.Trim(armorEnd, "-")) {
		if err != nil || c != want {
			return false, err
		}
		c, err = a.next()
	}
	// Any dash but a hyphen may stand for all that remain.
	for n := 1; n < markerHyphens && c == '-'; n++ {
		c, err = a.next()
	}
	return isDash(c), err
}
