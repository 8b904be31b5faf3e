// Package layer takes off, and puts on, the codes that have no key and may lie over any
// cipher: reversal, Morse, character codes, base64, Baconian, and groups of symbols.
package layer

import (
	"slices"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// A Decoding is what lies under one layer of a text.
type Decoding struct {
	// Name is the layer's in options and JSON, and Title in a sentence.
	Name, Title string
	Text        string
	// Cost is that of assuming the layer.
	Cost ngram.Cost
	// Exact says that the layer keeps case, spaces and punctuation, so that clear text under it needs no repair.
	Exact bool
	// Evident says that a text would hardly decode so by chance, whatever the result reads like.
	Evident bool
	// MergesJV says that the text reads, but with j written as i, and v as u.
	MergesJV bool
}

// A code is one kind of layer.
type code struct {
	name string
	// decode returns the plausible decodings of a text. language may be nil.
	decode func(text string, language func() *breaker.Language) []Decoding
	// encode is nil if puzzles are not made in this code. Its error is for the user.
	encode func(text string) (string, error)
}

// Reversed is the name of the layer that writes a text backwards.
const Reversed = "reversed"

var codes = []code{
	{"morse", decodeMorse, encodeMorse},
	binary.code(), octal.code(), decimal.code(), hex.code(),
	{"base64", decodeBase64, encodeBase64},
	{"baconian", decodeBaconian, encodeBaconian},
	{Reversed, nil, func(text string) (string, error) { return Reverse(text).Text, nil }},
	{"", decodePairs, nil},
	{"", decodeGroups, nil},
}

// Names lists the layers that can be asked for.
func Names() (names []string) {
	for _, c := range codes {
		if c.name != "" {
			names = append(names, c.name)
		}
	}
	return names
}

// Decodings returns what may lie under the text's outermost layer, likeliest first. Any text
// may be reversed, so that is left to [Reverse]. language is asked for only if it is needed, and may give nil.
func Decodings(text string, language func() *breaker.Language) (all []Decoding) {
	for _, c := range codes {
		// Groups of symbols are the last resort: most other codes can be taken for them too.
		if c.decode == nil || c.name == "" && slices.ContainsFunc(all, func(d Decoding) bool { return d.Evident }) {
			continue
		}
		for _, d := range c.decode(text, language) {
			if c.name != "" {
				d.Name = c.name
			}
			all = append(all, d)
		}
	}
	return all
}

// Encode puts a text under the layer of one of the [Names].
func Encode(name, text string) (string, error) {
	return codes[slices.IndexFunc(codes, func(c code) bool { return c.name == name })].encode(text)
}

// Reverse returns the text written backwards.
func Reverse(text string) Decoding {
	runes := []rune(text)
	slices.Reverse(runes)
	return Decoding{Name: Reversed, Title: "reversed", Text: string(runes), Cost: 5 * ngram.Bit, Exact: true}
}
