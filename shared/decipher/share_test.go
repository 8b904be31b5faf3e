package decipher_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/internal/share/sharetest"
	"lmcipher/shared/models/languages"
)

func TestHelpersChangeNoAnswer(t *testing.T) {
	const letter = note + " so we spent the whole day building a stronger fence while our neighbours watched from their windows" +
		" and offered advice that nobody had asked for until the rain began to fall and drove all of us back into the house"
	for _, c := range []struct {
		puzzle.Recipe
		decipher.Options
		text string
	}{
		{puzzle.Recipe{}, decipher.Options{Top: 5, Language: "en"}, "the sheep ate all"},
		{puzzle.Recipe{Cipher: "vigenere"}, decipher.Options{Top: 3}, letter},
		{puzzle.Recipe{Cipher: "columnar", Groups: true}, decipher.Options{Cipher: "columnar", Top: 3}, letter},
		{puzzle.Recipe{Cipher: "hill", Groups: true}, decipher.Options{Cipher: "hill"}, letter},
		{puzzle.Recipe{Cipher: "playfair", Keyword: "qzvkxwbgmfpuyhdcl", Groups: true}, decipher.Options{Cipher: "playfair", Language: "en"}, letter},
		{puzzle.Recipe{Cipher: "homophonic"}, decipher.Options{Homophonic: true, Language: "en"}, strings.ToUpper(letter)},
	} {
		made, err := puzzle.Make(c.text, english(t), c.Recipe, rand.New(rand.NewPCG(1, 1)))
		if err != nil {
			t.Fatal(err)
		}
		want, team := solve(t, made.Ciphertext, c.Options), sharetest.New(t)
		// The first helper takes no step, and must still get to the end. Neither of the others sees all that the leader does.
		for _, n := range []int{1 << 30, 2, 1} {
			c.Share = team.Helper(n)
			_, _ = decipher.Solve(t.Context(), []byte(made.Ciphertext), languages.Load, c.Options) // its answer does not count
		}
		c.Share = team.Leader
		if got := solve(t, made.Ciphertext, c.Options); !reflect.DeepEqual(got, want) || team.Received == 0 {
			t.Errorf("%s: having received %d steps and done %d, the leader found\n%+v\nand alone\n%+v", made.Cipher, team.Received, team.Own, got, want)
		}
	}
}
