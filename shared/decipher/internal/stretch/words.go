package stretch

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// A scoredWord is a range of bytes of the input, with its cost as each fit.
type scoredWord struct {
	start, end int
	costs      [3]ngram.Cost
	// aloneCost, if not zero, is the cost of assuming that just this word is in the clear.
	aloneCost   ngram.Cost
	capitalised bool
}

// The costs of a word that is no language: one for each letter, and one for its length if
// the puzzle shows that. A restored word was picked for reading well, so its letters cost less.
const randomLetter, randomLength, restoredLetter = 4.75 * ngram.Bit, 2.5 * ngram.Bit, 4.125 * ngram.Bit

// The costs of assuming that a capitalised word, a capitalised one of three letters, or any other, was left
// in the clear. Three letters often spell something by chance, so they need more evidence.
const clearName, clearShortName, clearWord = 10 * ngram.Bit, 16 * ngram.Bit, 22 * ngram.Bit

const (
	// A run of fewLettersRun letters with only three different ones is never prose, though it may spell words.
	fewLettersRun = 16
	// A run of longestNumber characters that are no symbols is more than a date or a
	// position, and may be a cipher in other symbols.
	longestNumber = 32
	// certain is a cost that outweighs any switch.
	certain = 100 * ngram.Bit
)

// scoreWords yields the words of the plaintext. It takes no account of their
// order, which makes it quick, and fair to lists and odd phrasing.
func scoreWords(text string, cells iter.Seq[read.Cell], model *ngram.Model, spaced bool) iter.Seq[scoredWord] {
	return func(yield func(scoredWord) bool) {
		s := wordScorer{text: text, model: model, words: model.Words(), spaced: spaced, exempt: codeLike(text)}
		at, lineStart, lastLine := 0, 0, 0
		for cell := range cells {
			start := at
			at += len(cell.Text)
			if c, _ := utf8.DecodeRuneInString(cell.Plain); cell.Mark == "" && (cell.Symbol != "" || len(cell.Text) <= 3 && unicode.IsLetter(c)) {
				s.add(c, start, at)
				typed, _ := utf8.DecodeRuneInString(cell.Text)
				s.inSigns = s.inSigns || !unicode.IsLetter(typed)
				continue
			}
			// A line's end may be where another cipher starts, unless the lines are cut to one length.
			endsWord := cell.Plain != ""
			if strings.Contains(cell.Text, "\n") {
				endsWord = endsWord || start-lineStart != lastLine
				lineStart, lastLine = at, start-lineStart
			}
			if !endsWord {
				continue
			}
			if len(s.letters) > 0 && !yield(s.finish(cell.Plain)) {
				return
			}
			if body := strings.TrimSpace(strings.TrimLeft(cell.Text, `.,;:?!"”`)); cell.Mark == "" && len(body) >= longestNumber && MayBeCipher(body) {
				// A full stop that starts a line is the dot of a code.
				if _, rest, ok := strings.Cut(cell.Text, "\n"); ok && len(strings.TrimSpace(rest)) > len(body) {
					body = strings.TrimSpace(rest)
				}
				start += strings.Index(cell.Text, body)
				if !yield(scoredWord{start: start, end: start + len(body), costs: [3]ngram.Cost{certain, certain, 0}}) {
					return
				}
			}
		}
		if len(s.letters) > 0 {
			yield(s.finish(""))
		}
	}
}

// MayBeCipher reports whether text that holds no symbols is long and varied, unlike a ruled line.
func MayBeCipher(text string) bool {
	counts, total := map[rune]int{}, 0
	for _, r := range text {
		if !unicode.IsSpace(r) {
			counts[r]++
			total++
		}
	}
	for _, n := range counts {
		if 5*n > 4*total {
			return false
		}
	}
	return total >= longestNumber
}

var flagOrAddress = regexp.MustCompile(`^(?:\w*\{\S+\}|[\w.+-]+@\w\S*|\w+://\S+|(?:\w+_)+\w+)`)

// codeLike returns the ranges of the flags, addresses and identifiers in text. They need not be language.
func codeLike(text string) (ranges [][2]int) {
	const longest = 200 // bytes
	for at := 0; ; {
		next := strings.IndexAny(text[at:], "{@/_")
		if next < 0 {
			return ranges
		}
		start := at + len(strings.TrimRightFunc(text[at:at+next], func(r rune) bool { return r == '.' || r == ':' || unicode.IsLetter(r) || unicode.IsDigit(r) }))
		at += next + 1
		if found := flagOrAddress.FindString(text[start:min(len(text), start+longest)]); found != "" {
			at = max(at, start+len(found))
			ranges = append(ranges, [2]int{start, at})
		}
	}
}

type wordScorer struct {
	text   string
	model  *ngram.Model
	words  *ngram.Words
	spaced bool
	exempt [][2]int // the ranges from codeLike that are still to come

	letters, typed []uint8
	start, end     int
	inSigns        bool // some letter of the word is written as a digit or another sign
	afterElision   bool
	run            fewLetters
}

// fewLetters follows how long a text has kept to three different letters.
type fewLetters struct {
	// recent has the last four different letters, latest first, and lastSeen their
	// numbers among all the letters, of which there have been count.
	recent   [4]rune
	lastSeen [4]int
	count    int
}

func (f *fewLetters) add(letter rune) {
	i := 0
	for i < len(f.recent)-1 && f.recent[i] != letter {
		i++
	}
	for ; i > 0; i-- {
		f.recent[i], f.lastSeen[i] = f.recent[i-1], f.lastSeen[i-1]
	}
	f.count++
	f.recent[0], f.lastSeen[0] = letter, f.count
}

func (f *fewLetters) long() bool { return f.count-f.lastSeen[3] >= fewLettersRun }

// WithShortRuns cuts short each run of few letters in text. It needs no key.
func WithShortRuns(text string) string {
	var run fewLetters
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			run.add(r)
		}
		if run.long() {
			return -1
		}
		return r
	}, text)
}

func (s *wordScorer) add(letter rune, start, end int) {
	if len(s.letters) == 0 {
		s.start = start
	}
	s.letters, s.end = s.model.Alphabet.Append(s.letters, letter), end
	s.run.add(letter)
}

// finish scores the word so far. next is the plaintext that follows it.
func (s *wordScorer) finish(next string) scoredWord {
	n := ngram.Cost(min(len(s.letters), 1<<16))
	random := restoredLetter * n
	if s.spaced {
		random = randomLetter*n + randomLength
	}
	w := scoredWord{start: s.start, end: s.end, costs: [3]ngram.Cost{s.cost(s.letters[:n]), s.costAsTyped(random), random}}
	c, size := utf8.DecodeRuneInString(next)
	elides := ngram.IsApostrophe(c) && size == len(next)
	for len(s.exempt) > 0 && s.exempt[0][1] <= s.start {
		s.exempt = s.exempt[1:]
	}
	switch {
	case len(s.exempt) > 0 && s.exempt[0][0] <= s.start, n <= 2 && (elides || s.afterElision):
		w.costs[UnderKey] = min(w.costs[UnderKey], random)
	case s.run.long():
		w.costs[UnderKey], w.costs[AsTyped] = max(w.costs[UnderKey], 2*random), 2*random
	case s.spaced && !s.inSigns && len(s.typed) == int(n):
		s.allowAlone(&w)
	}
	s.letters, s.inSigns, s.afterElision = s.letters[:0], false, elides
	return w
}

// allowAlone lets a word be clear text by itself. Setters often leave a name so, and now and then miss another word.
func (s *wordScorer) allowAlone(w *scoredWord) {
	const shortestName, shortestWord = 3, 4 // letters; shorter ones tell too little
	first, size := utf8.DecodeRuneInString(s.text[w.start:])
	second, _ := utf8.DecodeRuneInString(s.text[w.start+size:])
	if len(s.typed) >= shortestName && unicode.IsUpper(first) && unicode.IsLower(second) {
		w.aloneCost, w.costs[AsTyped] = clearName, s.cost(s.typed)
		if w.capitalised = true; len(s.typed) == shortestName {
			w.aloneCost = clearShortName
		}
	} else if len(s.typed) >= shortestWord {
		w.aloneCost = clearWord
	}
}

func (s *wordScorer) cost(letters []uint8) ngram.Cost {
	w := s.words.Find(letters)
	if w == ngram.Unknown {
		return s.words.Cost(ngram.NoContext, w) + s.words.Spell(letters)
	}
	return s.words.Cost(ngram.NoContext, w)
}

// costAsTyped is the word's share, by length, of the cost of the typed words that
// it overlaps. One that the lexicon lacks costs more than random letters do.
func (s *wordScorer) costAsTyped(random ngram.Cost) ngram.Cost {
	const unknownLetter = 7 * ngram.Bit // for each letter of such a word
	if s.inSigns {
		return 2 * random
	}
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	before, after := s.text[max(0, s.start-ngram.MaxWordLength):s.start], s.text[s.end:min(len(s.text), s.end+ngram.MaxWordLength)]
	start := s.start - len(before) + len(strings.TrimRightFunc(before, unicode.IsLetter))
	end := s.end + len(after) - len(strings.TrimLeftFunc(after, unicode.IsLetter))
	sum := 0
	for word := range strings.FieldsFuncSeq(s.text[start:end], notLetter) {
		s.typed = s.typed[:0]
		for _, r := range word {
			s.typed = s.model.Alphabet.Append(s.typed, r)
		}
		if w := s.words.Find(s.typed); w != ngram.Unknown {
			sum += int(s.words.Cost(ngram.NoContext, w))
		} else {
			sum += unknownLetter * len(word)
		}
	}
	return ngram.Cost(min(sum*(s.end-s.start)/(end-start), 1<<24))
}
