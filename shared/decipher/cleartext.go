package decipher

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/ngram"
)

// exploreCipher explores text without the pieces that are not enciphered. Those
// are guessed from how they read, and then checked against the key that was found.
func (s *solver) exploreCipher(text string, model *ngram.Model) (*attempt, error) {
	var tried []*attempt
	try := func(f stretch.Split) (*attempt, error) {
		if i := slices.IndexFunc(tried, func(a *attempt) bool { return slices.Equal(a.split.Pieces, f.Pieces) }); i >= 0 {
			return tried[i], nil
		}
		a, err := s.explore(f.Cipher(), model, false)
		if err == nil {
			a.split, tried = f, append(tried, a)
		}
		return a, err
	}
	guess := s.guessClear(text, model)
	whole := guess.Excluding(func(int) bool { return false })
	if len(whole.Pieces) == 1 {
		return try(whole)
	}
	best, err := try(guess)
	// A key that changes few letters leaves cipher readable, and the rest may be too short to show that.
	if !guess.Whole() && (err != nil || (best.verdict() != Solved || best.changesFewLetters()) && !s.expired()) {
		if a, e := try(whole); err != nil || e == nil && a.verdict() == Solved && a.improves(guess) {
			best, err = a, e
		}
	}
	if err != nil || best.verdict() == Unreadable {
		return best, err
	}
	if f := s.excludeClear(best); !slices.Equal(f.Pieces, best.split.Pieces) && !s.expired() {
		if a, err := try(f); err == nil && (a.verdict() == Solved || a.verdict() == best.verdict()) {
			return a, nil
		}
	}
	return best, nil
}

// guessClear returns a split of text that excludes what seems, without a key, not to be enciphered.
func (s *solver) guessClear(text string, model *ngram.Model) stretch.Split {
	if s.guess.Text != text || s.guess.Pieces == nil {
		if s.guess = stretch.NewSplit(text); len(s.guess.Pieces) > 1 {
			s.guess = stretch.GuessClear(s.guess, model)
		}
	}
	return s.guess
}

// substantial matches a piece with six letters, a label or an attribution. Any other
// piece may be the end of a wrapped cipher that happens to spell a word.
var substantial = regexp.MustCompile(`(?:\pL\PL*){6}|\pL{3}:$|^[-–—―~]\s*\pL{3}`)

// excludeClear excludes just the pieces that read clearly better as they stand
// than under an attempt's key. A piece in doubt is deciphered.
func (s *solver) excludeClear(a *attempt) stretch.Split {
	// In bits of language: clear text has at least the first, which a name may fall to, and beats
	// its deciphered form by the second, which one word seldom does by chance.
	const leastBits, margin = -stretch.ClearBits, stretch.ClearBits + 4
	f, plain := a.split, a.deciphered()
	settled := f.Excluding(func(i int) bool {
		text := f.Of(f.Pieces[i])
		if !f.Pieces[i].Excluded && !f.Short() || !substantial.MatchString(text) && !stretch.LinkOrClue.MatchString(text) {
			return false
		}
		underKey := stretch.LanguageBits(a.Model, plain[i])
		better := func(m *ngram.Model) bool { return stretch.AsTypedBits(m, text) >= max(leastBits, underKey+margin) }
		if better(a.Model) {
			return true
		}
		// Puzzles in other languages often come with English instructions.
		if a.Model.Name == english || underKey > 0 && !f.Pieces[i].Excluded {
			return false
		}
		model, err := s.models(s.ctx, english)
		return err == nil && better(model)
	})
	if settled.Cipher() == "" {
		return f
	}
	return settled
}

// changesFewLetters reports whether most symbols stand for themselves under the attempt's key.
func (a *attempt) changesFewLetters() bool {
	key := a.Best().Letters
	same := a.Reading.Names(func(symbol int) bool { return a.Reading.Symbols[symbol].Letter == int(key[symbol]) })
	return 2*len(same) > len(key)
}

// improves reports whether what f excludes reads better under the attempt's key.
func (a *attempt) improves(f stretch.Split) bool {
	var gain float64
	decipher := a.letterByLetter()
	for _, p := range f.Pieces {
		if p.Excluded {
			gain += stretch.LanguageBits(a.Model, decipher(f.Of(p))) - stretch.AsTypedBits(a.Model, f.Of(p))
		}
	}
	return gain > 0
}

// deciphered returns what the best key makes of each piece that is excluded, and of all in a short text.
func (a *attempt) deciphered() []string {
	f, key := a.split, a.Best()
	plain := make([]string, len(f.Pieces))
	if f.Short() {
		at, i := 0, 0
		for cell := range a.cells(key, a.breaks(key)) {
			for i+1 < len(f.Pieces) && at >= f.Pieces[i+1].Start {
				i++
			}
			if at < f.Pieces[i].End {
				plain[i] += cell.Plain
			}
			at += len(cell.Text)
		}
	}
	if !f.Whole() {
		decipher := a.letterByLetter()
		for i, p := range f.Pieces {
			if p.Excluded {
				plain[i] = decipher(f.Of(p))
			}
		}
	}
	return plain
}

// letterByLetter applies the best key to other text. A letter that the key lacks is
// left alone if a third of the others are, and otherwise becomes the alphabet's last.
func (a *attempt) letterByLetter() func(string) string {
	key, alphabet := a.Best(), a.Model.Alphabet
	answer := a.describe(key)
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
