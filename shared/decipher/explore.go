package decipher

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"lmcipher/shared/decipher/internal/clock"
	"lmcipher/shared/decipher/internal/search"
	"lmcipher/shared/decipher/keyed"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

// A call is what the solvers of one call of Solve share.
type call struct {
	ctx      context.Context
	models   Library
	timedOut bool
	// ownKeys counts the stretches that were searched by themselves, and failures those that were not solved.
	ownKeys, failures int
}

// A solver solves one text under one set of options.
type solver struct {
	Options
	*call

	// first is the likeliest reading in the first language, and other the best of
	// the rest. Only they get more work. Either may be nil.
	first, other *attempt
	refusal      error // why a likely reading could not be tried
}

// hurry reports whether time is up.
func (s *solver) hurry() bool {
	if clock.Err(s.ctx) != nil {
		s.timedOut = true
	}
	return s.timedOut
}

func (s *solver) tell(p Progress) {
	if s.Progress != nil {
		s.Progress(p)
	}
}

// An attempt is the search of one reading in one language.
type attempt struct {
	*search.Search
	efforts int
	// handicap is what it costs to be an unlikely reading, or language.
	handicap ngram.Cost
	// suspect says that only a solution beyond doubt counts.
	suspect bool

	// The answer is given for all of frame's text. shown is the reading of frame's puzzle,
	// which is more than was searched if there are stretches.
	frame     frame
	shown     *puzzle.Reading
	stretches []stretch
	// uncovered says that some text is neither searched nor in a stretch.
	uncovered bool
	// lastBreaks are the word breaks under lastKey, which take long to find in a long text.
	lastKey, lastBreaks []byte
}

// counts reports whether an attempt other than the first may be the answer.
func (a *attempt) counts() bool {
	v := a.verdict()
	return v == Solved || v == Uncertain && !a.suspect
}

func (a *attempt) beats(b *attempt) bool {
	return a.standing().evidence-a.handicap > b.standing().evidence-b.handicap
}

// The handicaps of a language other than the first, and of each later reading.
const otherLanguage, unlikelyReading = 12 * ngram.Bit, 6 * ngram.Bit

// explore spends little on each reading and language until one reads well, and
// more on the likeliest if none is beyond doubt. model is the first language's,
// and known says that no other need be tried.
func (s *solver) explore(text string, model *ngram.Model, known bool) (*attempt, error) {
	s.first, s.other, s.refusal = nil, nil, nil
	most, mostInOthers := 8, 2 // readings
	if s.Homophonic {
		most, mostInOthers = 2, 1
	}
	s.tryReadings(text, model, 0, most)
	for _, language := range fallbacks[1:] {
		if best := s.best(); s.Language != "" || known || best != nil && (best.readsWell() || s.hurry()) {
			break
		}
		if model, err := s.models(s.ctx, language); err == nil {
			s.tryReadings(text, model, otherLanguage, mostInOthers)
		}
	}
	s.deepen()
	best := s.best()
	if best == nil {
		return nil, cmp.Or(s.refusal, errors.New("the input has no letters, and too few other symbols, to solve"))
	}
	best.CheckCribs()
	if len(best.Candidates()) > 0 {
		return best, nil
	}
	if len(s.Cribs) > 0 {
		return nil, errors.New("the crib fits nowhere in the puzzle, given the pattern of its letters, its word breaks and any hints")
	}
	return nil, errors.New("no key fits the hints")
}

// deepen gives further efforts to the likeliest attempts, until the best is settled.
func (s *solver) deepen() {
	for {
		best := s.best()
		// The exact search needs only the reading and the language.
		if best == nil || best.settled() || s.Exact && best.readsWell() || s.hurry() {
			return
		}
		// A hard puzzle reads no better in its own language than in the others.
		next := s.first
		if best.readsWell() || next == nil {
			next = best
		} else if s.other != nil && s.other.efforts < next.efforts && s.other.beats(next) {
			next = s.other
		}
		if next.efforts == search.Efforts {
			return
		}
		s.work(next)
	}
}

// tryReadings goes on until some reading is beyond doubt.
func (s *solver) tryReadings(text string, model *ngram.Model, handicap ngram.Cost, most int) {
	// punctuationInDoubt says that some marks may be symbols, however well the text reads without them.
	solved, punctuationInDoubt := false, false
	for reading := range puzzle.Readings(text, model.Alphabet, s.Homophonic) {
		best := s.best()
		if reading.MarksAsSymbols && !punctuationInDoubt && s.refusal == nil {
			continue
		}
		if best != nil && (most <= 0 || s.hurry() || !reading.Blanked && !reading.MarksAsSymbols && (solved || reading.FarFetched && best.readsWell())) {
			return
		}
		problem, err := s.problem(reading, model)
		if err != nil {
			// Once the plain reading is refused, what only gets round that must prove itself.
			if s.first == nil && !reading.FarFetched && !reading.Cased {
				s.refusal = cmp.Or(s.refusal, err)
			}
			continue
		}
		a := &attempt{Search: search.New(problem, s.hurry), handicap: handicap, shown: reading}
		a.suspect = reading.FarFetched || s.refusal != nil || s.Exact && s.first != nil
		s.work(a)
		s.place(a)
		punctuationInDoubt = punctuationInDoubt || reading.StrayMarks || a.followsKeyboard()
		// Text with a letter for each space can be solved, but never with ease.
		if solved = solved || a.readsWell() && a.verdict() == Solved; solved && a.standing().strain <= easy && !punctuationInDoubt {
			return
		}
		most--
		if s.first != nil {
			handicap += unlikelyReading
		}
	}
}

// place keeps an attempt if it is the first, or the best of the rest.
func (s *solver) place(a *attempt) {
	switch {
	case s.first == nil && !a.suspect:
		s.first = a
	case s.other == nil, a.counts() && !s.other.counts(), a.counts() == s.other.counts() && a.beats(s.other):
		s.other = a
	}
}

func (s *solver) problem(reading *puzzle.Reading, model *ngram.Model) (p search.Problem, err error) {
	p = search.Problem{Reading: reading, Model: model, Homophonic: s.Homophonic}
	if p.Allowed, err = reading.Allow(puzzle.Rules{Hints: s.Hints, NoSelf: s.NoSelf, Homophonic: s.Homophonic}); err != nil {
		if !s.Homophonic && len(reading.Symbols) > model.Alphabet.Len() {
			err = Note{err.Error() + "; it may be a cipher in which a letter has several symbols", "homophonic"}
		}
		return p, err
	}
	for _, text := range s.Cribs {
		crib, err := puzzle.NewCrib(model.Alphabet, text)
		if err != nil {
			return p, err
		}
		p.Cribs = append(p.Cribs, crib)
	}
	if s.Homophonic {
		return p, nil
	}
	places := reading.Places()
	if places == nil && s.Alphabet != "" {
		return p, fmt.Errorf("a %s alphabet needs symbols that have an order: letters, or the numbers from 1", s.Alphabet)
	}
	p.Judge = keyed.NewJudge(model, len(reading.Symbols), places, keyed.Family(s.Alphabet), func() *ngram.Model {
		english, _ := s.models(s.ctx, "en") // a library may well lack it
		return english
	})
	return p, nil
}

func (s *solver) work(a *attempt) {
	s.tell(Progress{Stage: "searching", Language: a.Model.Name})
	a.Run(a.efforts)
	a.efforts++
}

// best returns the attempt that would be the answer, or nil.
func (s *solver) best() *attempt {
	if s.other != nil && s.other.counts() && (s.first == nil || s.other.beats(s.first)) {
		return s.other
	}
	return s.first
}
