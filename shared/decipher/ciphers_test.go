package decipher_test

import (
	"context"
	"encoding/base64"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/models/languages"
)

const (
	saying = "Just before the storm we brought the little boats into the harbour for the night"
	letter = "My dear sister, the journey north took us four days, because the river had risen over the road and we were obliged to wait at an inn " +
		"until the water went down. The landlord was a cheerful man who kept bees and talked of nothing else. On the third morning a farmer " +
		"offered to take us across in his cart, and we reached the village a little after dark. The house is smaller than I remembered, but " +
		"the roof is sound and the garden has been well looked after. I have found the box of letters that you asked about, and shall bring it " +
		"with me when I come home at the end of the month. Please tell mother that she need not send any more blankets, and give my love to the children."
)

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, strings.ToLower(text))
}

// under enciphers text with each recipe in turn. A recipe is a cipher's name, and perhaps its keywords.
func under(t *testing.T, text string, seed uint64, recipes ...string) (p *puzzle.Puzzle) {
	t.Helper()
	for _, recipe := range recipes {
		name, keyword, _ := strings.Cut(recipe, " ")
		var err error
		if p, err = puzzle.Make(text, english(t), puzzle.Recipe{Cipher: name, Keyword: keyword, Groups: true}, rand.New(rand.NewPCG(seed, 0))); err != nil {
			t.Fatal(recipe, err)
		}
		text = p.Ciphertext
	}
	return p
}

func TestEveryCipherThatIsMadeIsNamedAndSolved(t *testing.T) {
	t.Parallel()
	codes := []string{"morse", "binary", "octal", "decimal", "hex", "base64", "baconian", "reversed"}
	for _, name := range puzzle.Ciphers() {
		for seed, text := range []string{letter, saying} {
			if text == saying && slices.Contains([]string{"homophonic", "periodic", "adfgvx"}, name) {
				continue // their keys cost more than a sentence saves
			}
			made := under(t, text, uint64(seed), name)
			got := solve(t, made.Ciphertext, decipher.Options{Language: "en"})
			cipher, layers := name, []string(nil)
			if slices.Contains(codes, name) {
				cipher, layers = "none", []string{name}
			}
			// A homophonic key's rare symbols are often wrong, and marked.
			exact := lettersOf(got.Plaintext) == lettersOf(text) || name == "homophonic" && strings.Contains(got.Plaintext, "the river had risen over the road")
			if !exact || got.Verdict != decipher.Solved || got.Cipher != cipher || !slices.Equal(got.Layers, layers) {
				t.Errorf("%s (%s) gives %s %v (%s), %s: %q", name, made.Rule, got.Cipher, got.Layers, got.Rule, got.Verdict, got.Plaintext)
			}
		}
	}
}

// The ciphertexts are the worked examples that are usually given for these ciphers, so they check the conventions.
func TestCiphersFollowTheUsualConventions(t *testing.T) {
	for _, c := range []struct{ recipe, plain, want string }{
		{"vigenere lemon", "attack at dawn", "LXFOP VEFRN HR"},
		{"autokey queenly", "attack at dawn", "QNXEP VYTWT WP"},
		{"beaufort fortification", "defend the east wall", "CKMPV CPVWP IWUJO GI"},
		{"porta fortification", "defend the east wall", "SYNNJ SCVRN RLAHU TU"},
		{"playfair playfairexample", "hide the gold in the tree stump", "BMODZ BXDNA BEKUD MUIXM MOUVI F"},
		{"hill gybnqkurp", "act", "POH"},
		{"columnar zebras", "we are discovered flee at once", "EVLNA CDTES EAROF ODEEC WIREE"},
		{"nihilist russian,zebras", "dynamite winter", "37 106 62 36 67 47 86 26 104 53 62 77 27 55"},
		{"baconian", "jive", "ABAAA ABAAA BAABB AABAA"},
		{"morse", "sos 1", "... --- ... / .----"},
	} {
		if got := under(t, c.plain, 0, c.recipe).Ciphertext; got != c.want {
			t.Errorf("%s gives %s, want %s", c.recipe, got, c.want)
		}
	}
}

func TestKeysAreGivenAsTheSetterWroteThem(t *testing.T) {
	for recipe, want := range map[string]string{
		"vigenere harbour":         "Vigenère, key HARBOUR",
		"variant-beaufort lantern": "variant Beaufort, key LANTERN",
		"porta window":             "Porta, key WINDOW",
		"nihilist jump,orchard":    "Nihilist, square ORCHARD, key JUMP",
		"playfair monarchy":        "Playfair, square MONARCHY",
		"hill hill":                "Hill 2×2, key HILL (7 8 / 11 11)",
		"columnar zebras":          "columnar transposition, key 6 3 2 4 1 5",
	} {
		if got := solve(t, under(t, saying, 0, recipe).Ciphertext, decipher.Options{}); got.Rule != want || !strings.EqualFold(got.Plaintext, saying) {
			t.Errorf("%s gives %s: %q", recipe, got.Rule, got.Plaintext)
		}
	}
}

func TestKeysThatAreNoWords(t *testing.T) {
	t.Parallel()
	for _, recipe := range []string{
		"vigenere qzjxkvwpmbgf", "hill gybnqkurp", "playfair qzmxkvwpbgfthaesyrnc", "bifid qzmxkvwpbgfthaesyrnc", "periodic xqk,qzmxkvwpbgfthaesyrnc", "nihilist xqkv,qzmxkvwpbgfthaesyrnc",
	} {
		name, _, _ := strings.Cut(recipe, " ")
		got := solve(t, under(t, letter, 0, recipe).Ciphertext, decipher.Options{Language: "en"})
		if got.Cipher != name || got.Verdict == decipher.Unreadable || !strings.Contains(lettersOf(got.Plaintext), lettersOf(letter[60:250])) {
			t.Errorf("%s gives %s, %s: %q", recipe, got.Rule, got.Verdict, got.Plaintext)
		}
	}
}

func TestLayersAndTwoCiphersAtOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		recipes []string
		want    string // the cipher, and then its layers from the outermost
	}{
		{[]string{"vigenere lemon", "morse"}, "vigenere morse"},
		{[]string{"railfence", "hex", "base64"}, "railfence base64 hex"},
		{[]string{"substitution", "reversed"}, "substitution reversed"},
		{[]string{"beaufort lemon", "reversed", "binary"}, "beaufort binary reversed"},
		{[]string{"substitution", "columnar zebras"}, "substitution columnar"},
		{[]string{"substitution", "permutation lemon"}, "substitution permutation"},
		{[]string{"columnar zebras", "vigenere lemon"}, "columnar vigenere"},
		{[]string{"vigenere key", "columnar lemon"}, "vigenere columnar"},
	} {
		got := solve(t, under(t, letter, 1, c.recipes...).Ciphertext, decipher.Options{Language: "en"})
		if names := strings.Join(append([]string{got.Cipher}, got.Layers...), " "); names != c.want || got.Verdict != decipher.Solved || !strings.HasPrefix(lettersOf(got.Plaintext), lettersOf(letter)) {
			t.Errorf("%v gives %s (%s), %s: %q", c.recipes, names, got.Rule, got.Verdict, got.Plaintext)
		}
	}
}

func TestColumnsThatWereWrittenDownwardsAreJoinedInOrder(t *testing.T) {
	const height = 50
	plain := lettersOf(letter)[:5*height]
	var cipher []byte
	for row := range height {
		for _, column := range []int{3, 0, 4, 2, 1} {
			cipher = append(cipher, plain[column*height+row])
		}
	}
	if got := solve(t, string(cipher), decipher.Options{}); lettersOf(got.Plaintext) != plain || got.Cipher != "columnar" {
		t.Errorf("%s, %s: %q", got.Rule, got.Verdict, got.Plaintext)
	}
}

func TestRowsBeforeColumnsAreABifid(t *testing.T) {
	var rows, columns string
	for pair := range strings.FieldsSeq(under(t, letter, 0, "polybius orchard").Ciphertext) {
		rows, columns = rows+pair[:1], columns+pair[1:]
	}
	if got := solve(t, rows+columns, decipher.Options{Language: "en"}); got.Cipher != "bifid" || got.Layers != nil || lettersOf(got.Plaintext) != lettersOf(letter) {
		t.Errorf("%s, %v: %q", got.Rule, got.Layers, got.Plaintext)
	}
}

func TestOtherCiphersKeepTheirLayout(t *testing.T) {
	const plain = "“Don’t wait,” said the keeper, “the 2 boats are already in the harbour and the light is lit.”"
	made, err := puzzle.Make(plain, english(t), puzzle.Recipe{Cipher: "vigenere", Keyword: "lemon"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := solve(t, "Here is the second puzzle\n\n"+made.Ciphertext, decipher.Options{Align: true})
	var text, shown strings.Builder
	for _, cell := range got.Cells {
		text.WriteString(cell.Text)
		shown.WriteString(cell.Plain)
	}
	if got.Plaintext != "Here is the second puzzle\n\n"+plain || shown.String() != got.Plaintext || !strings.HasSuffix(text.String(), made.Ciphertext) || len(got.Stretches) != 1 {
		t.Errorf("%q, %q, %+v", got.Plaintext, text.String(), got.Stretches)
	}
	if best := slices.Index(got.Coincidence, slices.Max(got.Coincidence)) + 1; best%5 != 0 {
		t.Errorf("the coincidences peak at %d: %v", best, got.Coincidence)
	}
}

func TestCodesAsPeopleWriteThem(t *testing.T) {
	twoClasses := []rune(strings.ReplaceAll(under(t, saying, 0, "baconian").Ciphertext, " ", ""))
	cased := []rune(lettersOf(letter))[:len(twoClasses)]
	for i, r := range twoClasses {
		if twoClasses[i] = []rune(map[rune]string{'A': "♠♣", 'B': "♥♦"}[r])[i*i/3%2]; r == 'B' {
			cased[i] -= 'a' - 'A'
		}
	}
	for text, want := range map[string]string{
		"... . -. -.. / -- --- .-. . / - . .-":       "send more tea",
		"··· · –· –··   –– ––– ·–· ·   – · ·–":       "send more tea",
		"0x53,0x65,0x6e,0x64,0x20,0x74,0x65,0x61":    "Send tea",
		"53656E64206D6F72652074656121":               "Send more tea!",
		"U2VuZCBtb3JlIHRlYSB0byB0aGUg\nY2Fmw6ku":     "Send more tea to the café.",
		"083101110100032109111114101032116101097046": "Send more tea.",
		string(twoClasses):                           strings.ToLower(saying),
		string(cased):                                strings.ToLower(saying),
	} {
		if got := solve(t, text, decipher.Options{}); got.Plaintext != want || got.Verdict != decipher.Solved || len(got.Layers) != 1 {
			t.Errorf("%.40s gives %q, %s, %v", text, got.Plaintext, got.Verdict, got.Layers)
		}
	}
	// What a code holds is shown even if it does not read, but is not called solved.
	if got := solve(t, under(t, "xq7 zzkv9 wqpj kkx", 0, "base64").Ciphertext, decipher.Options{Language: "en"}); got.Plaintext != "xq7 zzkv9 wqpj kkx" || got.Verdict != decipher.Uncertain {
		t.Errorf("%q, %s", got.Plaintext, got.Verdict)
	}
}

func TestASquareWithoutAKeywordGetsItsJBack(t *testing.T) {
	got := solve(t, under(t, letter, 0, "polybius qzmxkvwpbgfthaesyrnc").Ciphertext, decipher.Options{Align: true})
	var shown strings.Builder
	for _, cell := range got.Cells {
		shown.WriteString(cell.Plain)
	}
	if got.Cipher != "polybius" || !strings.Contains(got.Plaintext, "the journey north") || shown.String() != got.Plaintext {
		t.Errorf("%s: %q, with cells %q", got.Cipher, got.Plaintext, shown.String())
	}
}

func TestAnIBeforeAJStaysAnI(t *testing.T) {
	const plain = "i never wanted to be rich or famous i just wanted to be happy and have fun"
	for _, recipe := range []string{"polybius orchard", "baconian"} {
		if got := solve(t, under(t, plain, 0, recipe).Ciphertext, decipher.Options{Language: "en"}); got.Plaintext != plain {
			t.Errorf("%s gives %q", recipe, got.Plaintext)
		}
	}
}

func TestWhatBase64HoldsIsShownWhole(t *testing.T) {
	for text, want := range map[string]string{
		"Pay the man ten pounds today\rPay the man six": "Pay the man ten pounds today\nPay the man six",
		"https://example.org/the/secret/page":           "https://example.org/the/secret/page",
	} {
		if got := solve(t, base64.StdEncoding.EncodeToString([]byte(text)), decipher.Options{Language: "en"}); got.Plaintext != want {
			t.Errorf("%q gives %q, %s", text, got.Plaintext, got.Verdict)
		}
	}
}

// Each pair is a number under 676. With this multiplier, the cipher is a Hill cipher but for the pairs that end in w to z.
func TestAnAffineCipherOfPairsIsNotSolvedAsHill(t *testing.T) {
	var cipher []byte
	plain := lettersOf(letter)[:500]
	for pair := range slices.Chunk([]byte(plain), 2) {
		n := ((26*int(pair[0]-'a')+int(pair[1]-'a'))*(26*6+1) + 4) % 676
		cipher = append(cipher, 'A'+byte(n/26), 'A'+byte(n%26))
	}
	got := solve(t, string(cipher), decipher.Options{Language: "en"})
	if got.Cipher != "hill" || got.Verdict != decipher.Uncertain || !strings.Contains(got.Notes[0].Text, "affine cipher of pairs") {
		t.Errorf("%s, %s, %v: %q", got.Rule, got.Verdict, got.Notes, got.Plaintext)
	}
}

func TestCiphersThatAreNotKnownAreNotSolved(t *testing.T) {
	t.Parallel()
	plain, random := []byte(lettersOf(letter)[:240]), rand.New(rand.NewPCG(1, 1))
	shuffled, progressive := slices.Clone(plain), slices.Clone(plain)
	random.Shuffle(len(shuffled), func(a, b int) { shuffled[a], shuffled[b] = shuffled[b], shuffled[a] })
	for i := range progressive {
		progressive[i] = 'a' + byte((int(plain[i]-'a')+int(lettersOf(letter)[240+i]-'a'))%26)
	}
	slipped := under(t, letter, 0, "vigenere harbour").Ciphertext
	rows := slices.Collect(slices.Chunk([]byte(lettersOf(letter)[:500]), 20))
	random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	for text, note := range map[string]string{
		string(shuffled):              "suggests a transposition",
		string(progressive):           "no period raises it",
		slipped[:500] + slipped[501:]: "",
		under(t, string(slices.Concat(rows...)), 0, "columnar abcdefghijklmnopqrst").Ciphertext: "",
	} {
		got := solve(t, text, decipher.Options{Language: "en"})
		if got.Verdict == decipher.Solved || !slices.ContainsFunc(got.Notes, func(n decipher.Note) bool { return strings.Contains(n.Text, note) }) {
			t.Errorf("%.30s gives %s, %s, %v: %q", text, got.Verdict, got.Rule, got.Notes, got.Plaintext)
		}
	}
}

func TestOptionsWithOtherCiphers(t *testing.T) {
	t.Parallel()
	text := under(t, saying, 0, "vigenere lemon").Ciphertext
	got := solve(t, text, decipher.Options{Cipher: "variant-beaufort", Top: 3, Cribs: []string{"little boats"}})
	if got.Rule != "variant Beaufort, key PWOMN" || len(got.Alternatives) > 2 || slices.ContainsFunc(got.Alternatives, func(a decipher.Answer) bool { return !strings.Contains(lettersOf(a.Plaintext), "littleboats") }) {
		t.Errorf("%+v", got)
	}
	if got := solve(t, text, decipher.Options{Top: 3}); len(got.Alternatives) != 2 || got.Alternatives[0].Plaintext == got.Plaintext {
		t.Errorf("%+v", got)
	}
	if got := solve(t, text, decipher.Options{Cipher: "substitution", Language: "en"}); got.Verdict == decipher.Solved || got.Cipher != "substitution" {
		t.Errorf("%+v", got)
	}
	const french = "Nous avons attendu le bateau toute la nuit sous la pluie et personne ne voulait rentrer avant le matin"
	if got := solve(t, under(t, french, 0, "vigenere maison").Ciphertext, decipher.Options{}); got.Language != "fr" || got.Rule != "Vigenère, key MAISON" {
		t.Errorf("%+v", got)
	}
	for want, o := range map[string]decipher.Options{
		"no cipher \"enigma\"":     {Cipher: "enigma"},
		"are for substitutions":    {Cipher: "vigenere", Hints: []string{"Q=e"}},
		"cannot be decoded as hex": {Cipher: "hex"},
		"cannot be railfence":      {Cipher: "railfence"},
		"with the crib in it":      {Cipher: "vigenere", Cribs: []string{"elephants"}},
	} {
		if _, err := decipher.Solve(t.Context(), []byte(text), languages.Load, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", o, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := decipher.Solve(ended, []byte(text), languages.Load, decipher.Options{}); err != nil || !got.TimedOut || got.Verdict == decipher.Solved {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestOtherCiphersDoNotDependOnTheCores(t *testing.T) {
	text := under(t, letter, 1, "substitution", "columnar zebras").Ciphertext
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := solve(t, text, decipher.Options{Top: 3})
	runtime.GOMAXPROCS(5)
	if many := solve(t, text, decipher.Options{Top: 3}); !reflect.DeepEqual(one, many) {
		t.Errorf("%+v\n%+v", one, many)
	}
}

func TestRecipesThatCannotBeMade(t *testing.T) {
	for want, recipe := range map[string]puzzle.Recipe{
		"has no inverse":        {Cipher: "hill", Keyword: "book"},
		"4 or 9 letters":        {Cipher: "hill", Keyword: "lemon"},
		"takes no keyword":      {Cipher: "morse", Keyword: "lemon"},
		"leave the text":        {Cipher: "permutation", Keyword: "abc"},
		"is for a substitution": {Cipher: "vigenere", Alphabet: "k1"},
	} {
		if _, err := puzzle.Make("an even text", english(t), recipe, rand.New(rand.NewPCG(0, 0))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", recipe, err)
		}
	}
}

func BenchmarkGivingUp(b *testing.B) {
	random, text := rand.New(rand.NewPCG(0, 0)), make([]byte, 2000)
	for i := range text {
		text[i] = 'A' + byte(random.IntN(26))
	}
	for b.Loop() {
		if got, err := decipher.Solve(b.Context(), text, languages.Load, decipher.Options{}); err != nil || got.Verdict != decipher.Unreadable {
			b.Fatal(got, err)
		}
	}
}

func TestNamedCiphersTakeOddTexts(t *testing.T) {
	t.Parallel()
	texts := []string{"a", "xx", "abcd", "XXXXXXXXXXXX", "jjjj iiii", "é ñ ß abcdef", "12 34 56 78 22 22 22 22", "11 11 22 33 11 22 33 11 22", "... --- ...", "ab\n\nAB", "00000 00000 00000 00001", "K K İ ſ tea"}
	for _, name := range puzzle.Ciphers()[2:] {
		for _, text := range texts {
			got, err := decipher.Solve(t.Context(), []byte(text), languages.Load, decipher.Options{Cipher: name, Language: "en", Top: 2, Align: true})
			if err == nil && got.Verdict == decipher.Solved && name != "morse" && name != "reversed" {
				t.Errorf("%s solves %q as %q", name, text, got.Plaintext)
			}
			if made, err := puzzle.Make(text, english(t), puzzle.Recipe{Cipher: name}, rand.New(rand.NewPCG(0, 0))); err == nil && made.Ciphertext == "" {
				t.Errorf("%s makes nothing of %q", name, text)
			}
		}
	}
}
