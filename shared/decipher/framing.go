package decipher

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/ngram"
)

// evident is the clarity, in bits, that a frame needs. Cipher seldom has it by chance.
const evident = 8

// exploreFramed explores text without the pieces that are not enciphered. Those
// are guessed from how they read, and then settled by the key that was found.
func (s *solver) exploreFramed(text string, model *ngram.Model) (*attempt, error) {
	var tried []*attempt
	try := func(f frame) (*attempt, error) {
		if i := slices.IndexFunc(tried, func(a *attempt) bool { return slices.Equal(a.frame.pieces, f.pieces) }); i >= 0 {
			return tried[i], nil
		}
		a, err := s.explore(f.puzzle(), model, false)
		if err == nil {
			a.frame, tried = f, append(tried, a)
		}
		return a, err
	}
	whole := newFrame(text)
	if len(whole.pieces) == 1 {
		return try(whole)
	}
	guess := guessFrame(whole, model)
	best, err := try(guess)
	// A key that changes few letters leaves cipher readable, and the rest may be too short to show that.
	if !guess.empty() && (err != nil || best.verdict() != Solved && !s.hurry()) {
		if a, e := try(whole); err != nil || e == nil && a.verdict() == Solved && a.mends(guess) {
			best, err = a, e
		}
	}
	if err != nil || best.verdict() == Unreadable {
		return best, err
	}
	if f := s.settleFrame(best); !slices.Equal(f.pieces, best.frame.pieces) && !s.hurry() {
		if a, err := try(f); err == nil && (a.verdict() == Solved || a.verdict() == best.verdict()) {
			return a, nil
		}
	}
	return best, nil
}

// guessFrame takes for the puzzle the run of pieces that is least like language.
// What is on either side of it is set aside, if it clearly is language.
func guessFrame(f frame, model *ngram.Model) frame {
	sums := make([]float64, len(f.pieces)+1) // of the clarity before each piece
	from, to, start := 0, 0, 0
	for i, p := range f.pieces {
		if text := f.of(p); len(text) > longestFrame {
			sums[i+1] = sums[i] - longestFrame // too long to be set aside, so it counts as cipher
		} else {
			sums[i+1] = sums[i] + clarityAsIs(model, text) - float64(nonLetters(model, text))
		}
		if sums[i+1]-sums[start] < sums[to]-sums[from] {
			from, to = start, i+1
		}
		if sums[i+1] >= sums[start] {
			start = i + 1
		}
	}
	found := sums[to]-sums[from] <= -evident/4
	head, tail := found && sums[from] >= evident, found && sums[len(f.pieces)]-sums[to] >= evident
	return f.with(func(i int) bool { return head && i < from || tail && i >= to })
}

// substantial is a piece of six letters, a label or an attribution. Any other
// may be the end of a wrapped cipher that happens to spell a word.
var substantial = regexp.MustCompile(`(?:\pL\PL*){6}|\pL{3}:$|^[-–—―~]\s*\pL{3}`)

// settleFrame sets aside just the pieces that read clearly better as they stand
// than under an attempt's key. A piece in doubt is deciphered.
func (s *solver) settleFrame(a *attempt) frame {
	// The first is as unclear as a name may be, and the second more than a word gains by chance on another.
	const faint, margin = -evident, evident + 4
	f, plain := a.frame, a.deciphered()
	settled := f.with(func(i int) bool {
		text := f.of(f.pieces[i])
		if !f.pieces[i].aside && !f.short() || !substantial.MatchString(text) && !jargon.MatchString(text) {
			return false
		}
		underKey := clarity(a.Model, plain[i])
		better := func(m *ngram.Model) bool { return clarityAsIs(m, text) >= max(faint, underKey+margin) }
		if better(a.Model) {
			return true
		}
		// Puzzles in other languages often come with English instructions.
		if a.Model.Name == fallbacks[0] || underKey > 0 && !f.pieces[i].aside {
			return false
		}
		english, err := s.models(s.ctx, fallbacks[0])
		return err == nil && better(english)
	})
	if settled.puzzle() == "" {
		return f
	}
	return settled
}

// mends reports whether what f sets aside reads better under the attempt's key.
func (a *attempt) mends(f frame) bool {
	var gain float64
	decipher := a.letterByLetter()
	for _, p := range f.pieces {
		if p.aside {
			gain += clarity(a.Model, decipher(f.of(p))) - clarityAsIs(a.Model, f.of(p))
		}
	}
	return gain > 0
}

// deciphered returns what the best key makes of each piece that is set aside, and of all in a short text.
func (a *attempt) deciphered() []string {
	f, key := a.frame, a.Candidates()[0].Key
	plain := make([]string, len(f.pieces))
	if f.short() {
		at, i := 0, 0
		for cell := range a.cells(key, a.breaks(key)) {
			for i+1 < len(f.pieces) && at >= f.pieces[i+1].start {
				i++
			}
			if at < f.pieces[i].end {
				plain[i] += cell.Plain
			}
			at += len(cell.Text)
		}
	}
	if !f.empty() {
		decipher := a.letterByLetter()
		for i, p := range f.pieces {
			if p.aside {
				plain[i] = decipher(f.of(p))
			}
		}
	}
	return plain
}

// letterByLetter applies the best key to other text. A letter that the key lacks is
// left alone if many others are, and otherwise becomes the alphabet's last.
func (a *attempt) letterByLetter() func(string) string {
	key, alphabet := a.Candidates()[0].Key, a.Model.Alphabet
	answer := a.explained(key)
	changed := 0
	for symbol, letter := range answer.Key {
		if !strings.EqualFold(symbol, letter) {
			changed++
		}
	}
	return func(text string) string {
		return strings.Map(func(r rune) rune {
			if letter := answer.Key[string(ngram.Capital(r))]; letter != "" {
				r, _ = utf8.DecodeRuneInString(letter)
			} else if alphabet.Index(r) >= 0 && 3*changed > 2*len(answer.Key) {
				r = alphabet.Rune(alphabet.Space() - 1)
			}
			return r
		}, text)
	}
}

// clarity is how much likelier text's letters are as language than as cipher, in bits.
func clarity(model *ngram.Model, text string) float64 {
	const letter, wordLength = 4.7, 2.5
	words := strings.Fields(model.Alphabet.Decode(model.Alphabet.Encode(text)))
	letters := utf8.RuneCountInString(strings.Join(words, ""))
	return letter*float64(letters) + wordLength*float64(len(words)) - model.WordBits(strings.Join(words, " "))
}

// jargon is what frames often hold, and a model of prose does not know: links, clues and a few words.
var jargon = regexp.MustCompile(`(?i)(?:https?://|www\.)\S+|^[a-z] ?= ?[a-z]\b|\b(?:cipher|crypto)\w*`)

// clarityAsIs is clarity for text that may be a frame.
func clarityAsIs(model *ngram.Model, text string) float64 {
	const term = 30
	parts := jargon.Split(text, -1)
	return clarity(model, strings.Join(parts, " ")) + term*float64(len(parts)-1)
}

// nonLetters counts the characters that would be symbols only in a cipher that is not written in letters.
func nonLetters(model *ngram.Model, text string) (n int) {
	for _, r := range text {
		if !unicode.IsSpace(r) && model.Alphabet.Index(r) < 0 {
			n++
		}
	}
	return n
}
