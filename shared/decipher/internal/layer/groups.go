package layer

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// The layers that only regroup or rename the symbols of a cipher, and are no answer by themselves.
const (
	Pairs   = "pairs"
	Numbers = "numbers"
	Groups  = "groups"
)

// decodePairs writes as letters the numbers from 1 to 26, or the cells of a plain Polybius
// square, so that a cipher that works on letters can be found under them.
func decodePairs(text string, _ func() *breaker.Language) []Decoding {
	const fewest, side, square = 20, 5, "ABCDEFGHIKLMNOPQRSTUVWXYZ"
	if symbols, kinds := symbolsOf(text, side, true); len(kinds) == side && len(symbols)%2 == 0 && len(symbols) >= 2*fewest {
		sorted, letters := slices.Sorted(slices.Values(kinds)), make([]byte, len(symbols)/2)
		for i := range letters {
			letters[i] = square[side*slices.Index(sorted, kinds[symbols[2*i]])+slices.Index(sorted, kinds[symbols[2*i+1]])]
		}
		return []Decoding{{Name: Pairs, Title: "the cells of a plain Polybius square", Text: string(letters), Cost: 3 * ngram.Bit}}
	}
	if strings.ContainsFunc(text, unicode.IsLetter) {
		return nil
	}
	var places []uint8
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsDigit(r) }) {
		n, err := strconv.Atoi(field)
		if err != nil || n > breaker.Letters {
			return nil
		}
		places = append(places, uint8(n))
	}
	if len(places) < fewest || slices.Contains(places, 0) && slices.Contains(places, breaker.Letters) {
		return nil
	}
	first := min(slices.Min(places), 1)
	for i := range places {
		places[i] -= first
	}
	return []Decoding{{Name: Numbers, Title: "the letters' places in the alphabet", Text: breaker.Capitals(places), Cost: 3 * ngram.Bit}}
}

// decodeGroups sets apart the groups of a few symbols that each stand for a letter: groups of
// one length, or groups that one symbol ends. It takes those that have fewest different groups.
func decodeGroups(text string, _ func() *breaker.Language) []Decoding {
	const mostKinds, longest, fewestGroups, fewestDifferent, mostDifferent = 12, 8, 40, 14, 40
	symbols, kinds := symbolsOf(text, mostKinds, true)
	best := breaker.NewBest[Decoding](1, mostDifferent)
	try := func(title string, groups [][]uint8) {
		numbers := map[string]int{}
		var out strings.Builder
		for _, group := range groups {
			if len(group) > longest || len(numbers) > mostDifferent {
				return
			} else if len(group) == 0 {
				continue
			}
			numbers[string(group)]++
			for _, symbol := range group {
				// Punctuation would be taken for a separator, so such symbols are written as digits.
				if r := kinds[symbol]; unicode.IsLetter(r) || unicode.IsDigit(r) {
					out.WriteRune(r)
				} else {
					out.WriteString(strconv.FormatInt(int64(symbol), mostKinds))
				}
			}
			out.WriteByte(' ')
		}
		spaced := strings.TrimSpace(out.String())
		// Five or six different groups are the labels of a square's rows and columns.
		if n := len(numbers); (n == 5 || n == 6) && n > len(kinds) && len(groups) >= fewestGroups {
			names, labels := slices.Sorted(maps.Keys(numbers)), make([]byte, 0, len(groups))
			for _, group := range groups {
				if len(group) > 0 {
					labels = append(labels, 'A'+byte(slices.Index(names, string(group))))
				}
			}
			best.Add(ngram.Cost(n), Decoding{Name: Groups, Title: title, Text: string(labels), Cost: 5 * ngram.Bit})
		}
		likeLetters := len(groups) >= fewestGroups && len(numbers) >= fewestDifferent && 2*len(numbers) < len(groups)
		if likeLetters && !slices.Equal(strings.Fields(spaced), strings.Fields(strings.ToUpper(text))) {
			best.Add(ngram.Cost(len(numbers)), Decoding{Name: Groups, Title: title, Text: spaced, Cost: 5 * ngram.Bit})
		}
	}
	// Groups too short to make 25 letters are few however the text is cut.
	for size, possible := 2, len(kinds)*len(kinds); size <= longest && symbols != nil; size, possible = size+1, possible*len(kinds) {
		if len(symbols)%size == 0 && possible >= 25 {
			try(fmt.Sprintf("groups of %d symbols", size), slices.Collect(slices.Chunk(symbols, size)))
		}
	}
	for symbol, r := range kinds {
		try(fmt.Sprintf("groups of symbols parted by %c", r), bytes.Split(symbols, []uint8{uint8(symbol)}))
	}
	return best.Items()
}
