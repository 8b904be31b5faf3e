package decipher_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"lmcipher/shared/decipher"
	"lmcipher/shared/models/languages"
)

const firstPage = `The harbour was built in 1874, when the railway first reached the coast. Before that time the
fishing boats had been drawn up on the beach, and many of them were lost in the winter storms.
It was the idea of a young engineer from London, who had come to the village for his health and
found that he could not leave it. He wrote to the newspapers, and within a year there was enough
money to begin. The work was slow, because the stone had to be brought from a quarry more than
twenty miles away. In the second summer a great wave carried off half of the wall, and most of
the men went home. Those who stayed were paid in bread and fish until the company could borrow
again. When the first ship came in, the whole village stood on the hill to watch.`

const secondPage = `There is very little trade in the harbour now, but the people of the town are still proud of it.
In the summer they take visitors out to the islands, where there are seals and thousands of birds.
The old office has become a museum, and the letters of the engineer are kept there in a glass case.
He never married, and when he died he left all that he had to the school. It was not much, but
the children still walk down to the water on his birthday, and throw flowers from the end of the wall.`

// recode gives each character but the line feed another form.
func recode(text string, code func(r rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' {
			out.WriteRune(r)
		} else {
			out.WriteString(code(r))
		}
	}
	return out.String()
}

func raw(code int) string   { return string(rune(code)) }
func spelt(code int) string { return fmt.Sprintf("(cid:%d)", code) }

func withOffset(text string, offset int, write func(int) string) string {
	return recode(text, func(r rune) string { return write(int(r) + offset) })
}

// byFirstUse returns a font that numbers characters as it meets them, from first.
func byFirstUse(first int, write func(int) string) func(string) string {
	var seen []rune
	return func(text string) string {
		return recode(text, func(r rune) string {
			if !slices.Contains(seen, r) {
				seen = append(seen, r)
			}
			return write(first + slices.Index(seen, r))
		})
	}
}

// keepingSpaces writes real spaces between words that a font has garbled.
func keepingSpaces(font func(string) string, text string) string {
	return regexp.MustCompile(`\S+`).ReplaceAllStringFunc(text, font)
}

// likePdftotext turns the codes 9 to 13 into blanks. Lines must be garbled one by one.
var likePdftotext = regexp.MustCompile(`[\t-\r ]+`)

// wordsRight returns the share of the words of want that got has too.
func wordsRight(got, want string) float64 {
	have, right := map[string]int{}, 0
	for _, word := range strings.Fields(got) {
		have[word]++
	}
	for _, word := range strings.Fields(want) {
		if have[word]--; have[word] >= 0 {
			right++
		}
	}
	return float64(right) / float64(len(strings.Fields(want)))
}

func TestOffsetGivesEveryCharacter(t *testing.T) {
	const plain = "Quick! Close the door (it's 4:37 & very late), or Zoe will owe us $1,250 = 96% of her pay.\nAsk for \"Jo\" at #8."
	justified := func(code int) string { return strings.Replace(raw(code), "\x03", "\x03 ", 1) }
	for name, garbled := range map[string]string{
		"glyph numbers":   withOffset(plain, -29, raw),
		"pdfminer":        withOffset(plain, -29, spelt),
		"codes from zero": withOffset(plain, -32, spelt),
		"private use":     withOffset(plain, 0xF000, raw),
		"printable":       withOffset(plain, 160, raw),
		"CRLF":            strings.ReplaceAll(withOffset(plain, -31, spelt), "\n", "\r\n") + "\r\n\f",
	} {
		if r := solve(t, garbled, decipher.Options{}); r.Plaintext != plain || r.Verdict != decipher.Solved || r.Cipher != "charcode" || len(r.Unsure) > 0 {
			t.Errorf("%s: %s, unsure of %q: %q", name, r.Verdict, r.Unsure, r.Plaintext)
		}
	}
	for name, garbled := range map[string]string{
		"real spaces too": withOffset(firstPage, -29, justified),
		"lone CRs":        strings.ReplaceAll(withOffset(firstPage, -29, raw), "\n", "\r"),
		"NULs":            withOffset(firstPage, -32, raw),
		"direction marks": strings.ReplaceAll(withOffset(firstPage, -29, raw), "K", "\u202bK\u202c"),
	} {
		if r := solve(t, garbled, decipher.Options{}); r.Plaintext != firstPage {
			t.Errorf("%s: %q", name, r.Plaintext)
		}
	}
	if r := solve(t, "4XLFN &ORVH WKH GRRU EHIRUH WKH \\RXQJ GRJ JHWV RXW", decipher.Options{}); r.Plaintext != "Quick Close the door before the young dog gets out" {
		t.Errorf("pasted: %q", r.Plaintext)
	}
}

func TestAnyMapOfCharacters(t *testing.T) {
	const plain = firstPage + "\n\f" + secondPage
	order := rand.New(rand.NewPCG(1, 2)).Perm(94)
	for name, font := range map[string]func(string) string{
		"pdfminer":                    byFirstUse(1, spelt),
		"codes that look like layout": byFirstUse(1, raw),
		"private use":                 byFirstUse(0xE000, raw),
		"shuffled ASCII":              byFirstUse(0, func(code int) string { return raw('!' + order[code]) }),
	} {
		r := solve(t, font(firstPage)+"\n\f"+font(secondPage), decipher.Options{Align: true})
		if wordsRight(r.Plaintext, plain) < 0.97 || !strings.Contains(r.Plaintext, "watch.\n\fThere") {
			t.Errorf("%s: %q", name, r.Plaintext)
		}
		if r.Verdict != decipher.Uncertain || !slices.ContainsFunc(r.Notes, func(n decipher.Note) bool { return strings.Contains(n.Text, "digits are guesses") }) {
			t.Errorf("%s: %s, with %v", name, r.Verdict, r.Notes)
		}
		for _, cell := range r.Cells {
			if strings.ContainsFunc(cell.Plain, unicode.IsDigit) && (cell.Mark != "unsure" || !slices.Contains(r.Unsure, cell.Symbol)) {
				t.Errorf("%s: the guess %+v is shown as sure", name, cell)
			}
		}
	}
}

func TestAlphabeticalCodesSettleDigits(t *testing.T) {
	const plain = firstPage + "\nIt cost 35,920 pounds, and took 6 years."
	glyphs := slices.Compact(slices.Sorted(slices.Values([]rune(plain))))
	r := solve(t, recode(plain, func(r rune) string { return spelt(slices.Index(glyphs, r)) }), decipher.Options{})
	if r.Plaintext != plain || r.Verdict != decipher.Solved {
		t.Errorf("%s, with %v: %q", r.Verdict, r.Notes, r.Plaintext)
	}
}

func TestGarbledAccents(t *testing.T) {
	for language, plain := range map[string]string{
		"fr": "Le port a été construit à la fin du siècle dernier, quand le chemin de fer est arrivé sur la côte. Les pêcheurs\n" +
			"étaient très pauvres, et leur première maison était déjà tombée. Le père de mon ami a passé toute une année à\n" +
			"chercher des pierres dans la vallée, et sa mère a préparé le repas des ouvriers. Il ne voulait même pas être payé.\n" +
			"Les enfants de la ville vont encore à la mer pour regarder les bateaux qui reviennent le soir avec la marée.",
		"de": "Der Hafen wurde gebaut, als die Eisenbahn zum ersten Mal die Küste erreichte. Früher mußten die Fischer ihre\n" +
			"Boote über den Strand ziehen, und viele Männer kamen während der Stürme nicht zurück. Die Arbeit war schwer, denn\n" +
			"die großen Steine lagen weit hinter den Bergen. Die Kinder können noch heute hören, wie der Wind über die Mauer\n" +
			"geht, und die Mädchen bringen schöne Blumen für den alten Mann, der das alles möglich gemacht hätte.",
	} {
		if r := solve(t, byFirstUse(1, spelt)(plain), decipher.Options{}); r.Language != language || wordsRight(r.Plaintext, plain) < 0.9 {
			t.Errorf("%s as %s: %q", language, r.Language, r.Plaintext)
		}
	}
}

func TestLigaturesInClearText(t *testing.T) {
	garbled := strings.NewReplacer("ffi", "(cid:14)", "ff", "(cid:11)", "fi", "(cid:12)", "fl", "(cid:13)").Replace(firstPage + "\n" + secondPage)
	if r := solve(t, garbled, decipher.Options{}); r.Plaintext != firstPage+"\n"+secondPage || len(r.Key) != 4 {
		t.Errorf("%v: %q", r.Key, r.Plaintext)
	}
}

func TestEachFontGetsItsOwnKey(t *testing.T) {
	const clearText, heading = "Printed for the society at https://example.org/2024, and sold in every shop.", "Notes On Building"
	garbled := clearText + "\n" + byFirstUse(1, spelt)(firstPage) + "\n" + byFirstUse(1, spelt)(heading) + "\n" + byFirstUse(1, spelt)(secondPage) +
		"\nShe said that " + withOffset("the water was very cold in the morning", -29, raw) + " and went home."
	r := solve(t, garbled, decipher.Options{})
	var kinds []string
	for _, st := range r.Stretches {
		kinds = append(kinds, st.Kind)
	}
	if !slices.Equal(kinds, []string{"clear", "unread", "own-key", "clear", "own-key", "clear"}) || r.Verdict != decipher.Uncertain {
		t.Errorf("%s, with stretches %q", r.Verdict, kinds)
	}
	if !strings.HasPrefix(r.Plaintext, clearText+"\n") || !strings.HasSuffix(r.Plaintext, "She said that the water was very cold in the morning and went home.") ||
		wordsRight(r.Plaintext, firstPage+" "+secondPage) < 0.95 {
		t.Errorf("%q", r.Plaintext)
	}
}

func TestLostCodesAreGuessedAndMarked(t *testing.T) {
	const plain = firstPage + "\n" + secondPage
	font, lines := byFirstUse(1, raw), strings.Split(plain, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(likePdftotext.ReplaceAllString(keepingSpaces(font, line), " "))
	}
	for name, garbled := range map[string]string{
		"white space": strings.Join(lines, "\n"),
		"U+FFFD":      strings.NewReplacer(raw(0xE000+'w'), "\uFFFD", raw(0xE000+'g'), "\uFFFD").Replace(withOffset(plain, 0xE000, raw)),
	} {
		r := solve(t, garbled, decipher.Options{})
		if wordsRight(r.Plaintext, plain) < 0.8 || r.Verdict != decipher.Uncertain || !strings.Contains(fmt.Sprint(r.Notes), "letters are guesses") {
			t.Errorf("%s: %s, with %v: %q", name, r.Verdict, r.Notes, r.Plaintext)
		}
	}
}

func TestFontKeyCanBeCorrectedAndReused(t *testing.T) {
	font := byFirstUse(1, spelt)
	first := font(firstPage)
	key := solve(t, first, decipher.Options{}).FontKey
	for _, digit := range "1874" {
		key = regexp.MustCompile(regexp.QuoteMeta(font(string(digit)))+` .*\?.*`).ReplaceAllLiteralString(key, font(string(digit))+"\t"+string(digit))
	}
	// The text is too short to be solved without the key, and has a symbol that the key lacks.
	const plain = "In 1847 he was just 18."
	for _, saved := range []string{key, "\uFEFF" + strings.ReplaceAll(key, "\n", " \r\n")} {
		if r := solve(t, font(plain), decipher.Options{FontKey: saved}); !regexp.MustCompile(`^In 1847 he was .ust 18\.$`).MatchString(r.Plaintext) || slices.Contains(r.Unsure, font("8")) {
			t.Errorf("unsure of %q: %q", r.Unsure, r.Plaintext)
		}
	}

	// Files of this format must always open. Any text may be given, and an offset's key has all of ASCII.
	const stored = "lmcipher font key 1\nlanguage en\n\nfont\nU+0001 α\n(cid:2) space\nU+0003 # # a comment\nU+0004 t\nU+0005 o ? # to\n"
	if r := solve(t, "\x04\x05(cid:2)\x03\x01", decipher.Options{FontKey: stored}); r.Plaintext != "to #α" {
		t.Errorf("%q", r.Plaintext)
	}
	key = solve(t, withOffset(secondPage, -29, raw), decipher.Options{}).FontKey
	if r := solve(t, withOffset("Box 7/42 Q", -29, raw), decipher.Options{FontKey: key}); r.Plaintext != "Box 7/42 Q" {
		t.Errorf("%q", r.Plaintext)
	}

	for bad, want := range map[string]string{
		"font\nU+0001 a":                                "first line",
		"lmcipher font key 2\nfont":                     "format 2",
		"lmcipher font key 1\nfont\nA a":                "line 3",
		"lmcipher font key 1\nfont\nU+0001":             "followed by its text",
		"lmcipher font key 1\nfont\nU+0001 a\nU+0001 b": "already",
	} {
		if _, err := decipher.Solve(t.Context(), []byte(first), languages.Load, decipher.Options{FontKey: bad}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestWhatCannotBeRepairedIsRefused(t *testing.T) {
	random, noise := rand.New(rand.NewPCG(1, 2)), make([]byte, 3000)
	for i := range noise {
		noise[i] = byte(random.IntN(128))
	}
	for text, want := range map[string]string{
		keepingSpaces(func(word string) string { return strings.Repeat("\uFFFD", len(word)) }, firstPage): "OCR",
		string(noise): "binary",
		"notes.txt" + strings.Repeat("\x00", 100) + firstPage:                "binary",
		recode(firstPage, func(r rune) string { return string(r) + "\x00" }): "byte-order mark",
		"\x1b[1m" + firstPage + "\x1b[0m":                                    "control characters",
		"(cid:1)(cid:2)(cid:3)":                                              "no key",
	} {
		if r, err := decipher.Solve(t.Context(), []byte(text), languages.Load, decipher.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: %+v, %v", text, r, err)
		}
	}
}

func TestDecodedTextGetsItsLanguageAndNote(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	if r := solve(t, encode("La nation entière attend une solution de la question des relations internationales."), decipher.Options{}); r.Language != "fr" {
		t.Errorf("French is %s", r.Language)
	}
	if r := solve(t, encode(note), decipher.Options{Cribs: []string{"elephant"}}); r.Plaintext != note || !strings.Contains(r.Notes[0].Text, "crib is not in it") {
		t.Errorf("%q: %v", r.Plaintext, r.Notes)
	}
}

func TestCipherNamesIgnoreCaseAndAccents(t *testing.T) {
	if err := (decipher.Options{Cipher: "Vigenère"}).Check(); err != nil {
		t.Error(err)
	}
	if r := solve(t, "bWVldCBtZSBhdCB0aGUgaGFyYm91cg==", decipher.Options{Cipher: "Base64"}); r.Plaintext != "meet me at the harbour" {
		t.Errorf("%q", r.Plaintext)
	}
}
