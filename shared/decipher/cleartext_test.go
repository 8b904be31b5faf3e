package decipher_test

import (
	"fmt"
	"strings"
	"testing"

	"lmcipher/shared/decipher"
)

func TestTextAroundAPuzzleIsLeftAlone(t *testing.T) {
	for _, c := range []struct{ head, puzzle, tail string }{
		{"3) [250 points] Solve this Aristocrat, a quote by a farmer.\n\n", encipher(note), ""},
		{"Ciphertext: ", encipher(note), ""},
		{"", encipher(note), " — Mark Twain"},
		{"", encipher(note), "\nhttps://example.com/p?n=12"},
		{"This one has no spaces.\n\nIt is worth more.\n", lines(groups(encipher(note), 5), 36), "\n\nHint: the first word is short."},
		{"Puzzle of the week\n", spell(func(i int) string { return fmt.Sprint(i + 1) }, "-", " "), "\nSend your answer to the editor by 5 May."},
	} {
		input := c.head + c.puzzle + c.tail
		got := solve(t, strings.ReplaceAll(input, "\n", "\r\n"), decipher.Options{Align: true, Top: 2})
		if got.Plaintext != c.head+note+c.tail || got.Verdict != decipher.Solved || !strings.Contains(got.Reading, "not enciphered") {
			t.Errorf("%q, %s, read as %s", got.Plaintext, got.Verdict, got.Reading)
		}
		if other := got.Alternatives[0].Plaintext; !strings.HasPrefix(other, c.head) || !strings.HasSuffix(other, c.tail) {
			t.Errorf("the second answer is %q", other)
		}
		var text, plain string
		for _, cell := range got.Cells {
			text, plain = text+cell.Text, plain+cell.Plain
		}
		if text != input || plain != got.Plaintext {
			t.Errorf("the cells turn %q into %q", text, plain)
		}
	}
}

func TestAFrameAroundALongOrAShortPuzzle(t *testing.T) {
	long := strings.Repeat(note+"\n", 100) + note
	for puzzle, want := range map[string]string{encipher(long): long, "synt{frperg_zrffntr}": "flag{secret_message}", "khoor": "hello"} {
		const head, tail = "Here is what we found, can you read it?\n", "\nGood luck to you all."
		if got := solve(t, head+puzzle+tail, decipher.Options{}); got.Plaintext != head+want+tail {
			t.Errorf("%.100q, read as %s", got.Plaintext, got.Reading)
		}
	}
}

func TestWhatOnlyLooksLikeAFrameIsDeciphered(t *testing.T) {
	swap := strings.NewReplacer("k", "g", "g", "k", "b", "v", "v", "b", "l", "r", "r", "l").Replace
	const little = "it was the end of the season and we went to the coast with them again\nand at the station in town we met a girl\n"
	for plain, key := range map[string]func(string) string{
		"a letter home:\n" + note + "\n— your loving sister":                           encipher,
		little + "big black gravel":                                                    swap,
		little + "by a very large black gate a very black bull will always look grave": swap,
	} {
		if got := solve(t, key(plain), decipher.Options{}); got.Plaintext != plain || strings.Contains(got.Reading, "not enciphered") {
			t.Errorf("%q, read as %s", got.Plaintext, got.Reading)
		}
	}
}

func TestEachPieceIsJudgedByTheKey(t *testing.T) {
	rot13 := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' {
				return 'a' + (r-'a'+13)%26
			}
			return r
		}, text)
	}
	inGroups := func(text string) string { return groups(encipher(text), 5) }
	// The parts are enciphered and not, in turn.
	for _, c := range []struct {
		key   func(string) string
		parts []string
	}{
		{rot13, []string{note, "\nNow use the same key to read the password below.\n", "marble"}},
		{encipher, []string{note, "\nThe name of the author is in the same code: ", "Oscar Wilde"}},
		{encipher, []string{"On Gardens", "\nEach letter in the puzzle below stands for another, and so does the title.\n", note}},
		{inGroups, []string{note, "\n\nThe second part uses the same key.\n\n", "we have mended the fence and bought more seed"}},
		{rot13, []string{note + ":\ngreen"}}, // terra
		{strings.NewReplacer("t", "n", "n", "t", "i", "a", "a", "i", "e", "o", "o", "e").Replace, []string{note + " to see\nit.", "\n— Mark Twain"}},
		{encipher, []string{"", "Solve this quote by a farmer. ", note}},
		{encipher, []string{"", "Puzzle 17 (2024-03-03)\n", note, "\nClue: X = A"}},
		{encipher, []string{"“" + note + ".”", "—Lao Tzu"}},
		{encipher, []string{note, " www.example.org/play.php"}},
	} {
		var input string
		for i, part := range c.parts {
			if i%2 == 0 {
				part = c.key(part)
			}
			input += part
		}
		if got := solve(t, input, decipher.Options{}); got.Plaintext != strings.Join(c.parts, "") {
			t.Errorf("%q, read as %s", got.Plaintext, got.Reading)
		}
	}
}

func TestEnglishInstructionsForASpanishPuzzle(t *testing.T) {
	const head, plain = "Solve this quote, which is in Spanish.\n", "la panadera abre su tienda antes de que salga el sol y vende todo el pan que ha hecho durante la noche"
	for _, language := range []string{"", "es"} {
		if got := solve(t, head+encipher(plain), decipher.Options{Language: language}); got.Plaintext != head+plain {
			t.Errorf("%q, read as %s", got.Plaintext, got.Reading)
		}
	}
}
