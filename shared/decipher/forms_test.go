package decipher_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"lmcipher/shared/decipher"
	"lmcipher/shared/models/languages"
)

// spell writes each letter of the note as symbol gives it, with joint between letters and gap between words.
func spell(symbol func(place int) string, joint, gap string) string {
	var words []string
	for _, word := range strings.Fields(encipher(note)) {
		var symbols []string
		for _, r := range word {
			symbols = append(symbols, symbol(int(r-'a')))
		}
		words = append(words, strings.Join(symbols, joint))
	}
	return strings.Join(words, gap)
}

func from(symbols string) func(int) string {
	return func(i int) string { return strings.Fields(symbols)[i] }
}

func lines(text string, width int) string {
	var all []string
	for line := range slices.Chunk([]rune(text), width) {
		all = append(all, string(line))
	}
	return strings.Join(all, "\n")
}

func TestFormsOfOnePuzzle(t *testing.T) {
	number := func(i int) string { return fmt.Sprint(i + 1) }
	letter := func(i int) string { return string(rune('a' + i)) }
	utf16, _ := utf.UTF16(utf.LittleEndian, utf.UseBOM).NewEncoder().String(encipher(note) + "\r\n")
	for name, text := range map[string]string{
		"byte-order mark and blank lines":    "\ufeff\r\n\r\n" + encipher(note) + " \r\n\r\n\x1a",
		"UTF-16":                             utf16,
		"groups of five":                     groups(encipher(note), 5),
		"groups of four, in lines":           lines(groups(encipher(note), 4), 25),
		"no spaces":                          spell(letter, "", ""),
		"spaced letters":                     spell(letter, " ", "   "),
		"a symbol for the space":             spell(letter, "", "#"),
		"a letter for the space":             spell(letter, "", encipher("z")),
		"a number for the space":             spell(number, " ", " 0 "),
		"numbers, with commas between words": spell(number, " ", ", "),
		"squares of a grid":                  spell(func(i int) string { return fmt.Sprintf("%c%d", 'A'+i/5, 1+i%5) }, "-", " "),
		"dots and bars":                      spell(func(i int) string { return strings.NewReplacer("0", ".", "1", "-").Replace(fmt.Sprintf("%b", i+2)) }, "|", "||"),
		"hyphenated numbers":                 spell(number, "-", " "),
		"numbers and slashes":                spell(number, " ", " / "),
		"numbers and commas":                 spell(number, ", ", ", "),
		"numbers in columns":                 lines(spell(func(i int) string { return fmt.Sprintf("%3d", i) }, "", ""), 60),
		"pairs of digits":                    spell(func(i int) string { return fmt.Sprint(11 + i/5*10 + i%5) }, "", " "),
		"dots and dashes":                    spell(func(i int) string { return strings.NewReplacer("0", ".", "1", "-").Replace(fmt.Sprintf("%b", i+2)) }, " ", " / "),
		"Cyrillic":                           spell(func(i int) string { return string(rune('а' + i)) }, "", " "),
		"both cases":                         spell(from("a A b B c C d D e E f F g G h H i I j J k K l L m M"), "", " "),
		"emoji of several code points":       spell(from("👍🏽 👍🏿 👍 🇫🇷 🇫🇮 👩‍🚀 👩‍🔬 ❤️ 🐁 🐂 🐃 🐄 🐅 🐆 🐇 🐈 🐉 🐊 🐋 🐌 🐍 🐎 🐏 🐐 🐑 🐒"), "", " "),
		"digits and punctuation":             spell(from("0 1 2 3 4 5 6 7 8 9 . , ; : ! ? ( ) * + = † ‡ ¶ % &"), "", ""),
		"letters and symbols":                spell(from("a @ c 3 e # g h 1 j $ l m n 0 p q r 5 7 u v w x y z"), "", " "),
	} {
		if got := solve(t, text, decipher.Options{}); strings.ToLower(got.Plaintext) != note || got.Verdict != decipher.Solved {
			t.Errorf("%s: %q, %s, read as %s", name, got.Plaintext, got.Verdict, got.Reading)
		}
	}
}

func TestLayoutIsKept(t *testing.T) {
	for _, plain := range []string{
		"“We don’t sell it,” said Margaret,\n\t“and we won't—not for 1,000 pounds, nor on the 4th of any month.”",
		"The old sta-\ntion was a well-known place for travel-\nlers who had nothing better to do than watch the morning trains.",
		"The\u00a0waiter brought a cup of cof\u00adfee to the café table\u200b and went back into the kitchen without a word.",
		lines("a fixed width cuts through words wherever they happen to stand and the reader must put them back together again", 24),
	} {
		if got := solve(t, encipher(plain), decipher.Options{}); got.Plaintext != plain {
			t.Errorf("got %q, read as %s", got.Plaintext, got.Reading)
		}
	}
}

func TestPunctuationAmongOtherSymbolsIsKept(t *testing.T) {
	const plain = `"come home at once," she said, "and bring the children with you before the road is closed."`
	for _, form := range []struct {
		symbol     func(int) string
		joint, gap string
	}{
		{func(i int) string { return fmt.Sprint(i + 1) }, "-", " "},
		{func(i int) string { return string(rune('a' + i)) }, " ", "   "},
		{from("! @ # $ % ^ & * ( 1 2 3 4 5 6 7 8 9 < > ~ = † ‡ ¶ §"), "", " "},
		{from("? @ # $ % ^ & * 0 1 2 3 4 5 6 7 8 9 < > ~ = † ‡ ¶ §"), "", "+"},
	} {
		text := regexp.MustCompile(`[a-z]+| `).ReplaceAllStringFunc(encipher(plain), func(word string) string {
			var symbols []string
			for _, r := range strings.TrimSpace(word) {
				symbols = append(symbols, form.symbol(int(r-'a')))
			}
			return cmp.Or(strings.Join(symbols, form.joint), form.gap)
		})
		if got := solve(t, text, decipher.Options{}); strings.Join(strings.Fields(got.Plaintext), " ") != plain {
			t.Errorf("%s gives %s, read as %s", text, got.Plaintext, got.Reading)
		}
	}
}

func TestShiftedFlagsAndAddresses(t *testing.T) {
	for _, plain := range []string{
		"demoCTF{not_too_bad_of_a_problem}", "flag{h3ll0_w0rld}", "flag{c4es4r_1s_n0t_s3cur3}", "demoCTF{r0tat1on_d3crypt3d_949af1a1}",
		"The flag is flag{p@$$w0rd_i$_we@k}", "https://example.com/secret", "demoCTF{crossingtheriverdjneoach}", "write to alice@example.com",
	} {
		text := strings.Map(func(r rune) rune {
			if lower := r | 0x20; lower >= 'a' && lower <= 'z' {
				return r - (lower - 'a') + (lower-'a'+7)%26
			}
			return r
		}, plain)
		for _, o := range []decipher.Options{{}, {Cribs: []string{plain[:len(plain)-3]}}, {Hints: []string{text[:4] + " = " + plain[:4] + "; g=z"}}} {
			if got := solve(t, text, o); got.Plaintext != plain || got.Verdict == decipher.Unreadable {
				t.Errorf("%s, %v%v: %s, %s, read as %s", text, o.Cribs, o.Hints, got.Plaintext, got.Verdict, got.Reading)
			}
		}
	}
	if got := solve(t, "Vfköqh Juüßh dxv Püqfkhq", decipher.Options{Language: "de"}); got.Plaintext != "Schöne Grüße aus München" {
		t.Errorf("got %q", got.Plaintext)
	}
}

func TestLettersSeenOnlyInAFlagAreUnsure(t *testing.T) {
	const plain = "Good work, now paste this into the form and claim your points before the others find it: flag{Z3br4_cr0ss1ng}"
	got := solve(t, encipher(plain), decipher.Options{})
	if got.Plaintext != plain || !slices.Contains(got.Unsure, encipher("Z")) || slices.Contains(got.Unsure, encipher("R")) {
		t.Errorf("%q, unsure of %v", got.Plaintext, got.Unsure)
	}
}

func TestOtherLanguagesAreFound(t *testing.T) {
	for code, text := range map[string]string{
		"es": "La señora compró pan y leche esta mañana porque sus niños tenían mucha hambre después del viaje",
		"de": "Der alte Mann ging jeden Morgen mit seinem Hund durch den Wald und kam erst am Abend wieder nach Hause",
		"fr": "Le vieil homme marchait chaque matin dans la forêt avec son chien et ne rentrait qu'à la fin de l'après-midi",
		"it": "Il vecchio camminava ogni mattina nel bosco con il suo cane e tornava a casa soltanto quando faceva buio",
		"la": "Senex cotidie mane cum cane per silvam ambulabat neque ante noctem domum redire solebat quod nemo eum exspectabat",
	} {
		model, _ := languages.Load(t.Context(), code)
		made := makePuzzle(t, model, text, "random", "", false)
		if got := solve(t, norm.NFD.String(made.Ciphertext), decipher.Options{}); got.Plaintext != made.Plaintext || got.Language != code {
			t.Errorf("%s: %q in %s", code, got.Plaintext, got.Language)
		}
	}
}

func TestRefusals(t *testing.T) {
	latin1, _ := charmap.Windows1252.NewEncoder().String("EL NIÑO")
	many := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return 2*r + 0x1f400
		}
		return r
	}, "the quick brown fox jumps over the lazy dog AND RUNS")
	for _, c := range []struct {
		text    string
		options decipher.Options
		want    string
	}{
		{text: " \r\n", want: "empty"},
		{text: "\x89PNG\r\n\x1a\n\x00\x00", want: "binary"},
		{text: "abc \x1b[2J def", want: "control characters"},
		{text: latin1, want: "not UTF-8"},
		{text: strings.Repeat("abc ", 1<<20+1), want: "limit of 4 MiB"},
		{text: "-----", want: "too few"},
		{text: "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28", want: "28 different symbols"},
		{strings.Repeat(encipher(note+" "), 200), decipher.Options{Cribs: []string{"zebra"}}, "fits nowhere"},
		{text: many, want: "32 different symbols"},
		{"abc", decipher.Options{Hints: []string{"a=e", "A=t"}}, "A cannot be both e and t"},
		{"abc", decipher.Options{Hints: []string{"a=e, b=e"}}, "A and B cannot both be e"},
		{"abc", decipher.Options{Hints: []string{"a=a"}, NoSelf: true}, "stands for itself"},
		{"abc", decipher.Options{Hints: []string{"e=a"}}, "not in the puzzle"},
		{"abc", decipher.Options{Hints: []string{"abc=to"}}, "differ in length"},
		{"abc", decipher.Options{Hints: []string{"abc"}}, "not of the form"},
		{"abc def", decipher.Options{Cribs: []string{"noon"}}, "fits nowhere"},
		{"①② ③", decipher.Options{Alphabet: "k1"}, "have an order"},
		{encipher(note), decipher.Options{Alphabet: "k1", Hints: []string{encipher(note) + "=" + note}}, "no k1 alphabet"},
		{"abc", decipher.Options{Exact: true, Homophonic: true}, "one-to-one"},
		{"abc", decipher.Options{Language: "xx"}, "no built-in language"},
	} {
		if _, err := decipher.Solve(t.Context(), []byte(c.text), languages.Load, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q, %+v: got %v, want %q", c.text, c.options, err, c.want)
		}
	}
}
