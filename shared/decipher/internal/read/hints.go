package read

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Allowed holds a set of letters for each symbol, one bit a letter. A nil one allows any.
type Allowed []uint64

// Rules is what is known of the key, beside the puzzle.
type Rules struct {
	// Hints are of the form "Q=e" or "QWBYQ=racer". One string may hold several.
	Hints []string
	// NoSelf says that no letter stands for itself.
	NoSelf bool
	// Homophonic lets several symbols stand for one letter.
	Homophonic bool
}

// maxHomophones is the most symbols in a homophonic cipher.
const maxHomophones = 1000

// A TooManySymbols error says that a text has more different symbols than the language has letters.
type TooManySymbols struct{ error }

// CheckSize reports more different symbols than a substitution can have.
func (r *Reading) CheckSize(homophonic bool) error {
	if n, letters := len(r.Symbols), r.alphabet.Len(); homophonic && n > maxHomophones {
		return fmt.Errorf("there are %d different symbols (%s), and the limit is %d", n, kindNames[r.style.kind], maxHomophones)
	} else if !homophonic && n > letters {
		return TooManySymbols{fmt.Errorf("there are %d different symbols (%s), and a simple substitution has at most %d",
			n, kindNames[r.style.kind], letters)}
	}
	return nil
}

// Allow returns the letters that each symbol can stand for, or says why no key fits the rules.
func (r *Reading) Allow(rules Rules) (Allowed, error) {
	if err := r.CheckSize(rules.Homophonic); err != nil {
		return nil, err
	}
	allowed := Allowed(slices.Repeat([]uint64{1<<r.alphabet.Len() - 1}, len(r.Symbols)))
	for i, symbol := range r.Symbols {
		if rules.NoSelf && symbol.Letter >= 0 && r.style.kind < digitPairs {
			allowed[i] &^= 1 << symbol.Letter
		}
	}
	known, inPuzzle := map[string]uint8{}, false
	hints := splitHints(rules.Hints)
	for _, hint := range hints {
		names, letters, err := r.parseHint(hint)
		if err != nil {
			return nil, err
		}
		for i, name := range names {
			if err := r.contradiction(known, name, letters[i], rules); err != nil {
				return nil, fmt.Errorf("the hints contradict each other: %w", err)
			}
			// A symbol that the puzzle lacks still takes its letter from the others.
			symbol, ok := r.numbers[name]
			inPuzzle, known[name] = inPuzzle || ok, letters[i]
			if !ok {
				symbol = -1
			}
			if !allowed.fix(symbol, letters[i], rules.Homophonic) {
				return nil, fmt.Errorf("with the hint %q some symbol has no letter left, or a letter stands for itself", hint)
			}
		}
	}
	if len(hints) > 0 && !inPuzzle {
		return nil, fmt.Errorf("the hint %q names symbols that are not in the puzzle; the cipher's side comes first", hints[0])
	}
	return allowed, nil
}

// fix gives symbol its letter, and reports whether every symbol still has one.
func (a Allowed) fix(symbol int32, letter uint8, homophonic bool) bool {
	for other := range a {
		if int32(other) == symbol {
			a[other] &= 1 << letter
		} else if !homophonic {
			a[other] &^= 1 << letter
		}
	}
	return !slices.Contains(a, 0)
}

// Fixed returns the letter of a symbol that may have only one.
func (a Allowed) Fixed(symbol int) (letter uint8, ok bool) {
	if a == nil {
		return 0, false
	}
	return uint8(bits.TrailingZeros64(a[symbol])), bits.OnesCount64(a[symbol]) == 1
}

// Permits reports whether key keeps to the sets.
func (a Allowed) Permits(key []uint8) bool {
	for symbol, set := range a {
		if set>>key[symbol]&1 == 0 {
			return false
		}
	}
	return true
}

func (r *Reading) contradiction(known map[string]uint8, name string, letter uint8, rules Rules) error {
	plain := r.alphabet.Rune(letter)
	if old, ok := known[name]; ok && old != letter {
		return fmt.Errorf("%s cannot be both %c and %c", name, r.alphabet.Rune(old), plain)
	}
	for other, old := range known {
		if other != name && old == letter && !rules.Homophonic {
			return fmt.Errorf("%s and %s cannot both be %c", other, name, plain)
		}
	}
	return nil
}

var looseEquals = regexp.MustCompile(`\s*=\s*`)

// splitHints takes "Q=e, W=t" apart, and leaves "QW E=an i" and ",=e" whole.
func splitHints(hints []string) (all []string) {
	for _, hint := range hints {
		hint = looseEquals.ReplaceAllString(hint, "=")
		parts := strings.FieldsFunc(hint, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
		if len(parts) < 2 || slices.ContainsFunc(parts, func(p string) bool { return strings.LastIndex(p, "=") < 1 }) {
			parts = []string{hint}
		}
		all = append(all, parts...)
	}
	return all
}

// parseHint returns the names of a hint's symbols, and their letters.
func (r *Reading) parseHint(hint string) (names []string, letters []uint8, err error) {
	var entries []int32
	var left *Reading
	if at := strings.LastIndex(hint, "="); at > 0 {
		left = parse(norm.NFC.String(hint[:at]), r.alphabet, r.style)
		entries = slices.DeleteFunc(left.Text, func(entry int32) bool { return !IsLetter(entry) })
		letters = r.alphabet.WithoutSpaces(r.alphabet.Encode(hint[at+1:]))
	}
	if len(entries) == 0 || len(letters) == 0 {
		return nil, nil, fmt.Errorf("the hint %q is not of the form Q=e or QWBYQ=racer, with the puzzle's symbols on the left", hint)
	}
	// Letters that the puzzle shows may be on both sides, or, as digits, count on neither.
	both := len(entries) == len(letters)
	for _, entry := range entries {
		if entry >= 0 {
			names = append(names, left.Symbols[entry].Name)
		} else if both {
			letters = slices.Delete(letters, len(names), len(names)+1)
		}
	}
	if len(names) != len(letters) {
		return nil, nil, fmt.Errorf("the sides of the hint %q differ in length: %d and %d", hint, len(names), len(letters))
	}
	return names, letters, nil
}
