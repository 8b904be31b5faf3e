package layer

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// A radix is a way to write the codes of characters as numbers.
type radix struct {
	name, title, format string
	base                int
	// widths are the digits of each code, if the codes are not set apart.
	widths []int
	// prefixes may stand before each code.
	prefixes *strings.Replacer
}

var (
	binary  = radix{"binary", "character codes in binary", "%08b", 2, []int{8, 7}, strings.NewReplacer("0b", " ")}
	octal   = radix{"octal", "character codes in octal", "%03o", 8, []int{3}, strings.NewReplacer("0o", " ", `\`, " ")}
	decimal = radix{"decimal", "character codes in decimal", "%d", 10, []int{3, 2}, strings.NewReplacer("&#", " ")}
	hex     = radix{"hex", "character codes in hex", "%02x", 16, []int{2}, strings.NewReplacer("0x", " ", "0X", " ", `\x`, " ", "&#x", " ", "%", " ", "U+", " ", `\u`, " ")}
)

func (x radix) code() code { return code{x.name, x.decode, x.encode} }

func (x radix) encode(text string) (string, error) {
	numbers := make([]string, len(text))
	for i := range numbers {
		numbers[i] = fmt.Sprintf(x.format, text[i])
	}
	return strings.Join(numbers, " "), nil
}

func (x radix) decode(text string, _ func() *breaker.Language) []Decoding {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) && !strings.ContainsRune("abcdefABCDEFxXouU", r) }) {
		return nil
	}
	fields := strings.FieldsFunc(x.prefixes.Replace(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;:-[]{}/|", r) })
	if found := printable(x.title, x.characters(fields)); found != nil {
		return found
	}
	digits := []byte(strings.Join(fields, ""))
	for _, width := range x.widths {
		if fields = fields[:0]; len(digits)%width != 0 {
			continue
		}
		for number := range slices.Chunk(digits, width) {
			fields = append(fields, string(number))
		}
		if found := printable(x.title, x.characters(fields)); found != nil {
			return found
		}
	}
	return nil
}

// characters takes numbers for the bytes of UTF-8, or for code points if some are too large for that.
func (x radix) characters(numbers []string) string {
	var bytes []byte
	var runes []rune
	wide := false
	for _, number := range numbers {
		n, err := strconv.ParseUint(number, x.base, 21)
		if err != nil {
			return ""
		}
		bytes, runes, wide = append(bytes, byte(n)), append(runes, rune(n)), wide || n > unicode.MaxLatin1
	}
	if wide && 2*len(slices.DeleteFunc(slices.Clone(runes), func(r rune) bool { return r > unicode.MaxASCII })) > len(runes) {
		return string(runes)
	} else if wide {
		return ""
	}
	return string(bytes)
}

// printable returns the decoding of some bytes if they are text: mostly letters, or else another code.
func printable(title, text string) []Decoding {
	const fewest, evidentFrom = 3, 5 // characters
	if len(text) < fewest || !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) && !strings.ContainsRune("\t\r\n", r) }) {
		return nil
	}
	letters, digits, signs, n := 0, 0, 0, 0
	for _, r := range text {
		switch n++; {
		case unicode.IsSpace(r):
			n--
		case unicode.IsLetter(r):
			letters++
		case unicode.IsDigit(r):
			digits++
		case strings.ContainsRune(".-/", r):
			signs++
		}
	}
	if n == 0 || 4*(letters+digits) < 3*n && signs < n {
		return nil
	}
	// A lone carriage return ends a line too. On a terminal it would hide the text before it.
	text = strings.TrimRightFunc(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), unicode.IsSpace)
	return []Decoding{{Title: title, Text: text, Cost: 2 * ngram.Bit, Exact: true, Evident: n >= evidentFrom && (strings.Contains(text, " ") || 10*(letters+digits) > 9*n)}}
}

func decodeBase64(text string, _ func() *breaker.Language) []Decoding {
	const fewest = 8       // characters; fewer may be a word
	const evidentFrom = 16 // bytes; so many are hardly all printable by chance, so an address or a flag needs no spaces
	if text = strings.TrimRight(text, "="); len(text) < fewest || strings.Contains(strings.TrimSpace(text[:fewest]), " ") {
		return nil
	}
	text = strings.Join(strings.Fields(text), "")
	for _, encoding := range [...]*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		if bytes, err := encoding.DecodeString(text); err == nil {
			found := printable("base64", string(bytes))
			if found != nil && len(bytes) >= evidentFrom {
				found[0].Evident = true
			}
			return found
		}
	}
	return nil
}

func encodeBase64(text string) (string, error) {
	return base64.StdEncoding.EncodeToString([]byte(text)), nil
}
