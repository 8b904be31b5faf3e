package languages

import (
	"testing"

	"lmcipher/shared/models/en"
	"lmcipher/shared/ngram"
)

// BenchmarkUnpack times what a new process does before it can solve. Each part includes the load.
func BenchmarkUnpack(b *testing.B) {
	for _, part := range []struct {
		name   string
		unpack func(*ngram.Model)
	}{
		{"load", func(*ngram.Model) {}},
		{"letters", func(m *ngram.Model) { m.Letters(false) }},
		{"words", func(m *ngram.Model) { m.Words() }},
		{"lists", func(m *ngram.Model) { m.Words().OfLength(1) }},
		{"sentence", func(m *ngram.Model) { m.WordBits("It is a part of the work that I have to do, and he was in on it.") }},
	} {
		b.Run(part.name, func(b *testing.B) {
			for b.Loop() {
				model, err := ngram.LoadTrusted(en.File)
				if err != nil {
					b.Fatal(err)
				}
				part.unpack(model)
			}
		})
	}
}
