package ngram

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func sectionsOf(m *Model) *packedModel {
	p, c := new(packedModel), cursor(m.File()[len(magic)+1:len(m.File())-crc32.Size])
	for _, section := range p.sections() {
		*section = c.take(c.number())
	}
	return p
}

// Files of every released format must keep opening, with the same probabilities.
func TestStoredFiles(t *testing.T) {
	for name, want := range map[string]string{
		"v1": "story 18.22 4.93 46.75 [island keeper] 0",
		"v2": "story 14.67 4.34 43.62 [island keeper] -8",
	} {
		file, err := os.ReadFile("testdata/" + name + ".ngram")
		if err != nil {
			t.Fatal(err)
		}
		m, err := Load(file)
		if err != nil {
			t.Fatal(err)
		}
		text, words := m.Alphabet.Encode("the dog came"), m.Words()
		var listed []string
		for i := range words.OfLength(6).Words {
			listed = append(listed, m.Alphabet.Decode(words.OfLength(6).Spelling(i)))
		}
		got := fmt.Sprintf("%s %.2f %.2f %.2f %s %d", m.Name, m.Letters(true).Bits(text, 4), m.Letters(false).Bits(text[:3], 4),
			m.WordBits("the dog came home"), listed, words.Coherence(wordsOf(m, "the dog came"), 0))
		if got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

// What a model says must not depend on which of its parts were unpacked first, or by whom.
func TestUnpackingInAnyOrder(t *testing.T) {
	file := train(t, randomText(3000), Options{Order: 5, Prune: 0.02}).File()
	texts := strings.Fields(randomText(100))
	score := func(m *Model, text string) [2]float64 {
		return [2]float64{m.Letters(false).Bits(m.Alphabet.Encode(text), 5), m.WordBits(text)}
	}
	inTurn, _ := Load(file)
	atOnce, _ := Load(file)
	got := make([][2]float64, len(texts))
	var all sync.WaitGroup
	for i, text := range slices.Backward(texts) {
		all.Go(func() { got[i] = score(atOnce, text) })
	}
	all.Wait()
	for i, text := range texts {
		if want := score(inTurn, text); got[i] != want {
			t.Errorf("%s costs %v, want %v", text, got[i], want)
		}
	}
}

// randomText returns n words, the same ones each time.
func randomText(n int) string {
	r := rand.New(rand.NewPCG(1, 1))
	var text []byte
	for range n {
		for range 1 + r.IntN(8) {
			text = append(text, "etaoinz"[r.IntN(7)])
		}
		text = append(text, ' ')
	}
	return string(text)
}

func TestTheLexiconHasEveryWordOnce(t *testing.T) {
	text := randomText(3000)
	m := train(t, text, Options{Order: 1})
	var listed []string
	for n := range MaxWordLength {
		list := m.Words().OfLength(n)
		for i, w := range list.Words {
			if listed = append(listed, m.Alphabet.Decode(list.Spelling(i))); w < firstWord || m.Words().Find(list.Spelling(i)) != w {
				t.Fatalf("%s is listed as word %d, and found as %d", listed[len(listed)-1], w, m.Words().Find(list.Spelling(i)))
			}
		}
	}
	slices.Sort(listed)
	if want := slices.Compact(slices.Sorted(strings.FieldsSeq(text))); !slices.Equal(listed, want) {
		t.Errorf("%d words are listed, want %d", len(listed), len(want))
	}
}

func TestDamagedFiles(t *testing.T) {
	file := train(t, story, Options{Order: 3}).File()
	for i := 0; i < len(file); i += 1 + i/50 {
		flipped := slices.Clone(file)
		flipped[i] ^= 1
		for _, bad := range [][]byte{file[:i], flipped} {
			if _, err := Load(bad); err == nil {
				t.Fatalf("a file cut or changed at %d was accepted", i)
			}
		}
	}
	newer := slices.Clone(file)
	newer[len(magic)]++
	if _, err := Load(newer); err == nil || !strings.Contains(err.Error(), "format 3") {
		t.Errorf("a newer file gives %v", err)
	}
}

// FuzzLoad replaces one section and mends the checksum. Whatever loads must be usable.
func FuzzLoad(f *testing.F) {
	original := *sectionsOf(trainWithVectors(f, strings.Repeat(story, 3)))
	for i, section := range original.sections() {
		if len(*section) < 5000 {
			f.Add(uint8(i), []byte{})
			f.Add(uint8(i), *section)
			f.Add(uint8(i), binary.AppendUvarint(nil, math.MaxUint64))
			f.Add(uint8(i), bytes.Repeat([]byte{0x7f}, len(*section)))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		p := original
		*p.sections()[int(which)%len(p.sections())] = content
		m, err := Load(p.file())
		if err != nil {
			return
		}
		random := rand.New(rand.NewPCG(1, 1))
		m.SampleWords(random, 20)
		m.Words().Coherence(wordsOf(m, story), 0)
		for _, spaces := range []bool{true, false} {
			letters := m.Letters(spaces)
			if bits := letters.Bits(letters.Sample(random, letters.Order(), 20), letters.Order()) + m.WordBits(story); math.IsNaN(bits) || math.IsInf(bits, 0) {
				t.Fatalf("%f bits", bits)
			}
		}
	})
}

func TestSkippingNumbersIsReadingThem(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var read cursor
		numbers := rapid.SliceOf(rapid.Uint32()).Draw(r, "numbers")
		for _, n := range numbers {
			read = binary.AppendUvarint(read, uint64(n))
		}
		skipped, n := read, rapid.IntRange(0, len(numbers)+10).Draw(r, "n")
		for range n {
			read.number()
		}
		if skipped.takeNumbers(n); len(skipped) != len(read) {
			r.Fatalf("%d bytes are left, want %d", len(skipped), len(read))
		}
	})
}
