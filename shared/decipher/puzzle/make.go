package puzzle

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/keyed"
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
	key, err := drawKey(model, recipe, random)
	if err != nil {
		return nil, err
	}
	p := &Puzzle{Key: map[string]string{}, Alphabet: string(key.Family), Keyword: key.Keyword, Shift: key.Shift, Rule: key.Rule()}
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
		if letters = a.Append(letters[:0], r); len(letters) == 0 && isLetter(r) {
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

// drawKey tries keys until one has no letter standing for itself.
func drawKey(model *ngram.Model, recipe Recipe, random *rand.Rand) (keyed.Key, error) {
	const tries = 2000
	a, family := model.Alphabet, keyed.Family(recipe.Alphabet)
	if recipe.Keyword != "" && !family.HasKeyword() {
		return keyed.Key{}, errors.New("a keyword needs the alphabet k1, k2 or k3")
	}
	for range tries {
		key, shift := keyed.Key{Family: keyed.Random}, 1+random.IntN(a.Len()-1)
		switch {
		case family == "" || family == keyed.Random:
			for _, letter := range random.Perm(a.Len()) {
				key.Plain = append(key.Plain, uint8(letter))
			}
		case family == keyed.Caesar:
			key = keyed.NewAffine(a.Len(), 1, shift)
		case family.HasKeyword():
			word := a.WithoutSpaces(a.Encode(recipe.Keyword))
			if recipe.Keyword == "" {
				word = drawKeyword(model, random)
			}
			if len(word) == 0 {
				return key, errors.New("a keyword with letters in it is needed")
			}
			key = keyed.NewKeyword(a.Len(), family, word, shift)
			key.Keyword = a.Decode(word)
		default:
			return key, fmt.Errorf("the alphabet must be random, caesar, k1, k2 or k3, not %q", recipe.Alphabet)
		}
		if !key.HasSelf() {
			return key, nil
		}
	}
	return keyed.Key{}, fmt.Errorf("with the keyword %q some letter stands for itself at every shift", recipe.Keyword)
}

// drawKeyword picks a common word that is no name.
func drawKeyword(model *ngram.Model, random *rand.Rand) []uint8 {
	const shortest, longest, common = 6, 10, 5000
	words := model.Words()
	var found [][]uint8
	for n := shortest; n <= longest; n++ {
		list := words.OfLength(n)
		for i, w := range list.Words {
			if spelling := list.Spelling(i); w < common && words.Shape(w) == ngram.Lower && spelling[n-1] != model.Alphabet.Space() {
				found = append(found, spelling)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return found[random.IntN(len(found))]
}
