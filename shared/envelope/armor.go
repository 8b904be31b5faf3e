package envelope

import (
	"bufio"
	"encoding/base64"
	"errors"
	"io"
)

const (
	armorBegin = "-----BEGIN LMCIPHER MESSAGE-----"
	armorEnd   = "-----END LMCIPHER MESSAGE-----"
	// lineBytes make a line of 64 characters.
	lineBytes = 48
	// maxBlank bounds a run of white space, so that endless input is refused.
	maxBlank = 64 << 10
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

// armorBody reads the base64 characters of armor, and returns io.EOF only after
// a proper end.
type armorBody struct {
	src *bufio.Reader
	err error
}

type armorReader struct{ decoder io.Reader }

func newArmorReader(src io.Reader) (io.Reader, error) {
	body := &armorBody{src: bufio.NewReader(asText(src))}
	if err := body.expect(armorBegin, errForeign); errors.Is(err, io.EOF) {
		return nil, errForeign
	} else if err != nil {
		return nil, err
	}
	return armorReader{base64.NewDecoder(base64.StdEncoding.Strict(), body)}, nil
}

func (a armorReader) Read(p []byte) (int, error) {
	n, err := a.decoder.Read(p)
	if errors.As(err, new(base64.CorruptInputError)) {
		err = damaged("its armor is not valid base64")
	}
	return n, err
}

// next returns the next character that is not white space. The no-break space
// counts as such, since mail and web pages put it in.
func (a *armorBody) next() (rune, error) {
	for range maxBlank {
		c, _, err := a.src.ReadRune()
		if err != nil || c != ' ' && c != '\t' && c != '\r' && c != '\n' && c != '\u00a0' {
			return c, err
		}
	}
	return 0, invalid("it has more than 64 KiB of white space in a row")
}

func (a *armorBody) expect(marker string, mismatch error) error {
	for _, want := range marker {
		if want == ' ' {
			continue
		}
		if c, err := a.next(); err != nil {
			return err
		} else if c != want {
			return mismatch
		}
	}
	return nil
}

func (a *armorBody) Read(p []byte) (n int, err error) {
	for n < len(p) && a.err == nil {
		switch c, err := a.next(); {
		case err != nil:
			a.err = cut(err)
		case c == '-':
			a.err = a.end()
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

// end reads what follows the first hyphen of the END line.
func (a *armorBody) end() error {
	if err := a.expect(armorEnd[1:], damaged("its armor has no proper END line")); err != nil {
		return cut(err)
	}
	if _, err := a.next(); err != nil {
		return err
	}
	return damaged("there is text after the armor's END line")
}
