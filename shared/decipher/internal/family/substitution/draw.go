package substitution

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"lmcipher/shared/decipher/internal/keyprior"
	"lmcipher/shared/ngram"
)

// DrawKey returns a key of the given kind in which no letter stands for itself. If
// keyword is empty and the kind needs one, a word of the language is drawn.
func DrawKey(model *ngram.Model, kind keyprior.Kind, keyword string, random *rand.Rand) (keyprior.Key, error) {
	const tries = 2000 // enough to meet every shift of a keyword many times
	a := model.Alphabet
	if keyword != "" && !kind.HasKeyword() {
		return keyprior.Key{}, errors.New("a keyword needs the alphabet k1, k2 or k3")
	}
	for range tries {
		key, shift := keyprior.Key{Kind: keyprior.Random}, 1+random.IntN(a.Len()-1)
		switch {
		case kind == "" || kind == keyprior.Random:
			for _, letter := range random.Perm(a.Len()) {
				key.Plain = append(key.Plain, uint8(letter))
			}
		case kind == keyprior.Caesar:
			key = keyprior.NewAffine(a.Len(), 1, shift)
		case kind.HasKeyword():
			word := a.WithoutSpaces(a.Encode(keyword))
			if keyword == "" {
				word = DrawKeyword(model, random)
			}
			if len(word) == 0 {
				return key, errors.New("a keyword with letters in it is needed")
			}
			key = keyprior.NewKeyword(a.Len(), kind, word, shift)
			key.Keyword = a.Decode(word)
		default:
			return key, fmt.Errorf("the alphabet must be random, caesar, k1, k2 or k3, not %q", kind)
		}
		if !key.HasSelf() {
			return key, nil
		}
	}
	return keyprior.Key{}, fmt.Errorf("with the keyword %q some letter stands for itself at every shift", keyword)
}

// DrawKeyword picks a common word that is no name.
func DrawKeyword(model *ngram.Model, random *rand.Rand) []uint8 {
	const shortest, longest, common = 6, 10, 5000 // letters, letters, and its rank in the lexicon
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
