package decipher_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"

	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/models/languages"
	"lmcipher/shared/ngram"
)

const note = "my brother left the garden gate open last night and by morning the sheep had eaten every flower that we planted in the spring"

// encipher uses one key that has no pattern.
func encipher(text string) string {
	const key = "xmtjqzewsbynrhvakudgpoflic"
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' {
			return rune(key[r-'a'])
		} else if r >= 'A' && r <= 'Z' {
			return unicode.ToUpper(rune(key[r-'A']))
		}
		return r
	}, text)
}

func groups(text string, size int) string {
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(strings.ReplaceAll(text, " ", "")), size)), []byte(" ")))
}

func solve(t *testing.T, text string, o decipher.Options) *decipher.Result {
	t.Helper()
	result, err := decipher.Solve(t.Context(), []byte(text), languages.Load, o)
	if err != nil {
		t.Fatalf("%.60q: %v", text, err)
	}
	return result
}

func english(t testing.TB) *ngram.Model {
	model, err := languages.Load(t.Context(), "en")
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func makePuzzle(t *testing.T, model *ngram.Model, text, alphabet, keyword string, inGroups bool) *puzzle.Puzzle {
	t.Helper()
	made, err := puzzle.Make(text, model, puzzle.Recipe{Alphabet: alphabet, Keyword: keyword, Groups: inGroups}, rand.New(rand.NewPCG(1, 2)))
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func ExampleSolve() {
	result, err := decipher.Solve(context.Background(), []byte("Gur pbssrr vf va gur oyhr gva, oruvaq gur sybhe."), languages.Load, decipher.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Plaintext)
	fmt.Println(result.Verdict, result.Alphabet, result.Shift)
	// Output:
	// The coffee is in the blue tin, behind the flour.
	// solved caesar 13
}

func TestKeywordsAreNamedAndFillTheKey(t *testing.T) {
	for _, alphabet := range []string{"k1", "k2", "k3"} {
		for _, c := range []struct {
			text, keyword string
			groups        bool
		}{{note, "lighthouse", false}, {note, "trombone", true}, {"bring more wood for my fire", "country", true}} {
			made := makePuzzle(t, english(t), c.text, alphabet, c.keyword, c.groups)
			got := solve(t, made.Ciphertext, decipher.Options{})
			if !strings.EqualFold(got.Plaintext, c.text) || got.Alphabet != alphabet || !strings.EqualFold(got.Keyword, c.keyword) ||
				got.Shift != made.Shift || !reflect.DeepEqual(got.Key, made.Key) {
				t.Errorf("%s %s: %+v", alphabet, c.keyword, got.Answer)
			}
		}
		made := makePuzzle(t, english(t), note+" so just fix the quiz", alphabet, "black widow", false)
		got := solve(t, made.Ciphertext, decipher.Options{Alphabet: alphabet})
		if want := map[bool]string{false: "BLACK WIDOW", true: "BLACKWIDO"}[alphabet == "k3"]; got.Plaintext != made.Plaintext || got.Keyword != want {
			t.Errorf("%s with a phrase: %+v", alphabet, got.Answer)
		}
	}
	if got := solve(t, encipher(note), decipher.Options{}); got.Alphabet != "" || len(got.Key) != 19 {
		t.Errorf("a key with no pattern: %+v", got.Answer)
	}
}

func TestShiftsSolveWhatIsTooShortForStatistics(t *testing.T) {
	for text, want := range map[string]string{
		"Uvqqra_Qbbe":                "Hidden_Door caesar 13 0",
		"Tllw nlimrmt":               "Good morning atbash 25 0",
		"Srwsgcv ueffcp":             "Chicken supper affine 8 5",
		"8-5-12-12-15 23-15-18-12-4": "hello world caesar 0 0",
	} {
		got := solve(t, text, decipher.Options{})
		if said := fmt.Sprintln(got.Plaintext, got.Alphabet, got.Shift, got.Multiplier); said != want+"\n" {
			t.Errorf("%s: %s", text, said)
		}
	}
}

func TestHintsAndCribsDecide(t *testing.T) {
	const plain = "quiet zebra vault"
	text := encipher(plain)
	if got := solve(t, text, decipher.Options{}); got.Plaintext == plain || got.Verdict != decipher.Uncertain || len(got.Unsure) == 0 {
		t.Fatalf("the puzzle is meant to need help: %+v", got)
	}
	for _, o := range []decipher.Options{
		{Hints: []string{encipher("zebra") + "=ZEBRA", encipher("Q") + "=q " + encipher("v") + "=v"}},
		{Cribs: []string{"quiet zebra", "vault"}},
	} {
		for _, form := range []string{text, groups(text, 100)} {
			if got := solve(t, form, o); got.Plaintext != plain {
				t.Errorf("%+v: %q", o, got.Plaintext)
			}
		}
	}
	if got := solve(t, "5-16-3 7", decipher.Options{Hints: []string{"5-16=sh", "07=a"}}); got.Plaintext != "she a" {
		t.Errorf("with numbers: %q", got.Plaintext)
	}
	for symbol, letter := range solve(t, "this is plain", decipher.Options{NoSelf: true}).Key {
		if strings.EqualFold(symbol, letter) {
			t.Errorf("%s stands for itself", symbol)
		}
	}
}

func TestAlternativesAndCells(t *testing.T) {
	text := encipher("She found a small brown cat under the stairs, and it had found a jar.")
	got := solve(t, text, decipher.Options{Top: 5, Align: true})
	last, total := got.Answer, got.Probability
	for _, a := range got.Alternatives {
		if total += a.Probability; a.Score > last.Score || a.Plaintext == last.Plaintext {
			t.Errorf("%+v follows %+v", a, last)
		}
		last = a
	}
	if len(got.Alternatives) != 4 || total > 1.001 {
		t.Errorf("%d alternatives, with probability %f", len(got.Alternatives), total)
	}
	var in, out string
	for _, cell := range got.Cells {
		if in, out = in+cell.Text, out+cell.Plain; cell.Symbol != "" && !strings.EqualFold(got.Key[cell.Symbol], cell.Plain) {
			t.Errorf("%+v is not by the key", cell)
		}
	}
	if in != text || out != got.Plaintext {
		t.Errorf("the cells give %q and %q", in, out)
	}
}

func TestOtherCiphersAreNotPresentedAsSolved(t *testing.T) {
	random, vigenere, shuffled, noise := rand.New(rand.NewPCG(1, 1)), []byte(note), []byte(strings.ReplaceAll(note, " ", "")), make([]byte, 150)
	for i, c := range vigenere {
		if c != ' ' {
			vigenere[i] = 'a' + (c-'a'+"lemon"[i%5]-'a')%26
		}
	}
	random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for i := range noise {
		noise[i] = 'a' + byte(random.IntN(26))
	}
	for _, text := range []string{string(vigenere), groups(string(shuffled), 5), groups(string(noise), 5)} {
		if got := solve(t, text, decipher.Options{Language: "en"}); got.Verdict != decipher.Unreadable {
			t.Errorf("%.30s is %s: %s", text, got.Verdict, got.Plaintext)
		}
	}
}

func TestAProofOfNoiseGivesUp(t *testing.T) {
	random, noise := rand.New(rand.NewPCG(1, 1)), make([]byte, 200)
	for i := range noise {
		noise[i] = 'a' + byte(random.IntN(26))
	}
	got := solve(t, string(noise), decipher.Options{Language: "en", Exact: true})
	if got.Verdict != decipher.Unreadable || !got.TimedOut || got.Optimal || !(got.Gap > 0) {
		t.Errorf("%+v, %+v", got, got.Proof)
	}
}

func TestHomophonic(t *testing.T) {
	plain := strings.ReplaceAll(note+" so we spent the whole of the next day building a stronger fence while the children stood by the road and told"+
		" everyone who passed what had happened and how angry their mother had been when she first looked out of the kitchen window", " ", "")
	random := rand.New(rand.NewPCG(1, 1))
	var numbers []string
	for _, c := range plain {
		numbers = append(numbers, fmt.Sprint(int(c)*7+random.IntN(1+strings.Count(plain, string(c))/9)))
	}
	got := solve(t, strings.Join(numbers, " "), decipher.Options{Homophonic: true})
	if len(got.Key) < 40 || strings.ReplaceAll(got.Plaintext, " ", "") != plain || got.Verdict != decipher.Solved {
		t.Errorf("%d symbols: %q, %s", len(got.Key), got.Plaintext, got.Verdict)
	}
}

func TestTooManySymbolsAreNotAHomophonicSolution(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var numbers []string
	for range 60 {
		numbers = append(numbers, fmt.Sprint(random.IntN(70)))
	}
	if got := solve(t, strings.Join(numbers, " "), decipher.Options{Homophonic: true, Language: "en"}); got.Verdict != decipher.Unreadable {
		t.Errorf("%q is %s", got.Plaintext, got.Verdict)
	}
}

func TestALongTextWithOneLateLetter(t *testing.T) {
	plain := strings.Repeat(note+" ", 400) + "and we have not seen the lazy man since"
	for _, text := range []string{encipher(plain), groups(encipher(plain), 5)} {
		if got := solve(t, text, decipher.Options{}); got.Plaintext != plain {
			t.Errorf("%d characters, want %d, ending %q", len(got.Plaintext), len(plain), got.Plaintext[len(got.Plaintext)-60:])
		}
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	results := make([]*decipher.Result, 4)
	var calls sync.WaitGroup
	for i := range results {
		calls.Go(func() {
			results[i], _ = decipher.Solve(t.Context(), []byte(encipher("not enough here")), languages.Load, decipher.Options{Top: 20})
		})
	}
	calls.Wait()
	for _, r := range results {
		if r == nil || !reflect.DeepEqual(r, results[0]) {
			t.Fatalf("%+v and %+v", r, results[0])
		}
	}
}

func TestNoTimeStillGivesAKey(t *testing.T) {
	ctx, cancel := context.WithDeadline(t.Context(), time.Now().Add(-time.Second))
	defer cancel()
	for _, o := range []decipher.Options{{}, {Homophonic: true}, {Exact: true}} {
		got, err := decipher.Solve(ctx, []byte(groups(encipher(note), 5)), languages.Load, o)
		if err != nil || !got.TimedOut || got.Optimal || len(got.Key) < 19 || o.Exact && !(got.Gap > 0) {
			t.Errorf("%+v: %+v, %v", o, got, err)
		}
	}
}

func TestExactScoresAreTheLetterModels(t *testing.T) {
	model := english(t)
	for order := 1; order <= 4; order++ {
		for _, text := range []string{encipher("Well, it's a long way home."), encipher("alongwayhomeforallofus")} {
			got := solve(t, text, decipher.Options{Exact: true, Order: order, Hints: []string{encipher("w") + "=w"}})
			letters, spaced := model.Alphabet.Encode(got.Plaintext), strings.Contains(text, " ")
			if !spaced {
				letters = model.Alphabet.WithoutSpaces(letters)
			}
			want := -model.Letters(spaced).Bits(letters, order)
			if !got.Optimal || got.Gap != 0 || got.Key[encipher("W")] != "w" || !(math.Abs(got.Score-want) < 0.01) {
				t.Errorf("order %d: %+v, %+v, want a score of %f", order, got, got.Proof, want)
			}
		}
	}
	if solve(t, encipher(note), decipher.Options{}).Optimal {
		t.Error("the default search claims a proof")
	}
}

type rescorer func(text string) (float64, error)

func (r rescorer) Bits(_ context.Context, texts []string) (bits []float64, err error) {
	for _, text := range texts {
		b, failure := r(text)
		bits, err = append(bits, b), errors.Join(err, failure)
	}
	return bits, err
}

func TestTheRescorerHasTheLastWord(t *testing.T) {
	text := encipher("THE OLD MAN FROM LONDON SAID THAT HE HAD LOST HIS PEN.")
	got := solve(t, text, decipher.Options{Rescorer: rescorer(func(text string) (float64, error) {
		return map[bool]float64{false: 100, true: 0}[text == "The old man from London said that he had lost his yen."], nil
	})})
	if !strings.HasSuffix(got.Plaintext, " YEN.") {
		t.Errorf("got %q", got.Plaintext)
	}
	broken := rescorer(func(string) (float64, error) { return 0, errors.New("broken") })
	if _, err := decipher.Solve(t.Context(), []byte(text), languages.Load, decipher.Options{Rescorer: broken}); err == nil {
		t.Error("the rescorer's error was lost")
	}
}

// A key made from a rare word is as probable as the dictionary says, and not just as its alphabetical end shows.
func TestARareKeywordCountsInFull(t *testing.T) {
	score := func(keyword string) float64 {
		made, err := puzzle.Make(note, english(t), puzzle.Recipe{Alphabet: "k1", Keyword: keyword}, rand.New(rand.NewPCG(1, 0)))
		if err != nil {
			t.Fatal(err)
		}
		return solve(t, made.Ciphertext, decipher.Options{}).Score
	}
	if common, rare := score("dangerous"), score("drumstick"); rare < common-8 {
		t.Errorf("the score is %f with a common keyword, and %f with a rare one", common, rare)
	}
}

func TestACompoundThatTheLexiconLacksIsNotMissed(t *testing.T) {
	const plain = "they built a skatepark for us"
	right := solve(t, encipher(plain), decipher.Options{Hints: []string{encipher(plain) + "=" + plain}})
	if got := solve(t, encipher(plain), decipher.Options{}); got.Score < right.Score || !strings.HasPrefix(got.Plaintext, "they built a skate") {
		t.Errorf("%q scores %v, and the right answer %v", got.Plaintext, got.Score, right.Score)
	}
}
