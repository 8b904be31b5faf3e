package read

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// tokens yields the spans of the numbers, or groups of characters, in text.
func (s style) tokens(text string) iter.Seq[span] {
	inside := unicode.IsDigit
	if s.kind == words {
		inside = func(r rune) bool {
			return !unicode.IsSpace(r) && !strings.ContainsRune("/|,", r) && (s.signs || !isPunctuation(r))
		}
	}
	return func(yield func(span) bool) {
		for end := 0; ; {
			skip := strings.IndexFunc(text[end:], inside)
			if skip < 0 {
				return
			}
			start := end + skip
			if end = start + strings.IndexFunc(text[start:], func(r rune) bool { return !inside(r) }); end < start {
				end = len(text)
			}
			if !yield(span{int32(start), int32(end)}) {
				return
			}
		}
	}
}

// readTokens reads symbols that are set apart. The commonest thing between two
// of them parts letters, and anything else parts words.
func (r *Reading) readTokens() {
	spans := slices.Collect(r.style.tokens(r.source))
	gap := func(i int) string { return r.source[spans[i-1].end:spans[i].start] }
	counts := map[string]int{}
	for i := 1; i < len(spans); i++ {
		if g := gap(i); !strings.Contains(g, "\n") {
			counts[g]++
			if g == "-" {
				counts[g]++ // it wins a near tie with the space
			}
		}
	}
	commonest := func() (most string) {
		for _, g := range slices.Sorted(maps.Keys(counts)) {
			if counts[g] > counts[most] {
				most = g
			}
		}
		return most
	}
	r.letterSeparator = commonest()
	delete(counts, r.letterSeparator)
	if r.wordSeparator = commonest(); counts[r.wordSeparator] < 2 {
		r.wordSeparator = ""
	}
	// The end of a line parts words only if something else does too. Padding
	// that lines numbers up in columns does not, and nor does punctuation alone.
	breaks := 0
	for g, n := range counts {
		if g == r.wordSeparator && 8*n > len(spans) || !strings.ContainsAny(g, ".,;:!?\"{}") {
			breaks += n
		}
	}
	const longestMeanWord = 15 // letters; with fewer breaks than that, they are not between words
	r.style.spacing = spaced
	if breaks*longestMeanWord < len(spans) || columns(r.source, spans) {
		r.style.spacing = unspaced
	}
	mark := strings.TrimSpace(r.letterSeparator)
	for i, s := range spans {
		start, end := int(s.start), int(s.end)
		if i > 0 && r.style.spacing == spaced {
			if g := gap(i); g == r.wordSeparator {
				r.add(Break, start, start)
			} else if g != r.letterSeparator && (mark == "" || !strings.Contains(g, "\n") || strings.TrimSpace(g) != mark) {
				r.readGap(int(spans[i-1].end), start)
			}
		}
		if name := r.style.name(r.source[start:end]); name == r.style.spaceSymbol {
			r.add(Break, start, end)
		} else {
			r.add(r.number(name), start, end)
		}
	}
}

// columns reports whether the tokens of the first line are padded to one width.
func columns(text string, spans []span) bool {
	const least = 8 // tokens
	if len(spans) < least || strings.Contains(text[spans[0].end:spans[least-1].start], "\n") {
		return false
	}
	starts, ends := true, true
	for i := 2; i < len(spans) && !strings.Contains(text[spans[i-1].end:spans[i].start], "\n"); i++ {
		starts = starts && spans[i].start-spans[i-1].start == spans[1].start-spans[0].start
		ends = ends && spans[i].end-spans[i-1].end == spans[1].end-spans[0].end
	}
	return (starts || ends) && strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsDigit(r) }) == ""
}
