package stretch

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

// A Side is the cipher on one side of a join, which is where one key gives way to another.
type Side struct {
	Model *ngram.Model
	// Key has the letter of each symbol, by the symbol's capital.
	Key map[string]string
	// Spaced says that the cipher shows its word breaks.
	Spaced bool
}

const (
	// joinReach is how many bytes a join may be moved, which is about three words.
	// joinContext is how many more are scored beyond that.
	joinReach, joinContext = 20, 20
	// switchInWord is the cost of a join with nothing between the two ciphers.
	switchInWord = switchAnywhere + 3*ngram.Bit
	// A join is sure if every place that gives another plaintext is joinMargin bits worse, or a hundredth as likely.
	joinMargin = 6.6
)

// PlaceJoin finds, to the letter, where the left cipher ends and the right one starts.
// The join is near byte at of text, and the result is the first letter of the right cipher.
// Ciphers that are not written in letters keep their join, which is sure only at punctuation.
func PlaceJoin(text string, at int, left, right Side) (start int, sure bool) {
	head, tail := strings.TrimRightFunc(text[:at], isSeparator), strings.TrimLeftFunc(text[at:], isSeparator)
	at = len(text) - len(tail)
	last, _ := utf8.DecodeLastRuneInString(head)
	first, _ := utf8.DecodeRuneInString(tail)
	gap := switchCost(text[len(head):at])
	if !unicode.IsLetter(last) || !unicode.IsLetter(first) {
		return at, unicode.IsLetter(last) || unicode.IsLetter(first) || gap < switchAnywhere
	}
	if gap <= switchAtLine && left.Spaced && right.Spaced {
		return at, true
	}
	from, to := max(0, at-joinReach-joinContext), min(len(text), at+joinReach+joinContext)
	left, right = left.completed(text[from:min(to, at+joinReach/2)]), right.completed(text[max(from, at-joinReach/2):to])

	type place struct {
		start int
		plain string
		bits  float64
	}
	var places []place
	end := -1 // of the letter before
	for i, r := range text[from:to] {
		if i += from; !unicode.IsLetter(r) {
			continue
		}
		if end >= 0 && at-joinReach <= i && i <= at+joinReach {
			before, after, change := left.decipher(text[from:i]), right.decipher(text[i:to]), ngram.Cost(switchInWord)
			if end < i {
				change = switchCost(text[end:i])
			}
			places = append(places, place{i, before + after, left.bits(before) + right.bits(after) + float64(change)/ngram.Bit})
		}
		end = i + utf8.RuneLen(r)
	}
	if len(places) == 0 {
		return at, true
	}
	best := slices.MinFunc(places, func(a, b place) int { return int(math.Round(ngram.Bit * (a.bits - b.bits))) })
	return best.start, !slices.ContainsFunc(places, func(p place) bool { return p.plain != best.plain && p.bits < best.bits+joinMargin })
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }

// completed gives each letter of text that the key lacks the unused letter that reads best.
func (s Side) completed(text string) Side {
	s.Key = maps.Clone(s.Key)
	for _, r := range text {
		symbol := string(ngram.Capital(r))
		if s.Key[symbol] != "" || !unicode.IsLetter(r) {
			continue
		}
		used, best, least := slices.Collect(maps.Values(s.Key)), "", math.Inf(1)
		for letter := range strings.SplitSeq(s.Model.Alphabet.String(), "") {
			if slices.Contains(used, letter) {
				continue
			}
			s.Key[symbol] = letter
			if bits := s.bits(s.decipher(text)); bits < least {
				best, least = letter, bits
			}
		}
		s.Key[symbol] = best
	}
	return s
}

func (s Side) decipher(text string) string {
	return strings.Map(func(r rune) rune {
		if letter := s.Key[string(ngram.Capital(r))]; letter != "" {
			r, _ = utf8.DecodeRuneInString(letter)
		}
		return r
	}, text)
}

// bits is the cost of a plaintext as words, with their breaks restored if the cipher has none.
func (s Side) bits(plain string) float64 {
	if s.Spaced {
		return s.Model.WordBits(plain)
	}
	alphabet := s.Model.Alphabet
	letters := alphabet.WithoutSpaces(alphabet.Encode(plain))
	var words strings.Builder
	for i, before := range score.Breaks(s.Model, letters) {
		if before != 0 {
			words.WriteByte(before)
		}
		words.WriteRune(alphabet.Rune(letters[i]))
	}
	return s.Model.WordBits(words.String())
}
