package read_test

import (
	"strings"
	"testing"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

// FuzzReadings checks that every reading accounts for the whole input, and takes or refuses any hint and crib.
func FuzzReadings(f *testing.F) {
	for _, text := range []string{
		"Ab'c, d-\nef ß.", "1-2-3 4-5/6", "aB{c3d_É@}", "👍🏽👍 ❤️!", "1122 3311 22", ".- -... / .- -. . - .. -- .",
		"abcde fghij klmno pqrst u", "1 2 0 3 4 0 5 6 7 0 1 2", "a#bc#def#gh#ij#k(l", "\xff\xfea\x00",
	} {
		f.Add([]byte(text), text[:2]+"=e", "h3", len(text)%2 == 0)
	}
	alphabet, _ := ngram.NewAlphabet("abcdefghijklmnñopqrstuvwxyz")
	f.Fuzz(func(t *testing.T, data []byte, hint, cribText string, homophonic bool) {
		text, _ := puzzle.Clean(data)
		for r := range read.Readings(text, alphabet, homophonic) {
			allowed, err := r.Allow(read.Rules{Hints: []string{hint}, Homophonic: homophonic})
			if crib, bad := read.NewCrib(alphabet, cribText); err == nil && bad == nil {
				crib.Placements(r, allowed, homophonic, 3)
			}
			var breaks []byte
			if !r.Spaced {
				breaks = []byte(strings.Repeat(" ", len(r.Text)))
			}
			var whole strings.Builder
			for cell := range r.Cells(make([]uint8, len(r.Symbols)), breaks) {
				whole.WriteString(cell.Text)
			}
			if whole.String() != text {
				t.Fatalf("read as %s, the cells hold %q", r.Name, whole.String())
			}
		}
	})
}
