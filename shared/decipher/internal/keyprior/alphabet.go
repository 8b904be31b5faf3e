package keyprior

import (
	"slices"

	"lmcipher/shared/ngram"
)

// A keyAlphabet is an alphabet that a key may have been written over: the language's
// own, or a to z, as when Spanish is enciphered without its Ñ. Inside this
// package, letters are numbered by their places in a key alphabet.
type keyAlphabet struct {
	n       int
	letters *ngram.Alphabet
	// in and out lead from the language's numbers to the key alphabet's, and back.
	in, out []uint8
	places  []uint8 // of the puzzle's symbols

	rarity    []float64 // the odds that a keyword lacks each letter
	tailScale []float64 // by a tail's length, what turns its weight into a probability
	summed    uint64    // the set that sums is of
	sums      [][ngram.MaxLetters + 1]float64
}

// keyAlphabets returns those in which every symbol has a place.
func keyAlphabets(model *ngram.Model, places []uint8) (all []*keyAlphabet) {
	language := model.Alphabet
	alphabets := []*ngram.Alphabet{language}
	if latin, _ := ngram.NewAlphabet(ngram.Latin); language.String() != ngram.Latin {
		alphabets = append(alphabets, latin)
	}
	for _, a := range alphabets {
		r := &keyAlphabet{n: a.Len(), letters: a, in: translation(language, a), out: translation(a, language)}
		if r.places = translate(nil, places, r.in); r.places != nil && !slices.Contains(r.out[:r.n], Unseen) {
			r.weighTails(model.Words().Spelling.Costs(0))
			all = append(all, r)
		}
	}
	return all
}

// translation numbers the letters of one alphabet, and its Space, as another does.
func translation(from, to *ngram.Alphabet) []uint8 {
	table := make([]uint8, from.Len()+1)
	for letter := range table {
		table[letter] = uint8(to.Index(from.Rune(uint8(letter)))) // -1 is Unseen
	}
	return table
}

// translate appends to dst, or returns nil if a letter has no translation.
func translate(dst, letters, table []uint8) []uint8 {
	for _, letter := range letters {
		if table[letter] == Unseen {
			return nil
		}
		dst = append(dst, table[letter])
	}
	return dst
}

// project returns the language's letter for each of the puzzle's symbols.
func (r *keyAlphabet) project(k Key) []uint8 {
	key := make([]uint8, len(r.places))
	for symbol, place := range r.places {
		key[symbol] = r.out[k.Plain[place]]
	}
	return key
}

// export renumbers k for a language of n letters.
func (r *keyAlphabet) export(k Key, n int) Key {
	plain := slices.Repeat([]uint8{Unseen}, n)
	for cipher, letter := range k.Plain {
		if letter != Unseen {
			plain[r.out[cipher]] = r.out[letter]
		}
	}
	k.Plain = plain
	return k
}
