package decipher

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/clock"
	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/decipher/internal/family/catalog"
	"lmcipher/shared/decipher/internal/finding"
	"lmcipher/shared/decipher/internal/layer"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/decipher/internal/verdict"
	"lmcipher/shared/ngram"
)

// An identifier finds out what kind of cipher a text is in, by solving it. It tries the quick
// searches on the text and on all that lies under its layers, and then the thorough ones.
type identifier struct {
	*solver
	model     *ngram.Model
	languages map[*ngram.Model]*breaker.Language
	// encoded says that the input is evidently in some code.
	encoded bool
	// answer is set once the search can stop, and err if it must.
	answer *Result
	err    error
	// best has the findings, best first, of the search that has come closest, and bestView their view.
	best     []*finding.Finding
	bestView *view
}

// identify solves a clean text of any kind of cipher. model is the first language's.
func (s *solver) identify(text string, model *ngram.Model) (*Result, error) {
	id := &identifier{solver: s, model: model, languages: map[*ngram.Model]*breaker.Language{}}
	root := id.newView(text, nil)
	root.only = s.Cipher
	views := slices.DeleteFunc(id.unwrap(root), func(v *view) bool { return slices.Contains(layer.Names(), v.only) })
	if s.Cipher == layer.Reversed {
		views = []*view{id.reversed(root)}
	}
	if len(views) == 0 {
		return nil, fmt.Errorf("the text cannot be decoded as %s", s.Cipher)
	}
	id.encoded = views[0].evident()
	for _, step := range []func(*view) bool{id.quickly, id.thoroughly, id.inOtherLanguages} {
		if slices.ContainsFunc(views, step) {
			return id.answer, id.err
		}
	}
	return id.closest(views)
}

// With fewer letters than shortestNamed, a cipher other than a substitution is tried only if it is
// asked for. From longText letters on, statistics say reliably what is worth trying.
const shortestNamed, longText = 20, 150

// quickly runs the quick searches on a view, the likelier first. Like the other steps, it reports whether the search is over.
func (id *identifier) quickly(v *view) bool {
	// Text that is only reversed goes first, or a transposition would turn round its parts.
	if id.asClearText(v) || id.readsBackwards(v) && id.glance(id.reversed(v)) {
		return true
	}
	othersFirst := id.unlikeSubstitution(v)
	if othersFirst && id.search(v, id.model, breaker.Quick) || id.glance(v) || !othersFirst && id.search(v, id.model, breaker.Quick) {
		return true
	}
	back := id.reversed(v)
	return back != nil && len(v.cipher) >= longText && id.quickly(back)
}

// readsBackwards reports whether the end of a view reads as language from right to left.
func (id *identifier) readsBackwards(v *view) bool {
	const sample, fewest = 200, 10 // letters
	letters := v.counted().Letters
	if len(letters) < fewest || v.Name == layer.Reversed || id.model.Alphabet.String() != ngram.Latin {
		return false
	}
	// Most ciphers are told by their letters' frequencies, which spares a puzzle with word breaks the unpacking of a model.
	end, common := slices.Clone(letters[max(0, len(letters)-sample):]), 0
	for _, letter := range end {
		common += min(1, strings.IndexByte("etaoinsrhl", 'a'+letter)+1)
	}
	if 10*common < 6*len(end) {
		return false
	}
	forwards := score.ByLetters(id.model, end)
	slices.Reverse(end)
	return score.ByLetters(id.model, end) < min(forwards, breaker.Readable*ngram.Cost(len(end))) && id.reversed(v) != nil
}

// thoroughly runs the slow searches on a view.
func (id *identifier) thoroughly(v *view) bool {
	long := len(v.cipher) >= longText
	if (!long && v.counted().NotInLetters() == "" || !id.unlikeSubstitution(v)) && id.substitute(v) {
		return true
	}
	back := id.reversed(v)
	return back != nil && !long && id.quickly(back) || id.search(v, id.model, breaker.Thorough) || id.peel(v) ||
		id.bestIsSolved() || id.substitute(v) || id.withHomophones(v) || back != nil && id.search(back, id.model, breaker.Thorough)
}

func (id *identifier) inOtherLanguages(v *view) bool {
	return id.Language == "" && slices.ContainsFunc(otherLanguages, func(name string) bool {
		model, err := id.models(id.ctx, name)
		return err == nil && id.search(v, model, breaker.Quick)
	})
}

// language returns nil if the model's alphabet is not one that the families know.
func (id *identifier) language(model *ngram.Model) *breaker.Language {
	if _, ok := id.languages[model]; !ok {
		id.languages[model] = breaker.NewLanguage(model)
	}
	return id.languages[model]
}

// letters returns a view's cipher as the families take it, or nil if they cannot.
func (id *identifier) letters(v *view, model *ngram.Model) *breaker.Text {
	language := id.language(model)
	if language == nil {
		return nil
	}
	t := *v.counted()
	t.Language, t.Only, t.Reversed, t.Expired = language, v.only, v.Name == layer.Reversed, func() bool { return clock.Err(id.ctx) != nil }
	t.Share = id.Share
	return &t
}

// unlikeSubstitution reports whether a view's statistics point away from a simple substitution.
// That only decides what is tried first.
func (id *identifier) unlikeSubstitution(v *view) bool {
	// Language under one alphabet seldom has a lower index of coincidence, or a lower dependence between neighbours.
	const flat, flatIfShort, independent = 0.055, 0.048, 1.25
	t := v.counted()
	switch n := len(t.Letters); {
	case t.NotInLetters() != "" || t.Distinct() <= 10:
		return true
	case n >= longText:
		return t.Coincidence(1) < flat || t.NeighbourDependence() < independent
	}
	return t.Coincidence(1) < flatIfShort && len(t.Letters) >= 2*shortestNamed
}

// search gives one effort to each family that a view may be of, until one reads well.
func (id *identifier) search(v *view, model *ngram.Model, effort breaker.Effort) bool {
	if v.only == "" && len(v.cipher) < shortestNamed || v.only == catalog.Substitution {
		return false
	}
	t := id.letters(v, model)
	if t == nil {
		return false
	}
	assumed := v.assumed
	if model != id.model {
		assumed += otherLanguageCost
	}
	var cribs [][]uint8
	for _, crib := range id.Cribs {
		cribs = append(cribs, breaker.NewText(model.Alphabet.Decode(model.Alphabet.Encode(crib))).Letters)
	}
	for _, f := range catalog.Families {
		if v.only != "" && !f.Has(v.only) || f.RuleOut(t) != "" || id.best != nil && id.expired() {
			continue
		}
		id.showProgress(Progress{Stage: "searching", Language: model.Name, Cipher: f.Title})
		found := finding.Score(t, f.Keys(t, effort), assumed+f.Cost, cribs, max(1, id.Top))
		if len(found) == 0 {
			continue
		}
		if id.bestView == v && id.best[0].Text.Model == model {
			id.best = finding.Sort(append(id.best, found...))
		} else if found = finding.Sort(found); id.best == nil || found[0].Evidence > id.best[0].Evidence {
			id.best, id.bestView = found, v
		}
		if id.best[0].ReadsWell() {
			return id.finish(id.reportFindings())
		}
	}
	return false
}

func (id *identifier) bestIsSolved() bool {
	return id.best != nil && id.best[0].Level() == verdict.Solved && id.finish(id.reportFindings())
}

func (id *identifier) finish(r *Result) bool {
	id.answer = r
	return true
}

// glance gives a view the first effort of the search for a simple substitution, and the rest if that reads.
func (id *identifier) glance(v *view) bool {
	// In a long text, letters that are nearly even or independent rule it out. The input itself is still searched in the end.
	const long, even, independent = 300, 0.05, 1.2 // letters, an index of coincidence, and a dependence between neighbours
	t := v.counted()
	ruledOut := len(t.Letters) >= long && t.NotInLetters() == "" && (t.Coincidence(1) < even || t.NeighbourDependence() < independent)
	if ruledOut || !v.maySubstitute() || id.expired() {
		return false
	}
	v.solver.firstLook(v.cipher, id.model)
	best := v.solver.best()
	return best != nil && best.measure().ReadsWell() && (best.verdict() == Solved || id.onlyAGuess(v)) && id.substitute(v)
}

// onlyAGuess reports whether the input is so short that no other search would improve on a substitution that reads.
func (id *identifier) onlyAGuess(v *view) bool {
	return v.outer == nil && len(v.cipher) < 2*shortestNamed && !id.encoded
}

// substitute runs the whole search for a simple substitution, once.
func (id *identifier) substitute(v *view) bool {
	if !v.maySubstitute() || v.attempt != nil || v.refusal != nil || v.outer != nil && id.expired() {
		return false
	}
	if v.attempt, v.refusal = v.solver.solveText(v.Text, id.model); v.refusal != nil {
		return false
	}
	// Under a layer that was only guessed, the answer must pay for the guess.
	m, solved := v.attempt.measure(), v.attempt.verdict() == Solved
	if v.outer != nil && !v.evident() && (!solved || m.Evidence < verdict.Convincing+v.assumed) {
		return false
	}
	// Misspelt text does not read well, but has evidence to spare.
	enough := m.ReadsWell() && (solved || id.onlyAGuess(v)) || solved && v.outer == nil && m.Evidence >= 2*verdict.Convincing
	if !enough || id.best != nil && id.best[0].Evidence > m.Evidence {
		return false
	}
	if id.answer, id.err = id.reportAttempt(v, v.solver, v.attempt); id.err != nil {
		return true
	}
	// The key of a cipher over it may be only nearly right, and still give many words.
	for _, outer := range v.layers() {
		if outer.key == nil {
			continue
		}
		plain := breaker.NewText(plaintext(v.attempt.bestCells())).Letters
		if language := id.language(v.attempt.Model); language != nil && finding.HasBrokenRows(language, plain, outer.key.Period) {
			id.answer.Verdict, id.answer.Notes = Uncertain, slices.Insert(id.answer.Notes, 0, nearlyRight)
		}
		if id.answer.Verdict != Solved {
			return false
		}
	}
	return true
}

// withHomophones tries a homophonic substitution, if a view has more symbols than the language has letters.
func (id *identifier) withHomophones(v *view) bool {
	if v.only != "" || !v.maySubstitute() || id.expired() {
		return false
	}
	s := id.without(func(o *Options) { o.Homophonic, o.Language = true, cmp.Or(o.Language, english) })
	for reading := range read.Readings(v.cipher, id.model.Alphabet, true) {
		const fewestUses = 3 // of a symbol, on average; with fewer, no key can be told from others
		const manyUses = 12  // with these the first effort finds the key, if there is one
		if n := len(reading.Symbols); n <= id.model.Alphabet.Len() || len(reading.Text) < fewestUses*n {
			return false
		} else if len(reading.Text) >= manyUses*n {
			s.mostEfforts = 1
		}
		break
	}
	a, err := s.solveText(v.Text, id.model)
	if err != nil || a.verdict() != Solved {
		return false
	}
	id.answer, id.err = id.reportAttempt(v, s, a)
	return true
}

// peel has the families take off a key that lies over another cipher, and tries what is under it.
func (id *identifier) peel(v *view) bool {
	t := id.letters(v, id.model)
	for _, f := range catalog.Families {
		peeler, ok := f.Family.(breaker.Peeler)
		if !ok || t == nil || v.only == catalog.Substitution || id.expired() {
			continue
		}
		id.showProgress(Progress{Stage: "searching", Language: id.model.Name, Cipher: f.Title + " over another cipher"})
		for _, key := range breaker.KeysStep(t, peeler.Peel, "peel", f.Title) {
			if !t.Wants(key.Cipher) {
				continue
			}
			inner := id.newView(key.Layout(), v)
			inner.Name, inner.Title, inner.key, inner.only = key.Cipher, key.Rule, &key, ""
			if inner.assumed += f.Cost + key.Cost; slices.ContainsFunc(id.unwrap(inner), id.quickly) {
				return true
			}
		}
	}
	return false
}

// closest returns the best that was found when nothing has read well.
func (id *identifier) closest(views []*view) (*Result, error) {
	v := views[0]
	if i := slices.IndexFunc(views, func(v *view) bool {
		return v.attempt != nil && v.attempt.verdict() != Unreadable && (v.outer == nil || v.evident())
	}); i >= 0 {
		v = views[i]
	}
	level, evidence := Unreadable, ngram.Cost(0)
	if v.attempt != nil {
		level, evidence = v.attempt.verdict(), v.attempt.measure().Evidence
	}
	// A guess at another family is shown only if it has some evidence to spare: one of so many often reads a little.
	const worthShowing = 8 * ngram.Bit
	insisted := v.only != "" && v.only != catalog.Substitution
	reads := id.best != nil && id.best[0].Level() != verdict.Unreadable && id.best[0].Evidence >= worthShowing
	switch {
	case id.best != nil && insisted, reads && (level == Unreadable || id.best[0].Evidence > evidence):
		return id.reportFindings(), nil
	case id.answer != nil && level == Unreadable:
		return id.answer, nil
	case insisted:
		return nil, id.whyNot(v)
	case views[0].evident() && level != Solved:
		return id.reportDecoded(views[0], Uncertain), nil
	case v.attempt == nil:
		return nil, cmp.Or(v.refusal, id.ctx.Err(), errNoSymbols)
	}
	r, err := id.reportAttempt(v, v.solver, v.attempt)
	if err == nil && r.Verdict == Unreadable && v.only == "" {
		id.addDiagnosis(r, v)
	}
	return r, err
}

// whyNot says why the cipher that was insisted on gave no key at all.
func (id *identifier) whyNot(v *view) error {
	t := id.letters(v, id.model)
	if t == nil {
		return fmt.Errorf("%s needs a language whose alphabet has the letters a to z", v.only)
	}
	for _, f := range catalog.Families {
		if why := f.RuleOut(t); f.Has(v.only) && why != "" && t.NotInLetters() == "" {
			return fmt.Errorf("the cipher cannot be %s: %s", v.only, why)
		}
	}
	if len(id.Cribs) > 0 {
		return errors.New("no " + v.only + " key was found that gives readable text with the crib in it")
	}
	return errors.New("no " + v.only + " key was found that gives readable text")
}
