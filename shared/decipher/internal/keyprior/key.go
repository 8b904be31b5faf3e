// Package keyprior says how probable a substitution key is. It knows the keys that
// people really use: shifts, affine keys and keyword alphabets. There are few of them
// among all permutations, so a plaintext whose key is one of them is almost surely right.
package keyprior

import (
	"fmt"
	"slices"
	"strings"
)

// A Kind is a way of making keys.
type Kind string

// The kinds. In K1 the plain alphabet is keyed, in K2 the cipher alphabet,
// and in K3 both are, by one keyword.
const (
	Random Kind = "random"
	Caesar Kind = "caesar"
	Atbash Kind = "atbash"
	Affine Kind = "affine"
	K1     Kind = "k1"
	K2     Kind = "k2"
	K3     Kind = "k3"
)

var keywordKinds = [...]Kind{K1, K2, K3}

// HasKeyword reports whether k is K1, K2 or K3.
func (k Kind) HasKeyword() bool { return slices.Contains(keywordKinds[:], k) }

// Unseen stands in a key for a letter that is not known.
const Unseen = 0xff

// A Key is a whole key, and how it was made.
type Key struct {
	Kind Kind
	// Plain has the letter that each cipher letter stands for, or Unseen.
	Plain   []uint8
	Keyword string
	// Shift is where the keyword starts under the straight alphabet, or in K3 how far
	// the cipher alphabet is moved. An affine key sends p to Multiplier×p + Shift.
	Shift, Multiplier int
}

// NewAffine returns an affine key over n letters. multiplier must be coprime to n.
func NewAffine(n, multiplier, shift int) Key {
	k := Key{Kind: Affine, Plain: make([]uint8, n), Shift: shift, Multiplier: multiplier}
	for p := range n {
		k.Plain[(multiplier*p+shift)%n] = uint8(p)
	}
	if multiplier == 1 {
		k.Kind = Caesar
	} else if multiplier == n-1 && shift == n-1 {
		k.Kind = Atbash
	}
	return k
}

// NewKeyword returns a K1, K2 or K3 key over n letters.
func NewKeyword(n int, kind Kind, keyword []uint8, shift int) Key {
	return fromAlphabet(kind, appendAlphabet(nil, n, keyword), shift)
}

// appendAlphabet adds the keyword without its repeats, and then the other letters in order.
func appendAlphabet(alphabet []uint8, n int, keyword []uint8) []uint8 {
	var used uint64
	for _, letter := range keyword {
		if used>>letter&1 == 0 {
			alphabet, used = append(alphabet, letter), used|1<<letter
		}
	}
	for letter := range uint8(n) {
		if used>>letter&1 == 0 {
			alphabet = append(alphabet, letter)
		}
	}
	return alphabet
}

func fromAlphabet(kind Kind, alphabet []uint8, shift int) Key {
	n := len(alphabet)
	k := Key{Kind: kind, Plain: slices.Repeat([]uint8{Unseen}, n), Shift: shift}
	for i, letter := range alphabet {
		moved := uint8((i + shift) % n)
		cipher, plain := moved, letter
		switch kind {
		case K2:
			cipher, plain = letter, moved
		case K3:
			cipher = alphabet[moved]
		}
		if cipher != Unseen {
			k.Plain[cipher] = plain
		}
	}
	return k
}

// Rule says in words how the key was made. It is empty for a random key.
func (k Key) Rule() string {
	switch {
	case k.Kind.HasKeyword():
		return strings.ToUpper(string(k.Kind)) + fmt.Sprintf(", keyword %s, shift %d", strings.ToUpper(k.Keyword), k.Shift)
	case k.Kind == Caesar && k.Shift == 0:
		return "none: each symbol is its own letter"
	case k.Kind == Caesar:
		return fmt.Sprintf("Caesar, shift %d", k.Shift)
	case k.Kind == Atbash:
		return "Atbash"
	case k.Kind == Affine:
		return fmt.Sprintf("affine, cipher = %d × plain + %d", k.Multiplier, k.Shift)
	}
	return ""
}

// HasSelf reports whether some letter stands for itself.
func (k Key) HasSelf() bool {
	for cipher, plain := range k.Plain {
		if int(plain) == cipher {
			return true
		}
	}
	return false
}
