package ngram

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// trainWithVectors gives vectors to a text that is too short to get them from Train.
func trainWithVectors(t testing.TB, text string) *Model {
	m := train(t, text, Options{Name: "story", Order: 4, Prune: 0.3})
	c, _ := readCorpus(t.Context(), m.Alphabet, []Text{{Text: text}})
	numbers, common := trainLexicon(new(packedLexicon), c)
	p := sectionsOf(m)
	p.words.vectors = learnVectors(t.Context(), c, numbers, common)
	m, err := Load(p.file())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func wordsOf(m *Model, text string) (words []Word) {
	for word := range strings.FieldsSeq(text) {
		words = append(words, m.Words().Find(m.Alphabet.Encode(word)))
	}
	return words
}

// The text has runs of words on one of four topics, with too many common words between them for a trigram to help.
func TestVectorsLearnWhichWordsGoTogether(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var text []byte
	for range 1500 {
		topic := byte('w' + r.IntN(4))
		for range 12 {
			text = append(text, topic, byte('a'+r.IntN(26)), ' ')
			for range 3 {
				text = append(text, byte('a'+r.IntN(8)), byte('a'+r.IntN(8)), ' ')
			}
		}
	}
	m := trainWithVectors(t, string(text))
	coherence := func(text string) Cost { return m.Words().Coherence(wordsOf(m, text), 0) }
	const start = "wa aa ab ac wb ba bb bc wc ca cb cc "
	for letter := 'd'; letter <= 'z'; letter++ {
		if same, other := coherence(start+"w"+string(letter)), coherence(start+"x"+string(letter)); same < other+Bit {
			t.Errorf("w%c gains %d, and x%[1]c %d", letter, same, other)
		}
	}
	apart := append(append(wordsOf(m, start), None), wordsOf(m, "xa aa ab")...)
	if got, want := m.Words().Coherence(apart, 0), coherence(start)+coherence("xa aa ab"); got < want || got > want+1 {
		t.Errorf("two texts with a gap between them gain %d, and %d by themselves", got, want)
	}
}

func TestAModelWithoutVectorsKeepsItsCosts(t *testing.T) {
	m := train(t, story, Options{Order: 1})
	if got := m.Words().Coherence(wordsOf(m, "the ferry came back"), 100); got != 0 {
		t.Errorf("the coherence is %d", got)
	}
}

func TestTrainingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, []Text{{Text: story}}, Options{Order: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRoughExp(t *testing.T) {
	for x := -30.0; x < 30; x += 0.01 {
		if ratio := float64(roughExp(float32(x))) / math.Exp(x); !(math.Abs(ratio-1) < 0.035) {
			t.Fatalf("at %f it is %f times the exponential", x, ratio)
		}
	}
}
