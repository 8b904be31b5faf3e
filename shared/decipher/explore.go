package decipher

import (
	"cmp"
	"context"
	"errors"

	"lmcipher/shared/decipher/internal/clock"
	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/decipher/internal/verdict"
	"lmcipher/shared/ngram"
)

var errNoSymbols = errors.New("the input has no letters, and too few other symbols, to solve")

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
	// mostEfforts, if not zero, cuts short a search that is unlikely to succeed.
	mostEfforts int
	// looked is the text that has had its first look and no more, and guess the last text to be parted from clear text.
	looked string
	guess  stretch.Split
}

// expired reports whether time is up, and notes it for the result.
func (s *solver) expired() bool {
	if clock.Err(s.ctx) != nil {
		s.timedOut = true
	}
	return s.timedOut
}

// showProgress calls Options.Progress, if there is one.
func (s *solver) showProgress(p Progress) {
	if s.Progress != nil {
		s.Progress(p)
	}
}

// What it costs to assume a language other than the first, and each later reading.
const otherLanguageCost, laterReadingCost = 12 * ngram.Bit, 6 * ngram.Bit

// explore gives a quick search to each reading and language until one reads well, and
// longer ones to the likeliest if doubt remains. model is the first language's,
// and known says that no other need be tried.
func (s *solver) explore(text string, model *ngram.Model, known bool) (*attempt, error) {
	s.firstLook(text, model)
	s.looked = ""
	mostInOthers := 2 // readings
	if s.Homophonic {
		mostInOthers = 1
	}
	for _, language := range otherLanguages {
		if best := s.best(); s.Language != "" || known || best != nil && (best.measure().ReadsWell() || best.hasTooFewSymbols() || s.expired()) {
			break
		}
		if model, err := s.models(s.ctx, language); err == nil {
			s.tryReadings(text, model, otherLanguageCost, mostInOthers)
		}
	}
	s.deepen()
	best := s.best()
	if best == nil {
		return nil, cmp.Or(s.refusal, errNoSymbols)
	}
	best.CheckCribs()
	if best.Best() != nil {
		return best, nil
	}
	if len(s.Cribs) > 0 {
		return nil, errors.New("the crib fits nowhere in the puzzle, given the pattern of its letters, its word breaks and any hints")
	}
	return nil, errors.New("no key fits the hints")
}

// firstLook gives a first effort to a text's readings in one language, unless that has just been done.
func (s *solver) firstLook(text string, model *ngram.Model) {
	if s.looked == text && text != "" {
		return
	}
	s.first, s.other, s.refusal, s.looked = nil, nil, nil, text
	most := 8 // readings
	if s.Homophonic {
		most = 2
	}
	s.tryReadings(text, model, 0, most)
}

// deepen gives further efforts to the likeliest attempts, until more is unlikely to help.
func (s *solver) deepen() {
	for {
		best := s.best()
		// The exact search needs only the reading and the language.
		if best == nil || best.converged() || s.Exact && best.measure().ReadsWell() || s.expired() {
			return
		}
		// Until a hard puzzle is solved it reads no better in its own language than in the
		// others, so the first attempt gets the work unless another has pulled ahead.
		next := s.first
		if best.measure().ReadsWell() || next == nil {
			next = best
		} else if s.other != nil && s.other.efforts < next.efforts && s.other.beats(next) {
			next = s.other
		}
		if next.efforts == cmp.Or(s.mostEfforts, family.Efforts) {
			return
		}
		s.work(next)
	}
}

// tryReadings gives a first effort to up to most readings, and stops early at one
// that is solved as plain prose. assumed is the cost of assuming model's language.
func (s *solver) tryReadings(text string, model *ngram.Model, assumed ngram.Cost, most int) {
	// punctuationInDoubt says that some marks may be symbols, however well the text reads without them.
	solved, punctuationInDoubt := false, false
	for reading := range read.Readings(text, model.Alphabet, s.Homophonic) {
		if reading.MarksAsSymbols && !punctuationInDoubt && s.refusal == nil {
			continue
		}
		// A variant of the reading before may be right even though that one reads fairly well.
		best, variant := s.best(), reading.SymbolForSpace || reading.MarksAsSymbols
		if best != nil && (most <= 0 || s.expired() || !variant && (solved || reading.Unlikely && best.measure().ReadsWell())) {
			return
		}
		tried := false
		for _, f := range families {
			a := s.try(f, reading, model, assumed)
			if a == nil {
				continue
			}
			m, key := a.measure(), a.Best()
			tried, solved = true, solved || m.ReadsWell() && m.Level() == verdict.Solved
			punctuationInDoubt = punctuationInDoubt || reading.StrayMarks || key != nil && a.Reading.FollowsKeyboard(key.Letters)
			// Text in which each space was taken for a letter can be solved, but does not pass as prose.
			if solved && m.IsProse() && !punctuationInDoubt {
				return
			}
		}
		if tried {
			most--
		}
		if tried && s.first != nil {
			assumed += laterReadingCost
		}
	}
}

// try gives a first effort to one family on one reading. It returns nil if they do not go together.
func (s *solver) try(f family.Family, reading *read.Reading, model *ngram.Model, assumed ngram.Cost) *attempt {
	if f.Homophonic() != s.Homophonic {
		return nil
	}
	a, err := s.start(f, reading, model)
	if err != nil {
		if s.first == nil && !reading.Unlikely && !reading.Cased {
			s.refusal = cmp.Or(s.refusal, err)
		}
		return nil
	}
	// Once the plain reading is refused, one that only gets round the refusal must prove itself.
	a.mustBeSolved = reading.Unlikely || s.refusal != nil || s.Exact && s.first != nil
	a.assumed += assumed
	s.work(a)
	s.place(a)
	return a
}

// place keeps an attempt if it is the first, or the best of the rest.
func (s *solver) place(a *attempt) {
	switch {
	case s.first == nil && !a.mustBeSolved:
		s.first = a
	case s.other == nil, a.eligible() && !s.other.eligible(), a.eligible() == s.other.eligible() && a.beats(s.other):
		s.other = a
	}
}

// start returns an attempt that has had no work yet, or says why the family rules the reading out.
func (s *solver) start(f family.Family, reading *read.Reading, model *ngram.Model) (*attempt, error) {
	p := family.Problem{Reading: reading, Model: model, Rules: s.rules(), Alphabet: s.Alphabet, Expired: s.expired, Share: s.Share}
	p.English = func() *ngram.Model {
		model, _ := s.models(s.ctx, english) // a library may well lack it
		return model
	}
	cost, err := f.Cost(p)
	if errors.As(err, new(read.TooManySymbols)) {
		return nil, Note{err.Error() + "; it may be a cipher in which a letter has several symbols", "homophonic"}
	} else if err != nil {
		return nil, err
	}
	for _, text := range s.Cribs {
		crib, err := read.NewCrib(model.Alphabet, text)
		if err != nil {
			return nil, err
		}
		p.Cribs = append(p.Cribs, crib)
	}
	pool, err := f.Start(p)
	if err != nil {
		return nil, err
	}
	a := &attempt{Pool: pool, homophonic: f.Homophonic(), chance: pool.Scorer.Chance(), assumed: cost, shown: pool.Reading}
	if a.homophonic {
		a.chance = pool.Scorer.ChanceGivenCounts()
	}
	return a, nil
}

// work gives an attempt its next effort.
func (s *solver) work(a *attempt) {
	s.showProgress(Progress{Stage: "searching", Language: a.Model.Name})
	a.Search.Run(a.efforts)
	a.efforts++
}

// best returns the attempt that would be the answer, or nil.
func (s *solver) best() *attempt {
	if s.other != nil && s.other.eligible() && (s.first == nil || s.other.beats(s.first)) {
		return s.other
	}
	return s.first
}
