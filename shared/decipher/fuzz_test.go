package decipher_test

import (
	"context"
	"testing"

	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

// FuzzSolve checks that any text, hint and crib give an error or an answer.
// The search runs to its end; a small model and short texts keep it quick.
func FuzzSolve(f *testing.F) {
	model, err := ngram.Train(f.Context(), []ngram.Text{{Text: note + ". It's l'homme, 3 times."}}, ngram.Options{Order: 3})
	if err != nil {
		f.Fatal(err)
	}
	library := func(context.Context, string) (*ngram.Model, error) { return model, err }
	for i, text := range []string{"Ab'c, d-\nef ß.", "1-2-3 4-5/6", "aB{c3d_É}", "👍🏽👍 ❤️!", "1122 3311 22", ".- -... / .-", "'", "VGhlIGdhcmRlbiBnYXRl", "Mbrtelfteadnae yohre thgregt", "abcde fghij klmno pqrst u", "the garden gate: xq zj\n— my brother", encipher(note) + "\n" + shift(second, 3) + " [the gate]"} {
		f.Add([]byte(text), "", "", uint8(i))
		f.Add([]byte(text), text[:1]+"=e", "he", uint8(3*i))
	}
	f.Fuzz(func(t *testing.T, text []byte, hint, crib string, flags uint8) {
		o := decipher.Options{Language: "small", Align: true, NoSelf: flags&1 != 0, Homophonic: flags&6 == 2, Exact: flags&6 == 4}
		if flags&15 == 14 {
			o.Homophonic, o.Exact, o.Cipher = false, false, puzzle.Ciphers()[(int(flags>>4)+len(text))%len(puzzle.Ciphers())]
		}
		if flags&14 == 8 {
			o.Alphabet = []string{"k1", "k2", "k3", "k3"}[flags>>6]
		}
		if hint != "" {
			o.Hints = []string{hint}
		}
		if crib != "" {
			o.Cribs = []string{crib}
		}
		if o.Exact {
			o.Order = 1 + int(flags>>7)
		}
		if len(text) > 300 || o.Exact && len(text) > 16 {
			t.Skip("too slow")
		}
		result, err := decipher.Solve(t.Context(), text, library, o)
		if err != nil {
			return
		}
		if result.TimedOut || result.Verdict != decipher.Solved && len(result.Notes) == 0 {
			t.Fatalf("the search did not end, or its verdict has no reason: %+v", result)
		}
		var cut, plain string
		for _, cell := range result.Cells {
			cut, plain = cut+cell.Text, plain+cell.Plain
		}
		if clean, _ := puzzle.Clean(text); len(result.Key) == 0 && result.Settings == nil && result.Layers == nil || result.Plaintext == "" || cut != clean || plain != result.Plaintext {
			t.Fatalf("no error, and no answer to the whole input: %+v", result)
		}
	})
}
