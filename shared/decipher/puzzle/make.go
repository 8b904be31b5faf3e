package puzzle

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/catalog"
	"lmcipher/shared/decipher/internal/family/substitution"
	"lmcipher/shared/decipher/internal/keyprior"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// A Recipe says what kind of puzzle to make.
type Recipe struct {
	// Cipher is one of [Ciphers]. If it is empty, the puzzle is a simple substitution.
	Cipher string
	// Alphabet is that of a substitution: random (the default), caesar, k1, k2 or k3.
	Alphabet string
	// Keyword is for k1, k2, k3 and the ciphers that have one. A comma parts the key from the word of
	// the square or alphabet, for those that have both. A word of the language is drawn for each that is missing.
	Keyword string
	// Groups drops spaces and punctuation, and writes the letters in fives.
	Groups bool
}

// A Puzzle is a cryptogram with its answer.
type Puzzle struct {
	Ciphertext string `json:"ciphertext"`
	// Plaintext is the text as the alphabet spells it, so without accents.
	Plaintext string `json:"plaintext"`
	Cipher    string `json:"cipher"`
	// Key has the letter that each symbol of a substitution stands for. Other ciphers have Settings instead.
	Key      map[string]string `json:"key"`
	Settings *Settings         `json:"settings,omitempty"`
	Alphabet string            `json:"alphabet,omitempty"`
	Keyword  string            `json:"keyword,omitempty"`
	Shift    int               `json:"shift,omitempty"`
	// Rule says in words how the key was made, unless it is random.
	Rule string `json:"rule,omitempty"`
}

var errNoLetters = errors.New("the text has no letters to encipher")

const groupSize = 5 // letters

// Make enciphers a clean text. In a substitution no letter stands for itself, as in competitions.
func Make(text string, model *ngram.Model, recipe Recipe, random *rand.Rand) (*Puzzle, error) {
	recipe.Cipher = catalog.Fold(recipe.Cipher)
	if err := catalog.Check(recipe.Cipher); err != nil {
		return nil, err
	}
	if recipe.Cipher != "" && recipe.Cipher != catalog.Substitution {
		return makeOther(text, model, recipe, random)
	}
	a := model.Alphabet
	key, err := substitution.DrawKey(model, keyprior.Kind(recipe.Alphabet), recipe.Keyword, random)
	if err != nil {
		return nil, err
	}
	p := &Puzzle{Cipher: catalog.Substitution, Key: map[string]string{}, Alphabet: string(key.Kind), Keyword: key.Keyword, Shift: key.Shift, Rule: key.Rule()}
	encipher := make([]rune, a.Len())
	for c, plain := range key.Plain {
		encipher[plain] = a.Rune(uint8(c))
		p.Key[string(ngram.Capital(encipher[plain]))] = string(a.Rune(plain))
	}

	var plain, cipher strings.Builder
	var letters []uint8
	count, enciphered := 0, false
	write := func(r rune) {
		if recipe.Groups && count > 0 && count%groupSize == 0 {
			cipher.WriteByte(' ')
		}
		cipher.WriteRune(r)
		count++
	}
	for _, r := range text {
		if letters = a.Append(letters[:0], r); len(letters) == 0 && read.IsLetterRune(r) {
			return nil, fmt.Errorf("%q is not in this language's alphabet, and would be left readable", r)
		} else if len(letters) == 0 {
			plain.WriteRune(r)
			if !recipe.Groups || unicode.IsDigit(r) {
				write(r)
			}
		}
		for _, letter := range letters {
			in, out := a.Rune(letter), encipher[letter]
			if unicode.IsUpper(r) {
				in = ngram.Capital(in)
			}
			if unicode.IsUpper(r) || recipe.Groups {
				out = ngram.Capital(out)
			}
			plain.WriteRune(in)
			write(out)
			enciphered = true
		}
	}
	if !enciphered {
		return nil, errNoLetters
	}
	p.Plaintext, p.Ciphertext = plain.String(), cipher.String()
	return p, nil
}
