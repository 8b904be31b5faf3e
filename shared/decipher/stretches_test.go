package decipher_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/decipher"
	"lmcipher/shared/ngram"
)

const (
	second = "we have mended the fence and bought more seed, but it will be summer before anything grows"
	third  = "nobody could tell us where the farmer had gone or when he was expected to come home"
)

func shift(text string, n int) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' {
			return 'a' + (r-'a'+rune(n))%26
		}
		return r
	}, text)
}

func vigenere(text string) string {
	var out strings.Builder
	for i, r := range text {
		out.WriteString(shift(string(r), int("lemon"[i%5]-'a')))
	}
	return out.String()
}

// randomText has n letters drawn from those given, in words of 26.
func randomText(letters string, n int) string {
	random, text := rand.New(rand.NewPCG(1, 1)), make([]byte, n)
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return groups(string(text), 26)
}

// solveAligned also checks that the cells and the stretches agree with the input and the answer.
func solveAligned(t *testing.T, input string, o decipher.Options) (r *decipher.Result, kinds string) {
	t.Helper()
	o.Align, o.Language = true, "en"
	r = solve(t, input, o)
	var text, plain string
	marks := map[string]bool{}
	for _, cell := range r.Cells {
		text, plain, marks[cell.Mark] = text+cell.Text, plain+cell.Plain, true
	}
	if text != input || plain != r.Plaintext {
		t.Errorf("the cells turn %q into %q", text, plain)
	}
	for _, st := range r.Stretches {
		if kinds += fmt.Sprintf("%s@%d ", st.Kind, st.Line); !marks[st.Kind] || !strings.Contains(input, st.Text) || !strings.Contains(plain, st.Plaintext) {
			t.Errorf("%+v is not in %q", st, plain)
		}
	}
	return r, strings.TrimSpace(kinds)
}

func TestStretchesUnderOtherKeysAreSolved(t *testing.T) {
	numbers := spell(func(i int) string { return fmt.Sprint(i + 1) }, "-", " ")
	for _, c := range []struct{ input, want, kinds string }{
		{encipher(note) + "\n" + shift(third, 5), note + "\n" + third, "own-key@2"},
		{encipher(note) + ". " + encipher(encipher(second)), note + ". " + second, "own-key@1"},
		{encipher(second) + "\n\n" + groups(shift(note, 3), 5), second + "\n\n" + note, "own-key@"},
		{encipher(second) + "\n" + numbers, second + "\n" + note, "own-key@"},
		{encipher(note) + "\n" + shift(third, 5) + "\nSend your answers to the editor.", note + "\n" + third + "\nSend your answers to the editor.", "own-key@2 clear@3"},
		{"1. " + encipher(note) + "\n2. " + shift(second, 9) + "\n3. " + encipher(encipher(third)), "1. " + note + "\n2. " + second + "\n3. " + third, "own-key@2 own-key@3"},
	} {
		got, kinds := solveAligned(t, c.input, decipher.Options{})
		if got.Plaintext != c.want || got.Verdict != decipher.Solved || !strings.HasPrefix(kinds, c.kinds) || len(got.Stretches[0].Key) == 0 {
			t.Errorf("%q, %s, %s", got.Plaintext, got.Verdict, kinds)
		}
	}
	got, _ := solveAligned(t, encipher(note)+"\n"+shift(third, 5), decipher.Options{Cribs: []string{"garden gate", "farmer"}})
	if got.Plaintext != note+"\n"+third {
		t.Errorf("with a crib under each key: %q", got.Plaintext)
	}
}

func TestClearAsidesAreLeftAlone(t *testing.T) {
	rot13 := func(text string) string { return shift(text, 13) }
	long := strings.Repeat(note+". "+third+". ", 12)
	for _, c := range []struct {
		key                  func(string) string
		before, aside, after string
	}{
		{rot13, "count the steps from the ", "[northern]", " gate and dig under the wall"},
		{encipher, note + " ", "(which was very late that year)", " and " + second},
		{encipher, note + " ", "and this is what we did about it", " " + second},
		{encipher, long, "[missing]", " " + long + second},
	} {
		got, kinds := solveAligned(t, c.key(c.before)+c.aside+c.key(c.after), decipher.Options{})
		if got.Plaintext != c.before+c.aside+c.after || got.Verdict != decipher.Solved || kinds != "clear@1" {
			t.Errorf("%.200q, %s, %s", got.Plaintext, got.Verdict, kinds)
		}
	}
}

func TestAJoinIsPlacedToTheLetter(t *testing.T) {
	other := func(text string) string { return encipher(encipher(text)) }
	for _, pair := range [][2]string{{note, second}, {second, third}, {third, note}} {
		first, next := pair[0], pair[1]
		for _, gap := range []string{" ", ""} {
			if got, _ := solveAligned(t, encipher(first)+gap+other(next), decipher.Options{}); got.Plaintext != first+gap+next || got.Verdict != decipher.Solved {
				t.Errorf("%q, %s, %v", got.Plaintext, got.Verdict, got.Notes)
			}
		}
		letters := strings.NewReplacer(" ", "", ",", "").Replace
		got, _ := solveAligned(t, groups(letters(encipher(first)+other(next)), 5), decipher.Options{})
		if got.Verdict == decipher.Solved && letters(got.Plaintext) != letters(first+next) {
			t.Errorf("in groups, %q is solved", got.Plaintext)
		}
	}
}

func TestAJoinThatCouldLieElsewhereIsUncertain(t *testing.T) {
	// The word between the ciphers is "it" under the first key, and "at" under the second.
	swapped := func(text string) string { return encipher(strings.NewReplacer("a", "i", "i", "a").Replace(text)) }
	other := func(text string) string {
		return swapped(strings.NewReplacer("e", "o", "o", "n", "n", "s", "s", "h", "h", "r", "r", "d", "d", "l", "l", "e").Replace(text))
	}
	got, _ := solveAligned(t, encipher(note+" and we could not stop it ")+other("home "+second), decipher.Options{})
	if got.Verdict != decipher.Uncertain || !strings.Contains(got.Notes[0].Text, "the key changes somewhere") {
		t.Errorf("%q, %s, %v", got.Plaintext, got.Verdict, got.Notes)
	}
}

func TestAClearNameIsLeftAlone(t *testing.T) {
	for _, name := range []string{"Tom", "Alice", "New York", "Professor Moriarty", "tomorrow"} {
		got, kinds := solveAligned(t, encipher(note+" and ")+name+encipher(" says that "+third), decipher.Options{})
		if got.Plaintext != note+" and "+name+" says that "+third || got.Verdict != decipher.Solved || kinds != "clear@1" {
			t.Errorf("%q, %s, %s", got.Plaintext, got.Verdict, kinds)
		}
	}
}

func TestAWrongHintHoldsForAllOfTheText(t *testing.T) {
	const plain = "it was the best of times, it was the worst of times, it was the age of wisdom, it was the age of foolishness, " +
		"it was the epoch of belief, it was the epoch of incredulity, it was the season of light."
	got, _ := solveAligned(t, encipher(plain), decipher.Options{Hints: []string{encipher("t") + "=q"}})
	if strings.Count(got.Plaintext, "q") != strings.Count(plain, "t") || got.Verdict == decipher.Solved {
		t.Errorf("%q, %s, %+v", got.Plaintext, got.Verdict, got.Stretches)
	}
}

func TestAnUnreadStretchIsMarkedAndSinksNothing(t *testing.T) {
	got, kinds := solveAligned(t, encipher(note)+"\n"+vigenere(third)+"\n"+encipher(second), decipher.Options{})
	if got.Plaintext != note+"\n"+vigenere(third)+"\n"+second || got.Verdict != decipher.Uncertain || kinds != "unread@2" ||
		!strings.Contains(got.Notes[0].Text, "line 2") {
		t.Errorf("%q, %s, %s, %v", got.Plaintext, got.Verdict, kinds, got.Notes)
	}
	for _, middle := range []string{randomText(ngram.Latin, 260), randomText("an", 900), strings.Repeat("xy", 700)} {
		text := encipher(note + " " + middle + " " + second)
		for _, form := range []string{text, groups(text, 5)} {
			got, kinds := solveAligned(t, form, decipher.Options{Cribs: []string{"garden gate"}})
			if !strings.HasPrefix(got.Plaintext, note[:100]) || !strings.HasSuffix(got.Plaintext, second[50:]) || got.Verdict != decipher.Uncertain || kinds != "unread@1" {
				t.Errorf("around %.10s: %.150q, %s, %s", middle, got.Plaintext, got.Verdict, kinds)
			}
		}
	}
}

func TestManyStretchesDoNotSinkALongText(t *testing.T) {
	text := strings.Repeat(encipher(note)+"\n"+randomText(ngram.Latin, 130)+"\n"+encipher(third)+"\n", 60)
	if got := solve(t, text, decipher.Options{Language: "en"}); got.Verdict != decipher.Uncertain || len(got.Stretches) != 60 || !strings.HasPrefix(got.Plaintext, note) {
		t.Errorf("%.100q, %s, %d stretches", got.Plaintext, got.Verdict, len(got.Stretches))
	}
}

func TestSignsAmongLettersAreNoClearText(t *testing.T) {
	// Without its signs, each word is a cheap one such as "a" or "i".
	text := spell(from("a i o ( ) # $ % ^ & * + = < > ~ @ 1 2 3 4 5 6 7 8 9"), "", " ")
	if got, kinds := solveAligned(t, text, decipher.Options{}); got.Plaintext != note || kinds != "" {
		t.Errorf("%q, %s", got.Plaintext, kinds)
	}
}

func TestNarrowLinesAreNoStretch(t *testing.T) {
	text := lines(strings.ReplaceAll(encipher(note+" "+third), " ", ""), 7)
	if got, kinds := solveAligned(t, text, decipher.Options{}); got.Plaintext != note+" "+third || kinds != "" {
		t.Errorf("%q, %s", got.Plaintext, kinds)
	}
}

func TestNamesFlagsAndRulesAreNoStretch(t *testing.T) {
	for _, extra := range []string{
		", said Tchaikovsky to Nguyen", " demoCTF{gtrhdw_wpfhgb_mmlgb_vbnmh}", "\n" + strings.Repeat("-", 60), " on 2024-03-03 at 51.5072, -0.1276",
	} {
		if got, kinds := solveAligned(t, encipher(note+". "+second+extra), decipher.Options{}); got.Verdict != decipher.Solved || kinds != "" {
			t.Errorf("%q, %s, %s", got.Plaintext, got.Verdict, kinds)
		}
	}
}

func TestRepeatsAreNoEvidence(t *testing.T) {
	for _, text := range []string{strings.Repeat("xqz ", 40), strings.Repeat("xqz ", 4000), strings.Repeat("qwert", 30), strings.Repeat("kd vbx, ", 6)} {
		if got := solve(t, text, decipher.Options{Language: "en"}); got.Verdict == decipher.Solved {
			t.Errorf("%.40q is solved", got.Plaintext)
		}
	}
	if got := solve(t, strings.Repeat(encipher(note)+"\n", 3), decipher.Options{}); got.Verdict != decipher.Solved {
		t.Errorf("a repeated sentence is %s", got.Verdict)
	}
}

func TestCodesAreNotSolvedWithWrongText(t *testing.T) {
	const plain = "We have mended the fence and bought more seed, but it will be summer before anything grows."
	morse := strings.Fields(".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --..")
	texts := make([]string, 5)
	for _, r := range plain {
		for i, format := range []string{"%d ", "%02x ", "%o ", "%08b "} {
			texts[i] += fmt.Sprintf(format, r)
		}
		if sign, ok := map[rune]string{' ': "/", ',': "--..--", '.': ".-.-.-"}[r]; ok {
			texts[4] += sign + " "
		} else {
			texts[4] += morse[r|0x20-'a'] + " "
		}
	}
	for _, text := range texts {
		if got := solve(t, text, decipher.Options{}); got.Verdict != decipher.Solved || !strings.EqualFold(got.Plaintext, plain) || got.Cipher != "none" {
			t.Errorf("%.20s gives %q, %s, %v", text, got.Plaintext, got.Verdict, got.Notes)
		}
		// NoSelf insists on a substitution of the codes themselves, which has no punctuation to give them.
		if got := solve(t, text, decipher.Options{Language: "en", NoSelf: true}); got.Verdict == decipher.Solved ||
			got.Verdict == decipher.Uncertain && !strings.Contains(got.Notes[0].Text, "code") {
			t.Errorf("%.20s gives %q, %s, %v", text, got.Plaintext, got.Verdict, got.Notes)
		}
	}
}

func TestPunctuationMayBeLetters(t *testing.T) {
	const keys, neighbours = "qwertyuiopasdfghjklzxcvbnm", "wertyuiop[sdfghjkl;xcvbnm,"
	typed := func(text string) string {
		return strings.Map(func(r rune) rune {
			if i := strings.IndexRune(keys, r); i >= 0 {
				return rune(neighbours[i])
			}
			return r
		}, text)
	}
	// In the second, the one m ends a word, and so looks like a comma.
	for _, plain := range []string{note, "we asked them to wait for us at the station but the train had gone"} {
		if got := solve(t, typed(plain), decipher.Options{}); got.Plaintext != plain || got.Verdict != decipher.Solved {
			t.Errorf("%q, %s", got.Plaintext, got.Verdict)
		}
	}
	if got := solve(t, typed(note), decipher.Options{Hints: []string{"[=p"}}); got.Plaintext != note {
		t.Errorf("with a hint: %q", got.Plaintext)
	}
	if got := solve(t, typed(second), decipher.Options{}); got.Plaintext != second && !slices.Contains(got.Unsure, ",") {
		t.Errorf("a comma that is both: %q, unsure of %v", got.Plaintext, got.Unsure)
	}
	careless := strings.Replace(second, ", ", ",", 1)
	if got := solve(t, encipher(careless), decipher.Options{}); got.Plaintext != careless {
		t.Errorf("a comma with no space: %q", got.Plaintext)
	}
}

func TestDigitsAreMarkedAsLeftAlone(t *testing.T) {
	for n, offered := range map[int]bool{13: true, 7: false} {
		got, _ := solveAligned(t, shift("the box is 78 steps from the gate", n), decipher.Options{})
		other := slices.ContainsFunc(got.Notes, func(n decipher.Note) bool { return strings.Contains(n.Text, "the box is 23 steps") })
		if got.Verdict != decipher.Solved || other != offered || !strings.Contains(got.Notes[0].Text, "left alone") || got.Cells[10].Mark != "digits" {
			t.Errorf("%s, %v, %v", got.Verdict, got.Notes, got.Cells)
		}
	}
}

func TestAllAnswersTogetherKeepToTheirLimit(t *testing.T) {
	// Restoring the word breaks makes each answer longer than the input.
	text := strings.Repeat(groups(encipher(note), 200), 7000)
	got := solve(t, text, decipher.Options{Top: 100})
	if size := (1 + len(got.Alternatives)) * len(got.Plaintext); size > 16<<20 || len(got.Alternatives) < 15 || got.Notes[0].Option != "top" {
		t.Errorf("%d answers, of %d bytes in all; %v", 1+len(got.Alternatives), size, got.Notes)
	}
}

func TestASquareLeavesIInDoubt(t *testing.T) {
	var text string
	for _, r := range strings.ReplaceAll(note, " ", "") {
		place := strings.IndexRune("abcdefghiklmnopqrstuvwxyz", r)
		text += fmt.Sprintf("%c%c ", "WATER"[place/5], "PLIMB"[place%5])
	}
	if got := solve(t, text, decipher.Options{}); got.Plaintext != note || !slices.Contains(got.Unsure, "AM") {
		t.Errorf("%q, unsure of %v", got.Plaintext, got.Unsure)
	}
}

func TestAnAnswerThatIsProbablyWrongIsUncertain(t *testing.T) {
	got := solve(t, encipher("then the others started on their road to the north and their host stood there in the rain; it is noted as B. K. V."), decipher.Options{})
	if got.Verdict != decipher.Uncertain || got.Probability > 0.3 || got.Notes[0].Option != "top" {
		t.Errorf("%q, %s, %v, %v", got.Plaintext, got.Verdict, got.Probability, got.Notes)
	}
}
