package puzzle

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/decipher/internal/family/catalog"
	"lmcipher/shared/decipher/internal/family/substitution"
	"lmcipher/shared/decipher/internal/finding"
	"lmcipher/shared/decipher/internal/layer"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// Ciphers returns the names of the ciphers and codes that can be made and solved.
func Ciphers() []string { return catalog.Names() }

// Settings are the parts of the key of a cipher that is not a substitution. Each cipher has a few of them.
type Settings struct {
	// Keyword is the key of a periodic or Nihilist cipher, or a Hill cipher's matrix as letters.
	// AlphabetKeyword is the word that mixes a square or a Quagmire's alphabet.
	Keyword         string `json:"keyword,omitempty"`
	AlphabetKeyword string `json:"alphabetKeyword,omitempty"`
	// Period is the length of the key or of a block, or the number of columns or rails.
	// Offset is how many steps into its zigzag a rail fence starts.
	Period int `json:"period,omitempty"`
	Offset int `json:"offset,omitempty"`
	// Columns has, for each column of the plaintext, its turn in the ciphertext, from 1.
	Columns []int `json:"columns,omitempty"`
	// Square has the rows of a square, and Labels those of its rows and those of its columns.
	Square []string `json:"square,omitempty"`
	Labels []string `json:"labels,omitempty"`
	// Matrix has the rows of the matrix that enciphers a column of letters, with a as 0.
	Matrix [][]int `json:"matrix,omitempty"`
	// Alphabets has the cipher letters for a to z at each place of a periodic substitution's key.
	Alphabets []string `json:"alphabets,omitempty"`
}

// makeOther makes a puzzle of any kind but a simple substitution.
func makeOther(text string, model *ngram.Model, recipe Recipe, random *rand.Rand) (*Puzzle, error) {
	if recipe.Alphabet != "" && recipe.Alphabet != "random" {
		return nil, fmt.Errorf("the alphabet %s is for a substitution, not for %s", recipe.Alphabet, recipe.Cipher)
	}
	cipher, keyed := catalog.Find(recipe.Cipher)
	keywords, err := keywordsFor(recipe, cipher, model, random)
	if err != nil {
		return nil, err
	}
	p := &Puzzle{Cipher: recipe.Cipher, Plaintext: text, Key: map[string]string{}}
	if !keyed && recipe.Cipher != catalog.Homophonic {
		if p.Ciphertext, err = layer.Encode(recipe.Cipher, text); err == nil && p.Ciphertext == "" {
			return nil, errNoLetters
		}
		return p, err
	}
	if p.Plaintext, err = inLatin(text); err != nil {
		return nil, err
	}
	letters := breaker.NewText(p.Plaintext).Letters
	if len(letters) == 0 {
		return nil, errNoLetters
	}
	if (!cipher.InPlace || recipe.Groups) && strings.ContainsFunc(text, unicode.IsDigit) {
		return nil, fmt.Errorf("this %s puzzle has only letters, so the text's numbers would be lost: write them as words", recipe.Cipher)
	}
	if !keyed {
		p.Ciphertext = withHomophones(letters, p.Key, random)
		return p, nil
	}
	key, ciphertext, err := cipher.Encipher(letters, keywords, random)
	if err != nil {
		return nil, err
	}
	settings := Settings(key.Settings)
	switch p.Ciphertext, p.Settings, p.Rule = ciphertext, &settings, key.Rule; {
	case cipher.InPlace && !recipe.Groups:
		p.Ciphertext = finding.Write(p.Plaintext, breaker.NewText(ciphertext).Letters)
	case !strings.Contains(ciphertext, " "):
		p.Ciphertext = string(bytes.Join(slices.Collect(slices.Chunk([]byte(ciphertext), groupSize)), []byte(" ")))
	}
	return p, nil
}

var latin, _ = ngram.NewAlphabet(ngram.Latin)

// inLatin spells a text's letters with a to z.
func inLatin(text string) (string, error) {
	var out strings.Builder
	for _, r := range text {
		spelt := latin.Decode(latin.Append(nil, r))
		switch {
		case spelt == "" && read.IsLetterRune(r):
			return "", fmt.Errorf("%q is not among the letters a to z, which are all that this cipher has", r)
		case spelt == "":
			spelt = string(r)
		case unicode.IsUpper(r):
			spelt = strings.ToUpper(spelt)
		}
		out.WriteString(spelt)
	}
	return out.String(), nil
}

// keywordsFor takes the recipe's keywords, which commas part, and draws the rest.
func keywordsFor(recipe Recipe, cipher breaker.Cipher, model *ngram.Model, random *rand.Rand) (keywords [][]uint8, err error) {
	given := strings.FieldsFunc(recipe.Keyword, func(r rune) bool { return r == ',' })
	if len(given) > cipher.Keywords {
		return nil, fmt.Errorf("%s takes %s", recipe.Cipher, [...]string{"no keyword", "one keyword", "two keywords at most"}[cipher.Keywords])
	}
	for len(given) < cipher.Keywords && !cipher.DrawsOwnKey {
		given = append(given, model.Alphabet.Decode(substitution.DrawKeyword(model, random)))
	}
	for _, word := range given {
		letters := latin.WithoutSpaces(latin.Encode(word))
		if len(letters) == 0 {
			return nil, errors.New("a keyword with some of the letters a to z in it is needed")
		}
		keywords = append(keywords, letters)
	}
	return keywords, nil
}

// withHomophones gives each letter one number of two digits, and one more for each twentieth of the text that it makes up. It fills key.
func withHomophones(letters []uint8, key map[string]string, random *rand.Rand) string {
	const spare, lowest, numbers = 20, 10, 90
	free, counts := random.Perm(numbers), breaker.NewText(breaker.Capitals(letters)).Counts
	var symbols [breaker.Letters][]string
	for letter, count := range counts {
		for range 1 + (spare*count+len(letters)/2)/len(letters) {
			symbol := strconv.Itoa(lowest + free[len(key)])
			symbols[letter], key[symbol] = append(symbols[letter], symbol), string(rune('a'+letter))
		}
	}
	out := make([]string, len(letters))
	for i, letter := range letters {
		out[i] = symbols[letter][random.IntN(len(symbols[letter]))]
	}
	return strings.Join(out, " ")
}
