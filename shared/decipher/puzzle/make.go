package puzzle

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/substitution"
	"lmcipher/shared/decipher/internal/keyprior"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// A Recipe says what kind of puzzle to make.
type Recipe struct {
	// Alphabet is random (the default), caesar, k1, k2 or k3.
	Alphabet string
	// Keyword is for k1, k2 and k3. If it is empty, a word of the language is drawn.
	Keyword string
	// Groups drops spaces and punctuation, and writes the letters in fives.
	Groups bool
}

// A Puzzle is a cryptogram with its answer.
type Puzzle struct {
	Ciphertext string `json:"ciphertext"`
	// Plaintext is the text as the alphabet spells it, so without accents.
	Plaintext string `json:"plaintext"`
	// Key has the letter that each cipher letter stands for.
	Key      map[string]string `json:"key"`
	Alphabet string            `json:"alphabet"`
	Keyword  string            `json:"keyword,omitempty"`
	Shift    int               `json:"shift,omitempty"`
	// Rule says in words how the key was made, unless it is random.
	Rule string `json:"rule,omitempty"`
}

// Make enciphers a clean text. No letter stands for itself, as in competitions.
func Make(text string, model *ngram.Model, recipe Recipe, random *rand.Rand) (*Puzzle, error) {
	a := model.Alphabet
	key, err := substitution.DrawKey(model, keyprior.Kind(recipe.Alphabet), recipe.Keyword, random)
	if err != nil {
		return nil, err
	}
	p := &Puzzle{Key: map[string]string{}, Alphabet: string(key.Kind), Keyword: key.Keyword, Shift: key.Shift, Rule: key.Rule()}
	encipher := make([]rune, a.Len())
	for c, plain := range key.Plain {
		encipher[plain] = a.Rune(uint8(c))
		p.Key[string(ngram.Capital(encipher[plain]))] = string(a.Rune(plain))
	}

	var plain, cipher strings.Builder
	var letters []uint8
	count, enciphered := 0, false
	write := func(r rune) {
		if recipe.Groups && count > 0 && count%5 == 0 {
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
		return nil, errors.New("the text has no letters to encipher")
	}
	p.Plaintext, p.Ciphertext = plain.String(), cipher.String()
	return p, nil
}
