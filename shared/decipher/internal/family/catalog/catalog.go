// Package catalog lists the families that work on letters, for solving and for making puzzles.
// A new family is one package, and one line here.
package catalog

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/decipher/internal/family/hill"
	"lmcipher/shared/decipher/internal/family/periodic"
	"lmcipher/shared/decipher/internal/family/square"
	"lmcipher/shared/decipher/internal/family/transposition"
	"lmcipher/shared/decipher/internal/layer"
	"lmcipher/shared/ngram"
)

// An Entry is a family, with its name in a sentence and the cost of assuming it.
type Entry struct {
	breaker.Family
	Title string
	Cost  ngram.Cost
}

// Families are in the order in which they are tried. Those that statistics rule out most often come first.
var Families = []Entry{
	{square.Nihilist{}, "Nihilist", 2 * ngram.Bit},
	{square.Polybius{}, "Polybius", 2 * ngram.Bit},
	{transposition.Family{}, "a transposition", 3 * ngram.Bit},
	{periodic.Family{}, "a periodic cipher", 3 * ngram.Bit},
	{square.Playfair{}, "Playfair", 5 * ngram.Bit},
	{hill.Family{}, "Hill", 5 * ngram.Bit},
	{square.Bifid{}, "bifid", 6 * ngram.Bit},
}

// The names of the ciphers whose keys are tables of symbols, and of text that is only encoded.
// CharCode, which is a broken PDF's, is not among the Names, since no puzzle is made with it.
const (
	Substitution = "substitution"
	Homophonic   = "homophonic"
	CharCode     = "charcode"
	None         = "none"
)

// Find returns the cipher of a name, if a family has it.
func Find(name string) (breaker.Cipher, bool) {
	for _, f := range Families {
		if i := slices.IndexFunc(f.Ciphers(), func(c breaker.Cipher) bool { return c.Name == name }); i >= 0 {
			return f.Ciphers()[i], true
		}
	}
	return breaker.Cipher{}, false
}

// Has reports whether the family has a cipher.
func (e Entry) Has(name string) bool {
	return slices.ContainsFunc(e.Ciphers(), func(c breaker.Cipher) bool { return c.Name == name })
}

// Keys runs the family's search, as a step that another process may take unless its parts are such steps.
func (e Entry) Keys(t *breaker.Text, effort breaker.Effort) []breaker.Key {
	if annealer, ok := e.Family.(breaker.Annealer); ok && effort == breaker.Thorough && annealer.Anneals(t) {
		return e.Search(t, effort)
	}
	return breaker.KeysStep(t, func(t *breaker.Text) []breaker.Key { return e.Search(t, effort) }, e.Title, effort)
}

// Names lists every cipher, and then every layer.
func Names() []string {
	var others []string
	for _, f := range Families {
		for _, c := range f.Ciphers() {
			others = append(others, c.Name)
		}
	}
	slices.Sort(others)
	return slices.Concat([]string{Substitution, Homophonic}, others, layer.Names())
}

// Fold returns a name as the catalog spells it: in lower case, and without accents.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
}

// Check reports a name that is neither empty nor one of the Names.
func Check(name string) error {
	if name != "" && !slices.Contains(Names(), name) {
		return fmt.Errorf("there is no cipher %q; there are %s", name, strings.Join(Names(), ", "))
	}
	return nil
}
