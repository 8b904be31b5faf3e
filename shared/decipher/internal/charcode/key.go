package charcode

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/text"
)

// A Key is the fonts of a document, in a form that can be saved, corrected and used on other text. docs/repair.md has the format.
type Key struct {
	Language string
	fonts    []savedFont
}

type savedFont struct {
	clear   bool
	entries []entry
	lost    []glyph
}

// An entry is one line of a key file.
type entry struct {
	name, text string
	code       int
	unsure     bool
	// comment is the user's, or some of the plaintext around the symbol.
	comment string
}

const (
	keyHeading = "lmcipher font key"
	keyVersion = "1"
	// spaceWord stands for the space, which could not be seen.
	spaceWord = "space"
)

// examples finds some plaintext around the first use of each of a font's symbols.
type examples struct {
	offsets map[id]int
	seen    []bool
	plain   *strings.Builder
}

// note is called just before the text of s is added to plain.
func (e *examples) note(s id, plain *strings.Builder) {
	if int(s) < len(e.seen) && e.seen[s] {
		return
	}
	if e.plain == nil {
		e.offsets, e.plain = map[id]int{}, plain
	}
	e.seen = append(e.seen, make([]bool, max(0, int(s)+1-len(e.seen)))...)
	e.seen[s], e.offsets[s] = true, plain.Len()
}

func (e examples) of(s id) string {
	const reach = 16 // bytes on each side
	at, ok := e.offsets[s]
	if !ok {
		return ""
	}
	plain := e.plain.String()
	return strings.Join(strings.Fields(strings.ToValidUTF8(plain[max(0, at-reach):min(len(plain), at+reach)], "")), " ")
}

// add saves a font whose symbols occur as often as counts says. An offset gives all of ASCII, whether it occurs or not.
func (k *Key) add(f *font, counts []int, examples examples) {
	saved, names := savedFont{clear: f.clear, lost: f.lost}, map[string]bool{}
	for s, symbol := range f.symbols {
		_, given := f.given[id(s)]
		_, guessed := f.guesses[id(s)]
		text := f.textOf(id(s))
		if given || guessed || counts[s] > 0 && f.isFree(id(s)) && (text != "" || !id(s).isWhiteSpace()) {
			e := entry{name: symbol.name, code: symbol.code, text: cmp.Or(text, typography.Other.String()), unsure: !given && (f.unsure[s] || text == "")}
			if e.comment = f.comments[id(s)]; e.unsure && (e.comment == "" || f.guesses[id(s)] != f.key[s]) {
				e.comment = examples.of(id(s))
			}
			saved.entries, names[e.name] = append(saved.entries, e), true
		}
	}
	for code := max(0, f.offset+' '); f.atOffset(code) != typography.Other; code++ {
		name := string(rune(code))
		if f.spelt {
			name = fmt.Sprintf("(cid:%d)", code)
		}
		if !names[name] && utf8.ValidRune(rune(code)) && (name != " " || f.offset != 0) {
			saved.entries = append(saved.entries, entry{name: name, code: code, text: f.atOffset(code).String(), unsure: !f.offsetSure})
		}
	}
	sortBy(saved.entries, func(e entry) int { return e.code })
	k.fonts = append(k.fonts, saved)
}

// fontsFor returns the clear font, and then the key's others. The key may be nil.
func (k *Key) fontsFor(d *document, model *typography.Model) []*font {
	var saved []savedFont
	if k != nil {
		saved = k.fonts
	}
	for _, sf := range saved {
		for _, e := range sf.entries {
			d.intern(e.name)
		}
	}
	fonts := []*font{newClearFont(d, model)}
	for _, sf := range saved {
		f := fonts[0]
		if !sf.clear {
			f = newFont(d, model)
			fonts = append(fonts, f)
		}
		f.given, f.guesses, f.comments = map[id]string{}, map[id]glyph{}, map[id]string{}
		if d.mayHaveLostCodes() {
			f.lost, f.losesLetters = sf.lost, slices.ContainsFunc(sf.lost, func(g glyph) bool { return g.Kind() == typography.Lower })
		}
		for _, e := range sf.entries {
			s := d.ids[e.name]
			f.comments[s] = e.comment
			if f.key[s], f.unsure[s] = typography.Of(e.text), e.unsure; !e.unsure {
				f.given[s] = e.text
			} else {
				f.guesses[s] = f.key[s]
			}
		}
		f.observe(d.text)
	}
	return fonts
}

// hasSpeltCodes reports whether some symbol is written (cid:N).
func (k *Key) hasSpeltCodes() bool {
	return slices.ContainsFunc(k.fonts, func(f savedFont) bool {
		return slices.ContainsFunc(f.entries, func(e entry) bool { return hasSpeltCodes(e.name) })
	})
}

// Name returns a symbol as a key file writes it.
func Name(symbol string) string {
	if r, n := utf8.DecodeRuneInString(symbol); n == len(symbol) {
		return fmt.Sprintf("U+%04X", r)
	}
	return symbol
}

// String returns the key's file.
func (k *Key) String() string {
	var file strings.Builder
	fmt.Fprintf(&file, "%s %s\n# Each line has a symbol and its text. A ? after them marks a guess: correct it, and delete the ?.\n", keyHeading, keyVersion)
	if k.Language != "" && !strings.ContainsFunc(k.Language, unicode.IsSpace) {
		fmt.Fprintf(&file, "language %s\n", k.Language)
	}
	for _, f := range k.fonts {
		if f.clear {
			file.WriteString("\nclear\n")
		} else {
			file.WriteString("\nfont\n")
		}
		if len(f.lost) > 0 {
			file.WriteString("lost")
			for _, g := range f.lost {
				file.WriteString(" " + g.String())
			}
			file.WriteString("\n")
		}
		for _, e := range f.entries {
			if e.text == " " {
				e.text = spaceWord
			}
			if fmt.Fprintf(&file, "%-10s %s", Name(e.name), e.text); e.unsure {
				file.WriteString(" ?")
			}
			if e.comment != "" {
				file.WriteString("  # " + e.comment)
			}
			file.WriteString("\n")
		}
	}
	return file.String()
}

// ParseKey reads a key file.
func ParseKey(file string) (*Key, error) {
	k, started := &Key{}, false
	for i, line := range strings.Split(text.LineFeeds(strings.Trim(file, "\uFEFF\x1a")), "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		version, isHeading := strings.CutPrefix(strings.ToLower(strings.Join(fields, " ")), keyHeading+" ")
		switch {
		case isHeading && version != keyVersion:
			return nil, fmt.Errorf("the key is of format %s, and this lmcipher reads format %s", version, keyVersion)
		case isHeading:
			started = true
		case !started:
			return nil, fmt.Errorf("not a key for garbled text: its first line must be “%s %s”", keyHeading, keyVersion)
		default:
			if err := k.parseLine(fields); err != nil {
				return nil, fmt.Errorf("line %d of the key: %w", i+1, err)
			}
		}
	}
	if len(k.fonts) == 0 {
		return nil, fmt.Errorf("the key has no font")
	}
	return k, nil
}

func (k *Key) parseLine(fields []string) error {
	// The second field may be the text #. After it, # starts a comment.
	word, comment := strings.ToLower(fields[0]), ""
	if i := slices.IndexFunc(fields[min(2, len(fields)):], func(field string) bool { return field[0] == '#' }); i >= 0 && word != "lost" {
		fields, comment = fields[:2+i], strings.TrimSpace(strings.Join(fields[2+i:], " ")[1:])
	}
	switch {
	case word == "language" && len(fields) == 2:
		k.Language = fields[1]
		return nil
	case word == "font" && len(k.fonts) >= mostFonts-1:
		return fmt.Errorf("there may be %d fonts at most", mostFonts-1)
	case word == "font" || word == "clear":
		k.fonts = append(k.fonts, savedFont{clear: word == "clear"})
		return nil
	case len(k.fonts) == 0:
		return fmt.Errorf("%q comes before any line that says “font”", fields[0])
	}
	f := &k.fonts[len(k.fonts)-1]
	if word == "lost" {
		for _, text := range fields[1:] {
			if f.lost = append(f.lost, typography.Of(text)); typography.Of(text) == typography.Other || len(f.lost) > len(commonGlyphs) {
				return fmt.Errorf("%q cannot be restored: only a few Latin letters and marks can", text)
			}
		}
		return nil
	}
	e := entry{name: word, unsure: len(fields) == 3, comment: comment}
	if code, err := strconv.ParseUint(strings.TrimPrefix(word, "u+"), 16, 21); err == nil && strings.HasPrefix(word, "u+") && utf8.ValidRune(rune(code)) {
		e.name = string(rune(code))
	} else if _, length := speltCode(word); length != len(word) {
		return fmt.Errorf("%q is no symbol: write one as U+0041 or (cid:41)", fields[0])
	}
	if len(fields) < 2 || len(fields) > 3 || e.unsure && fields[2] != "?" || strings.ContainsFunc(fields[1], unicode.IsControl) {
		return fmt.Errorf("%s must be followed by its text (or the word %s), and then at most a ?", fields[0], spaceWord)
	}
	if e.text = fields[1]; strings.EqualFold(e.text, spaceWord) {
		e.text = " "
	}
	if i := slices.IndexFunc(f.entries, func(other entry) bool { return other.name == e.name }); i >= 0 && f.entries[i].text != e.text {
		return fmt.Errorf("%s is already %q in this font", fields[0], f.entries[i].text)
	} else if len(f.entries) == mostSymbols {
		return fmt.Errorf("a font may have %d symbols at most", mostSymbols)
	}
	f.entries = append(f.entries, e)
	return nil
}
