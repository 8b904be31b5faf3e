package charcode

import (
	"slices"

	"lmcipher/shared/decipher/internal/charcode/typography"
)

// rivalledDigits marks the digits of each number that another of the document's fonts would read as another
// number, since no text can tell which font that is in. Clear text is a rival only in a line that has no letters.
func (s *search) rivalledDigits(owners []owner, counts [][]int) []bool {
	marks := make([]bool, len(s.text))
	isDigit := func(o owner, at int) bool {
		return o != unread && s.fonts[o].key[s.text[at]].Kind() == typography.Digit
	}
	var inUse [unread + 1]bool
	for o := range s.fonts {
		inUse[o] = o == 0 || slices.ContainsFunc(counts[o][replacement+1:], func(n int) bool { return n > 0 })
	}
	for first, last := 0, 0; first < len(s.text); first = last + 1 {
		hasLetters := false
		for last = first; last < len(s.text) && s.text[last] != newline; last++ {
			hasLetters = hasLetters || owners[last] != unread && s.fonts[owners[last]].key[s.text[last]].IsLetter()
		}
		for start := first; start < last; start++ {
			o, end := owners[start], start
			for end < last && owners[end] == o && isDigit(o, end) {
				end++
			}
			for rival := owner(0); int(rival) < len(s.fonts) && end > start; rival++ {
				differs := inUse[rival] && (!hasLetters || rival != 0 && o != 0)
				for at := start; at < end && differs; at++ {
					differs = isDigit(rival, at) && s.fonts[rival].key[s.text[at]] != s.fonts[o].key[s.text[at]]
				}
				for at := start; at < end && differs; at++ {
					marks[at] = true
				}
			}
			start = max(start, end-1)
		}
	}
	return marks
}
