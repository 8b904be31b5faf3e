package read

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/ngram"
)

// textStats counts the sorts of character in the start of a text.
type textStats struct {
	sample                                    string
	own, foreign, digits, others, punctuation int // letters of the alphabet, other letters, and so on
	// inner counts letters that follow a letter, and innerUpper the capitals among them.
	inner, innerUpper  int
	bothCases          bool  // some letter occurs in both
	mixedIn            int   // digits and other symbols before a letter
	marksBeforeLetters int   // punctuation before a letter or digit
	digitRuns, oddRuns int   // runs of digits, and those of odd length
	fields, lines      []int // the lengths of the lines, and of what lies between spaces
}

func countCharacters(text string, a *ngram.Alphabet) textStats {
	const sampleSize = 1 << 16 // bytes
	c := textStats{sample: text[:min(len(text), sampleSize)]}
	letters, last, run := map[rune]bool{}, ' ', 0
	for _, r := range c.sample + " " {
		if unicode.IsDigit(r) {
			run++
		} else if run > 0 {
			c.digitRuns, c.oddRuns, run = c.digitRuns+1, c.oddRuns+run%2, 0
		}
		if isPunctuation(last) && (IsLetterRune(r) || unicode.IsDigit(r)) {
			c.marksBeforeLetters++
		}
		switch {
		case unicode.IsSpace(r) || ignored(r):
		case IsLetterRune(r):
			letters[r] = true
			if a.Index(r) >= 0 {
				c.own++
			} else {
				c.foreign++
			}
			if IsLetterRune(last) {
				c.inner++
				if unicode.IsUpper(r) {
					c.innerUpper++
				}
			} else if !unicode.IsSpace(last) && !isPunctuation(last) {
				c.mixedIn++
			}
		case unicode.IsDigit(r):
			c.digits++
		case isPunctuation(r):
			c.punctuation++
		default:
			c.others++
		}
		last = r
	}
	for r := range letters {
		c.bothCases = c.bothCases || unicode.IsLower(r) && unicode.ToUpper(r) != r && letters[unicode.ToUpper(r)]
	}
	for field := range strings.FieldsSeq(c.sample) {
		c.fields = append(c.fields, utf8.RuneCountInString(field))
	}
	for line := range strings.Lines(c.sample) {
		if line = strings.TrimSpace(line); line != "" {
			c.lines = append(c.lines, utf8.RuneCountInString(line))
		}
	}
	return c
}

func (c textStats) letters() int { return c.own + c.foreign }
func (c textStats) all() int     { return c.letters() + c.digits + c.others + c.punctuation }

// styles lists the ways to read the text, the likely ones first.
func (c textStats) styles(homophonic bool) []style {
	const fewestSigns = 12 // fewer, with nothing else, are a rule or a smiley
	letters, all := c.letters(), c.all()
	// A CTF flag has braces or underscores, under 3/8 punctuation and over a third letters.
	flag := !homophonic && strings.ContainsAny(c.sample, "{_") && 8*c.punctuation < 3*all && 3*letters > all
	var first, later []style
	add := func(s style, plausible, likely bool) {
		if !plausible {
			return
		}
		for rank, spacing := range c.spacings(s.kind, flag) {
			s.spacing, s.likely, s.flag = spacing, likely && rank == 0, flag
			if s.likely {
				first = append(first, s)
			} else {
				later = append(later, s)
			}
		}
	}
	// If over a sixth of the letters inside words are of each case, case is part of the cipher.
	mixedCase := 6*min(c.innerUpper, c.inner-c.innerUpper) > c.inner && (c.bothCases || c.inner > 30) && !flag
	characters := func(s style, plausible, likely bool) {
		cased := s
		cased.cased = true
		add(cased, plausible && mixedCase, likely)
		add(s, plausible, likely)
		add(cased, plausible && !mixedCase && c.bothCases && (c.innerUpper > 0 || homophonic), false)
	}

	// A text is numeric if four fifths of its symbols are digits.
	numeric := c.digits > 4*(letters+c.others)
	paired := numeric && c.digits > 3*c.digitRuns && c.digits%2 == 0
	add(style{kind: digitPairs}, paired, c.oddRuns == 0 || c.grouped())
	add(style{kind: numbers}, numeric && c.digitRuns > 1, true)
	tokens := style{kind: words, signs: c.punctuation+strings.Count(c.sample, "|") == all}
	plausible, likely := c.tokenised(tokens)
	add(tokens, plausible && !numeric, likely)
	tokenised := likely || numeric && c.digitRuns > 2

	// It is in symbols if more than one letter in 12 follows a digit or sign, or under half of it is letters.
	symbolic := (12*c.mixedIn > letters || 2*letters < all-c.punctuation) && !flag
	punctuated := !c.unspaced(everything) || c.punctuation == 0
	plain := func() {
		characters(style{kind: ownLetters}, 2*c.own > all-c.punctuation || flag, !tokenised && (!homophonic || !symbolic && punctuated))
	}
	if !symbolic {
		plain()
	}
	characters(style{kind: anyLetters}, c.foreign > 0 && 2*letters > all-c.punctuation, !tokenised && !symbolic && 8*c.foreign >= letters)
	oneNumber := numeric && c.digits < 4
	characters(style{kind: unpunctuated, marks: c.marks(" ")},
		c.digits+c.others > 0 && (symbolic || c.mixedIn > 0) && !oneNumber,
		!tokenised && symbolic && punctuated)
	onlyPunctuation, usualPunctuation := c.punctuation == all, punctuated && 8*c.punctuation < all
	characters(style{kind: everything},
		c.punctuation > 0 && all >= fewestSigns && (symbolic || !punctuated || onlyPunctuation),
		!tokenised && !flag && (symbolic || homophonic || onlyPunctuation) && !usualPunctuation)
	if symbolic {
		plain()
	}
	return append(first, later...)
}

// tokenised reports whether the text may be, and is likely to be, groups of characters that each stand for a letter.
func (c textStats) tokenised(s style) (plausible, likely bool) {
	var lengths []int
	different := map[string]bool{}
	for t := range s.tokens(c.sample) {
		token := c.sample[t.start:t.end]
		lengths = append(lengths, utf8.RuneCountInString(token))
		different[token] = true
	}
	const fewestTokens, longestCode = 8, 8 // the second in characters, as for Morse
	if len(lengths) < fewestTokens {
		return false, false
	}
	repeats, longest := 3*len(different) < 2*len(lengths), slices.Max(lengths)
	likely = s.signs && longest <= longestCode || longest <= 2 || repeats && slices.Min(lengths) == longest
	return likely || repeats && len(different) <= 2*ngram.MaxLetters, likely
}

// marks returns the punctuation that behaves as such, when blank separates the words: stops
// that end a word four times in five, and other marks that are under 4% of the text. The rest
// of it is symbols.
func (c textStats) marks(blank string) (marks string) {
	const stops = ".,;:!?…"
	counts, closing, misplaced := map[rune]int{}, map[rune]int{}, map[rune]bool{}
	for at, r := range c.sample {
		if isPunctuation(r) {
			rest := strings.TrimLeft(c.sample[at:], stops+"\"”’')")
			next, _ := utf8.DecodeRuneInString(rest)
			counts[r]++
			if rest == "" || unicode.IsSpace(next) || strings.HasPrefix(rest, blank) {
				closing[r]++
			}
			// Brackets and quotes stand at the ends of words, and brackets in pairs.
			before, _ := utf8.DecodeLastRuneInString(c.sample[:at])
			after, _ := utf8.DecodeRuneInString(c.sample[at+utf8.RuneLen(r):])
			misplaced[r] = misplaced[r] || strings.ContainsRune("()[]\"", r) &&
				!slices.ContainsFunc([]rune{before, after}, func(n rune) bool {
					return n == utf8.RuneError || unicode.IsSpace(n) || isPunctuation(n) || string(n) == blank
				})
		}
	}
	for _, pair := range [...][2]rune{{'(', ')'}, {'[', ']'}} {
		if counts[pair[0]] != counts[pair[1]] {
			misplaced[pair[0]], misplaced[pair[1]] = true, true
		}
	}
	for _, r := range punctuation {
		isStop := strings.ContainsRune(stops, r)
		if string(r) != blank && (isStop && 5*closing[r] >= 4*counts[r] || !isStop && !misplaced[r] && 25*counts[r] <= c.all()+50) {
			marks += string(r)
		}
	}
	return marks
}

// marksBesideKeyboard is all punctuation but the three keys that follow the rows of letters on a keyboard.
var marksBesideKeyboard = strings.NewReplacer("[", "", ";", "", ",", "").Replace(punctuation)

// isSign reports whether r shows, and is no letter or digit.
func isSign(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }

var strayMark = regexp.MustCompile(`[;,.\\@#$%^&*+=<>~|\]]\pL|\pL\[|;;|,,`)

// strayMarks reports whether punctuation stands where a writer would not put it.
func (c textStats) strayMarks() bool {
	const checked = 2000 // bytes; the pattern is slow
	return strings.Count(c.sample, "[") != strings.Count(c.sample, "]") || strayMark.MatchString(c.sample[:min(len(c.sample), checked)])
}

// equalLengths reports whether there are enough lengths, and all but the last are alike.
// One in ten may differ, as a typing mistake.
func equalLengths(lengths []int, least int) bool {
	if len(lengths) < least {
		return false
	}
	slips := 0
	for _, n := range lengths[:len(lengths)-1] {
		if n != lengths[0] {
			slips++
		}
	}
	return slips <= len(lengths)/10
}

// grouped reports whether the text is in groups of one size: four or more of the usual five characters, or seven of any size.
func (c textStats) grouped() bool {
	return equalLengths(c.fields, 7) || equalLengths(c.fields, 4) && c.fields[0] == 5
}

// unspaced reports whether what parts the symbols of a kind is too regular, or too scarce, to part words.
func (c textStats) unspaced(k kind) bool {
	const longestMeanWord = 16 // characters, which is about three times that of prose
	pieces := len(c.fields)
	if k <= anyLetters {
		pieces += c.marksBeforeLetters
	}
	if pieces == 1 {
		return c.all() > longestMeanWord/2 // restoring its word breaks may still leave it one word
	}
	return c.grouped() || len(c.fields) == len(c.lines) && c.all() > longestMeanWord*pieces
}

// spacings lists the ways to take blank space, the likeliest first. Lines of one length,
// over 15 characters, were probably cut without regard to words.
func (c textStats) spacings(k kind, flag bool) []spacing {
	switch cut := len(c.lines) > 1 && equalLengths(c.lines, 2) && c.lines[0] > 15; {
	case k >= numbers:
		return []spacing{spaced} // they work out their own
	case c.unspaced(k) && !flag:
		return []spacing{unspaced, spaced}
	case cut && len(c.lines) > 2:
		return []spacing{wrapped, spaced, unspaced}
	case cut:
		return []spacing{spaced, wrapped, unspaced}
	}
	return []spacing{spaced, unspaced}
}
