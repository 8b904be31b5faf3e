package decipher

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// morse is the Morse code of the letters a to z.
var morse = strings.Fields(".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --..")

// partlyCoded names the code, if most symbols are key's letters in Morse or as
// consecutive numbers, and some are no letters in that code. A substitution has
// only letters to give those, so its plaintext is wrong however well it reads.
func (a *attempt) partlyCoded(key []uint8) (code string) {
	// follows takes each symbol's value in a code, or -1.
	follows := func(value func(name string) int) bool {
		values, offsets := make([]int, len(key)), map[int]int{}
		for i, symbol := range a.Reading.Symbols {
			if values[i] = value(symbol.Name); values[i] >= 0 {
				offsets[values[i]-int(a.Model.Alphabet.Rune(key[i])-'a')]++
			}
		}
		for offset, n := range offsets {
			if 2*n > len(key) && n >= 5 {
				return slices.ContainsFunc(values, func(v int) bool { return v < max(0, offset) || v >= offset+a.Model.Alphabet.Len() })
			}
		}
		return false
	}
	if a.Homophonic || a.Reading.Places() != nil {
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

// mayBeJ reports whether a symbol stands for i in a square of five rows and five
// columns. Such a square has no room for j, and writes it as i.
func (a *attempt) mayBeJ(key []uint8, symbol int) bool {
	const side = 5
	if a.Model.Alphabet.Rune(key[symbol]) != 'i' {
		return false
	}
	rows, columns := map[byte]bool{}, map[byte]bool{}
	for _, s := range a.Reading.Symbols {
		if len(s.Name) != 2 || s.Name[0] >= utf8.RuneSelf {
			return false
		}
		rows[s.Name[0]], columns[s.Name[1]] = true, true
	}
	return len(rows) <= side && len(columns) <= side
}

// followsKeyboard reports whether most symbols are their letters' right-hand
// neighbours on a keyboard. If so, p, l and m have become punctuation.
func (a *attempt) followsKeyboard() bool {
	const rows = "qwertyuiop asdfghjkl zxcvbnm"
	candidates, n := a.Candidates(), 0
	for i := 0; len(candidates) > 0 && i < len(a.Reading.Symbols); i++ {
		if strings.Contains(rows, string(a.Model.Alphabet.Rune(candidates[0].Key[i]))+strings.ToLower(a.Reading.Symbols[i].Name)) {
			n++
		}
	}
	return 2*n > len(a.Reading.Symbols)
}
