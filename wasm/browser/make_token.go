package main

import (
	"crypto/sha3"
	"crypto/subtle"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

func init() { register("openToken", openToken) }

// tokenContents is what a link to a made puzzle holds of its answer. It is written as
// JSON, masked, in URL-safe base64. Links are kept, so these fields must stay readable.
type tokenContents struct {
	// Cipher is the alphabet, and Plain has the letter that each of its letters stands for.
	Cipher string `json:"c"`
	Plain  string `json:"p"`
	Groups bool   `json:"g,omitempty"`
	Rule   string `json:"r,omitempty"`
}

// mask XORs data with a hash of the ciphertext, and so also unmasks it. That is no
// encryption, since the ciphertext is in the same link. It keeps the key from being
// read at a glance, and makes the token unreadable beside any other puzzle.
func mask(data []byte, ciphertext string) []byte {
	masked := sha3.SumSHAKE256([]byte(strings.TrimSpace(ciphertext)), len(data))
	subtle.XORBytes(masked, masked, data)
	return masked
}

func newToken(p *puzzle.Puzzle, alphabet *ngram.Alphabet, groups bool) (string, error) {
	t := tokenContents{Cipher: alphabet.String(), Groups: groups, Rule: p.Rule}
	for _, r := range t.Cipher {
		t.Plain += p.Key[string(ngram.Capital(r))]
	}
	data, err := json.Marshal(t)
	return base64.RawURLEncoding.EncodeToString(mask(data, p.Ciphertext)), err
}

type tokenArgs struct {
	// Text is the ciphertext that the token was made for.
	Text  string `json:"text"`
	Token string `json:"token"`
}

var errToken = errors.New("the answer in the link is damaged, or belongs to another puzzle")

// openToken gives back the layout, key, rule and plaintext of an exercise, without a model.
// The plaintext of a puzzle in groups lacks the spaces and punctuation that were dropped.
func openToken(_ *call, a tokenArgs) (exercise, error) {
	var t tokenContents
	data, err := base64.RawURLEncoding.DecodeString(a.Token)
	if err != nil || json.Unmarshal(mask(data, a.Text), &t) != nil {
		return exercise{}, errToken
	}
	cipher, plain := []rune(t.Cipher), []rune(t.Plain)
	alphabet, err := ngram.NewAlphabet(t.Cipher)
	if err != nil || !slices.Equal(slices.Sorted(slices.Values(cipher)), slices.Sorted(slices.Values(plain))) {
		return exercise{}, errToken
	}
	made := &puzzle.Puzzle{Ciphertext: a.Text, Key: map[string]string{}, Rule: t.Rule}
	for i, r := range cipher {
		made.Key[string(ngram.Capital(r))] = string(plain[i])
	}
	cells := cellsByKey(made, t.Groups)
	var plaintext strings.Builder
	for _, cell := range cells {
		plaintext.WriteString(cell.Plain)
	}
	made.Plaintext = plaintext.String()
	return exercise{made, newLayout(cells, "letters", !t.Groups, alphabet), a.Token}, nil
}
