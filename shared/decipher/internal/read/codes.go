package read

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// morse is the Morse code of the letters a to z.
var morse = strings.Fields(".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --..")

// PartlyCoded names the code, if most symbols are key's letters in Morse or as
// consecutive numbers, and some are no letters in that code. A substitution has
// only letters to give those, so its plaintext is wrong however well it reads.
func (r *Reading) PartlyCoded(key []uint8) (code string) {
	const fewestAgreeing = 5 // symbols; fewer could agree with a code by chance
	// follows takes a function that gives each symbol's value in a code, or -1.
	follows := func(value func(name string) int) bool {
		values, offsets := make([]int, len(key)), map[int]int{}
		for i, symbol := range r.Symbols {
			if values[i] = value(symbol.Name); values[i] >= 0 {
				offsets[values[i]-int(r.alphabet.Rune(key[i])-'a')]++
			}
		}
		for offset, n := range offsets {
			if 2*n > len(key) && n >= fewestAgreeing {
				return slices.ContainsFunc(values, func(v int) bool { return v < max(0, offset) || v >= offset+r.alphabet.Len() })
			}
		}
		return false
	}
	if r.Places() != nil {
		return ""
	}
	signs := strings.NewReplacer("·", ".", "•", ".", "_", "-", "–", "-", "—", "-", "−", "-")
	if follows(func(name string) int { return slices.Index(morse, signs.Replace(name)) }) {
		return "Morse code"
	}
	for _, base := range [...]int{2, 8, 10, 16} {
		if follows(func(name string) int {
			n, err := strconv.ParseUint(strings.TrimLeft(strings.TrimPrefix(strings.ToLower(name), "0x"), `\x%u+&#`), base, 24)
			if err != nil {
				return -1
			}
			return int(n)
		}) {
			return "character codes"
		}
	}
	return ""
}

// MayBeJ reports whether a symbol stands for i in a square of five rows and five
// columns. Such a square has no room for j, and writes it as i.
func (r *Reading) MayBeJ(key []uint8, symbol int) bool {
	const side = 5
	if r.alphabet.Rune(key[symbol]) != 'i' {
		return false
	}
	rows, columns := map[byte]bool{}, map[byte]bool{}
	for _, s := range r.Symbols {
		if len(s.Name) != 2 || s.Name[0] >= utf8.RuneSelf {
			return false
		}
		rows[s.Name[0]], columns[s.Name[1]] = true, true
	}
	return len(rows) <= side && len(columns) <= side
}

// FollowsKeyboard reports whether most symbols are their letters' right-hand
// neighbours on a keyboard. If so, p, l and m have become punctuation.
func (r *Reading) FollowsKeyboard(key []uint8) bool {
	const rows = "qwertyuiop asdfghjkl zxcvbnm"
	n := 0
	for i, letter := range key {
		if strings.Contains(rows, string(r.alphabet.Rune(letter))+strings.ToLower(r.Symbols[i].Name)) {
			n++
		}
	}
	return 2*n > len(r.Symbols)
}
