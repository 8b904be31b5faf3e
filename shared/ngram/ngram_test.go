package ngram

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

const story = `The ferry left the island at six, and the keeper's dog didn't bark. At seven the ferry
came back. The keeper, who was in Oban, wrote 12 letters; the dog slept on the well-worn mat. `

func train(t testing.TB, text string, o Options) *Model {
	t.Helper()
	m, err := Train(t.Context(), []Text{{Text: text}}, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEncode(t *testing.T) {
	latin, _ := NewAlphabet(Latin)
	spanish, _ := NewAlphabet("abcdefghijklmnñopqrstuvwxyz")
	for _, c := range []struct {
		alphabet   *Alphabet
		text, want string
	}{
		{latin, "  Don’t -- 'stop' at 5, L'homme!", "dont stop at lhomme"},
		{latin, "Straße, Æsop's ﬁne ni\u00adño", "strasse aesops fine nino"},
		{spanish, "NIN\u0303O pingüino", "niño pinguino"},
		{latin, "123 ...", ""},
	} {
		if got := c.alphabet.Decode(c.alphabet.Encode(c.text)); got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
	for _, bad := range []string{"", "a", "aba", "ab1", "a b"} {
		if _, err := NewAlphabet(bad); err == nil {
			t.Errorf("the alphabet %q was accepted", bad)
		}
	}
}

// With no pruning, a model is its smoothing formula, applied here to counts made the slow way.
func TestLettersFollowTheCounts(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`[abc]{12,60}`).Draw(r, "text")
		order := rapid.IntRange(1, 4).Draw(r, "order")
		context := rapid.StringMatching(fmt.Sprintf(`[abc]{0,%d}`, order-1)).Draw(r, "context")
		m := train(t, text, Options{Letters: "abc", Order: order})
		want, ring := []float64{1. / 3, 1. / 3, 1. / 3}, text+text
		for n := 0; n <= len(context); n++ {
			var counts [3]float64
			var total, kinds float64
			for i := range text {
				if strings.HasPrefix(ring[i:], context[len(context)-n:]) {
					counts[ring[i+n]-'a']++
				}
			}
			for _, c := range counts {
				total, kinds = total+c, kinds+min(c, 1)
			}
			for i := 0; total > 0 && i < 3; i++ {
				want[i] = (counts[i] + lowerOrderWeight*kinds*want[i]) / (total + lowerOrderWeight*kinds)
			}
		}
		for i, got := range m.Letters(false).Next(m.Alphabet.Encode(context)) {
			if !(math.Abs(math.Log2(got/want[i])) < 0.25) { // each order rounds to an eighth of a bit
				r.Fatalf("P(%c | %s) = %f, want %f", 'a'+i, context, got, want[i])
			}
		}
	})
}

func TestBackOff(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		lower, backoff := rapid.SliceOfN(rapid.Byte(), 2, 40).Draw(r, "lower"), rapid.Int8().Draw(r, "backoff")
		row := make([]uint8, len(lower))
		backOff(row, lower, backoff)
		for i, c := range lower {
			if want := min(max(int(c)+int(backoff), 0), 255); int(row[i]) != want {
				r.Fatalf("%d and %d give %d", c, backoff, row[i])
			}
		}
	})
}

func TestBitsAreNormalised(t *testing.T) {
	m := train(t, "abba cab abc baa", Options{Letters: "abc", Order: 3, Prune: 0.01})
	var sum float64
	for i := range uint8(81) {
		sum += math.Exp2(-m.Letters(false).Bits([]uint8{i % 3, i / 3 % 3, i / 9 % 3, i / 27}, 3))
	}
	if !(math.Abs(sum-1) < 1e-9) {
		t.Errorf("the texts of four letters have probability %f in all", sum)
	}
	spaced, space := m.Letters(true), m.Alphabet.Space()
	want := -math.Log2(spaced.Next([]uint8{space})[2] * spaced.Next([]uint8{2})[space])
	if got := spaced.Bits([]uint8{2}, 2); !(math.Abs(got-want) < 1e-9) {
		t.Errorf("a one-letter text costs %f bits, want %f with its start and end", got, want)
	}
}

func TestSampleFollowsItsOrder(t *testing.T) {
	m := train(t, strings.Repeat("aab", 3000), Options{Letters: "ab", Order: 3})
	share := func(order int) float64 {
		text := m.Alphabet.Decode(m.Letters(false).Sample(rand.New(rand.NewPCG(1, 1)), order, 3000))
		return float64(strings.Count(text, "aab")) / 1000
	}
	if first, third := share(1), share(3); first > 0.6 || third < 0.97 {
		t.Errorf("the pattern makes up %.2f of a sample of order 1, and %.2f at order 3", first, third)
	}
}

func TestWords(t *testing.T) {
	m := train(t, strings.Repeat(story, 5)+"A zebra.", Options{Order: 3})
	words := m.Words()
	find := func(s string) Word { return words.Find(m.Alphabet.Encode(s)) }
	if find("ferry") < firstWord || find("ferr") != Unknown || !words.Rare(find("zebra")) || words.Shape(find("oban")) != Title || words.Shape(find("the")) != Lower {
		t.Error("the lexicon is not that of the text")
	}
	if list := words.OfLength(6); len(list.Words) != 2 || m.Alphabet.Decode(list.Spelling(1)) != "keeper" || list.Words[1] != find("keeper") {
		t.Errorf("the words of six letters are %+v", list)
	}
	for _, c := range []Context{words.After(NoContext, find("the")), words.After(words.After(NoContext, find("the")), find("ferry"))} {
		var sum float64
		for w := range words.common {
			sum += math.Exp2(-float64(words.Cost(c, w)) / Bit)
		}
		if sum < 0.8 || sum > 1.2 {
			t.Errorf("what follows a context has probability %f in all", sum)
		}
	}
	seen, shuffled, strange := m.WordBits("the ferry came back"), m.WordBits("back ferry the came"), m.WordBits("the fxqzy came back")
	if !(seen+10 < shuffled && seen+10 < strange && strange < 200) {
		t.Errorf("bits: %f as seen, %f shuffled, %f with an unknown word", seen, shuffled, strange)
	}
	if sample := m.SampleWords(rand.New(rand.NewPCG(1, 1)), 400); !strings.Contains(sample, "the ferry") || strings.Contains(sample, " 't") {
		t.Errorf("sampled %q", sample)
	}
}

func TestTraining(t *testing.T) {
	o := Options{Order: 7}
	if !bytes.Equal(train(t, story, o).File(), train(t, strings.ReplaceAll(story, "\n", "\r\n"), o).File()) {
		t.Error("the same text gave two files")
	}
	if got := train(t, "Ο σκύλος του φαροφύλακα", Options{Order: 2, Letters: "αβγδεζηθικλμνξοπρστυφχψω"}); got.Words().Find(got.Alphabet.Encode("ΣΚΥΛΟΣ")) == Unknown {
		t.Error("a Greek word was lost")
	}
	if got := train(t, "Да, дом", o).Alphabet.String(); got != "адмо" {
		t.Errorf("a Russian text's letters are %q", got)
	}
	train(t, "a", o)
	weighted, _ := Train(t.Context(), []Text{{"aaaa aaaa", 1}, {"bbbb bbbb", 9}}, Options{Order: 1})
	if p := weighted.Letters(false).Next(nil); p[1] < 5*p[0] {
		t.Errorf("weights gave %f and %f", p[0], p[1])
	}
	for _, bad := range []Options{{}, {Order: 8}, {Order: 1, Prune: -1}, {Order: 1, Name: "\x1b"}, {Order: 1, Letters: "äö"}} {
		if _, err := Train(t.Context(), []Text{{Text: "xyz"}}, bad); err == nil {
			t.Errorf("%+v was accepted", bad)
		}
	}
}
