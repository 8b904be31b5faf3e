package read

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"lmcipher/shared/ngram"
)

const (
	hyphens     = "-‐‑\u00ad"
	punctuation = ".,;:!?¿¡…\"“”„«»()—–_{}[]/'’‘ʼ`´′" + hyphens
)

// IsLetterRune is unicode.IsLetter, but for the modifier letter that is typed as an apostrophe.
func IsLetterRune(r rune) bool { return unicode.IsLetter(r) && r != 'ʼ' }

func isPunctuation(r rune) bool { return strings.ContainsRune(punctuation, r) }

// ignored characters do not show: they come along when text is copied from a page.
func ignored(r rune) bool {
	return r >= 128 && unicode.In(r, unicode.Cf, unicode.Mn, unicode.Variation_Selector)
}

// character returns what a reader sees as the first character of s, and its first rune.
func character(s string) (string, rune) {
	if s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return s[:1], rune(s[0])
	}
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(s, -1)
	r, _ := utf8.DecodeRuneInString(cluster)
	return cluster, r
}

// name returns the one spelling of a symbol.
func (s style) name(symbol string) string {
	if len(symbol) > 1 {
		symbol = strings.TrimRight(symbol, "\ufe0e\ufe0f\u200c\u200d")
	}
	if s.kind == numbers || s.kind == digitPairs {
		return symbol[min(len(symbol)-len(strings.TrimLeft(symbol, "0")), len(symbol)-1):]
	}
	if s.cased {
		return symbol
	}
	if len(symbol) == 1 && symbol[0] >= 'a' && symbol[0] <= 'z' {
		return "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[symbol[0]-'a':][:1]
	}
	return strings.Map(ngram.Capital, symbol)
}

func (r *Reading) isSymbol(c rune) bool {
	switch r.style.kind {
	case ownLetters:
		return r.alphabet.Index(c) >= 0
	case anyLetters:
		return IsLetterRune(c)
	case digitPairs:
		return unicode.IsDigit(c)
	}
	return !unicode.IsSpace(c) && !ignored(c) && (r.style.kind == everything || !strings.ContainsRune(r.style.marks, c))
}

func (r *Reading) add(entry int32, start, end int) {
	r.Text = append(r.Text, entry)
	r.spans = append(r.spans, span{int32(start), int32(end)})
}

func (r *Reading) number(name string) int32 {
	n, ok := r.numbers[name]
	if !ok {
		n = int32(len(r.Symbols))
		r.numbers[name] = n
		r.Symbols = append(r.Symbols, Symbol{Name: name})
	}
	return n
}

func (r *Reading) readCharacters() {
	s, last := r.source, 0 // last is where the last letter ended
	most := utf8.RuneCountInString(s) + 1
	r.Text, r.spans = make([]int32, 0, most), make([]span, 0, most)
	letter := func(entry int32, start, end int) {
		if start > last && (r.style.spacing != unspaced || r.style.spaceSymbol != "") {
			r.readGap(last, start)
		}
		r.add(entry, start, end)
		last = end
	}
	var given []uint8
	var ascii [utf8.RuneSelf]int32 // one more than the number of each symbol that has been met
	for at, end := 0, 0; at < len(s); at = end {
		cluster, c := character(s[at:])
		end = at + len(cluster)
		if len(cluster) == 1 && c < utf8.RuneSelf && ascii[c] > 0 {
			letter(ascii[c]-1, at, end)
			continue
		}
		if r.isSymbol(c) {
			if r.style.kind == digitPairs {
				next := strings.IndexFunc(s[end:], unicode.IsDigit)
				if next < 0 {
					break
				}
				second, _ := character(s[end+next:])
				cluster, end = cluster+second, end+next+len(second)
			}
			if r.style.kind == ownLetters {
				cluster = cluster[:utf8.RuneLen(c)] // less any loose accent
			}
			if name := r.style.name(cluster); name != r.style.spaceSymbol {
				if letter(r.number(name), at, end); end == at+1 && c < utf8.RuneSelf {
					ascii[c] = r.number(name) + 1
				}
			} else {
				r.add(Break, at, end)
				last = end
			}
			continue
		}
		given = r.alphabet.Append(given[:0], r.leetLetter(c, at == last && at > 0, s[end:]))
		start := at
		for _, l := range given {
			letter(Given-int32(l), start, end)
			start = end // where one character is two letters, as ß is, the first has its text
		}
	}
	if r.style.spacing != unspaced && last < len(s) {
		r.readGap(last, len(s))
	}
	r.markDoubtful()
}

// leetLetter returns the letter that c stands in for, as in "l33t", or else c.
// follows says that it comes straight after a letter, and next is the text after it.
func (r *Reading) leetLetter(c rune, follows bool, next string) rune {
	const signs, letters = "01345678@$", "oieasgtbas"
	i := strings.IndexRune(signs, c)
	if i < 0 || r.style.kind > anyLetters || !r.style.flag && (r.style.spacing == unspaced || !unicode.IsDigit(c)) {
		return c
	}
	// A long run of digits is a number, as in "room101", and "5th" is not like "5ecret".
	next = next[:min(len(next), 8)]
	digits, word := len(next)-len(strings.TrimLeft(next, signs+"29")), len(next)-len(strings.TrimLeftFunc(next, IsLetterRune))
	if follows && digits < 2 || word >= 3 || r.style.flag && word > 0 {
		return rune(letters[i])
	}
	return c
}

// readGap adds the one entry, if any, for the text between two letters.
func (r *Reading) readGap(start, end int) {
	gap := r.source[start:end]
	if gap == " " && r.style.spaceSymbol == "" {
		r.add(Break, start, start)
		return
	}
	trimmed := strings.TrimFunc(gap, func(c rune) bool { return ignored(c) && c != '\u00ad' })
	first, size := utf8.DecodeRuneInString(trimmed)
	rest := trimmed[size:]
	switch {
	case trimmed == "" || trimmed == "\u00ad" || (r.style.spaceSymbol != "" && strings.TrimSpace(trimmed) == ""):
	case r.style.spacing == wrapped && trimmed == "\n":
	case strings.ContainsRune(hyphens, first) && strings.TrimSpace(rest) == "" && strings.Count(rest, "\n") == 1:
		// A word split at the end of a line. If the hyphen was real, the word passes as a compound.
	case ngram.IsApostrophe(first) && rest == "" && start > 0 && end < len(r.source):
		r.add(Apostrophe, start, start)
	default:
		r.add(markOf(gap), start, start)
	}
}

func markOf(gap string) int32 {
	for _, c := range gap {
		switch ngram.Mark(c) {
		case ngram.Stop:
			return Stop
		case ngram.Pause:
			return Pause
		case ngram.Number:
			return Number
		}
	}
	if strings.Contains(gap, "--") || strings.Contains(gap, " - ") {
		return Pause
	}
	return Break
}

// markDoubtful marks the symbols that occur only in words with digits, whose reading is a guess.
func (r *Reading) markDoubtful() {
	sure := make([]bool, len(r.Symbols))
	for start, end := 0, 0; start < len(r.Text); start = end + 1 {
		digits := false
		for end = start; end < len(r.Text) && IsLetter(r.Text[end]); end++ {
			digits = digits || r.Text[end] <= Given && r.spans[end].end > r.spans[end].start && r.source[r.spans[end].start] <= '@'
		}
		for _, entry := range r.Text[start:end] {
			if entry >= 0 && (!digits || r.style.spacing == unspaced) {
				sure[entry] = true
			}
		}
	}
	for i := range r.Symbols {
		r.Symbols[i].Doubtful = !sure[i]
	}
}
