package decipher

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/decipher/internal/family/catalog"
	"lmcipher/shared/decipher/internal/family/square"
	"lmcipher/shared/decipher/internal/family/transposition"
	"lmcipher/shared/decipher/internal/finding"
	"lmcipher/shared/decipher/internal/keyprior"
	"lmcipher/shared/decipher/internal/layer"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/decipher/puzzle"
)

// leastProbableKey is the probability that the best key of a family other than the substitutions
// needs. Its rivals differ from it in many letters, so it is more than a substitution's.
const leastProbableKey = 0.8

// reportFindings makes the result of the best search of the families that work on letters.
func (id *identifier) reportFindings() *Result {
	v, best, shares := id.bestView, id.best[0], finding.Probabilities(id.best)
	t, plain := best.Text, best.Plain()
	r := &Result{Verdict: verdicts[best.Level()], Language: t.Model.Name, Unsure: []string{}, TimedOut: id.expired()}
	cells, spaced := best.Cells(plain)
	answer := func(i int, cells []read.Cell) Answer {
		f := id.best[i]
		settings := puzzle.Settings(f.Settings)
		return Answer{
			Plaintext: plaintext(slices.Values(cells)), Key: map[string]string{}, Cipher: f.Cipher, Settings: &settings, Rule: f.Rule,
			Score: -round(shares[i].Bits), Probability: round(shares[i].Probability),
		}
	}
	r.Answer, r.Spaced, r.Reading = answer(0, cells), spaced, readingName(t, spaced)
	wanted, fitting := min(len(id.best), max(1, id.Top)), max(1, mostAnswered/len(r.Plaintext))
	for i := 1; i < min(wanted, fitting); i++ {
		other, _ := id.best[i].Cells(id.best[i].Plain())
		r.Alternatives = append(r.Alternatives, answer(i, other))
	}

	from, to := finding.WorstStretch(t.Language, plain)
	unread := markCells(cells, plain, finding.Doubts(id.best), from, to)
	switch {
	case r.Verdict == Unreadable:
		r.Notes = []Note{{Text: "no " + best.Cipher + " key that was found gives readable text"}}
	case best.BrokenRows:
		r.Notes = []Note{nearlyRight}
	case best.Matrix != nil && finding.HasShiftedLetters(t.Language, best.Decipher(breaker.All), len(best.Matrix)):
		r.Verdict, r.Notes = Uncertain, []Note{nearlyHill}
	case r.Verdict == Uncertain:
		r.Notes = []Note{{mayBeAnotherCipher.Text, "crib"}}
	case unread != "":
		r.Verdict, r.Notes = Uncertain, []Note{{Text: quote(unread) + " does not read under the key, so some of this may be another kind of cipher"}}
	case best.OrderInDoubt:
		r.Verdict, r.Notes = Uncertain, []Note{mayBeOutOfOrder}
	case r.Probability < leastProbableKey:
		r.Verdict, r.Notes = Uncertain, []Note{manyKeysFit}
	case r.TimedOut:
		r.Verdict = Uncertain
	}
	if r.TimedOut {
		r.Notes = append(r.Notes, stoppedEarly)
	}
	if id.Rescorer != nil {
		r.Notes = append(r.Notes, Note{Text: "the answers were not rescored: that is for substitutions only"})
	}
	if fitting < wanted {
		r.KeepAnswers(fitting)
	}
	if id.Align {
		r.Cells, r.Coincidence = publicCells(cells, v.cipher), coincidences(t)
	}
	r.surround(v.before, v.cipher, v.after)
	return r.under(v)
}

func readingName(t *breaker.Text, spaced bool) string {
	symbols := "letters"
	if len(t.Letters) == 0 {
		symbols = "numbers"
	}
	if spaced {
		return symbols + ", with word breaks"
	}
	return symbols + ", without word breaks"
}

// markCells marks the letters that are in doubt, and those from one place in plain to
// another as unread. It returns the plaintext of those.
func markCells(cells []read.Cell, plain []uint8, doubts []float64, from, to int) string {
	var unread strings.Builder
	at := 0
	for i := range cells {
		cell := &cells[i]
		isLetter := cell.Symbol != "" && breaker.LetterOf(rune(cell.Text[0])) != breaker.Other
		for isLetter && plain[at] == finding.Dropped {
			at++
		}
		if from <= at && at < to {
			cell.Mark = stretch.Unread
			unread.WriteString(cell.Plain)
		} else if isLetter && at < len(doubts) && doubts[at] > 1-sure {
			cell.Mark = unsureLetter
		}
		if isLetter {
			at++
		}
	}
	return unread.String()
}

// publicCells takes the cells of a plaintext. If the ciphertext has as many characters, each gets the
// one in its place. Otherwise the ciphertext is a cell of its own.
func publicCells(cells []read.Cell, cipher string) (all []puzzle.Cell) {
	length := 0
	for _, cell := range cells {
		length += utf8.RuneCountInString(cell.Text)
	}
	rest := []rune(cipher)
	aligned := len(rest) == length
	if !aligned {
		all = append(all, puzzle.Cell{Text: cipher})
	}
	for _, cell := range cells {
		out := puzzle.Cell{Plain: cell.Plain, Mark: cell.Mark}
		if n := utf8.RuneCountInString(cell.Text); aligned {
			out.Text, rest = string(rest[:n]), rest[n:]
		}
		all = append(all, out)
	}
	return all
}

// coincidences returns the index of coincidence at each period from 1, or nil if the text is not in letters.
func coincidences(t *breaker.Text) (all []float64) {
	const longest, fewestRows = 30, 4
	for period := 1; period <= min(longest, len(t.Letters)/fewestRows) && t.NotInLetters() == ""; period++ {
		all = append(all, round(t.Coincidence(period)))
	}
	return all
}

// reportDecoded gives the text under some layers as the answer.
func (id *identifier) reportDecoded(v *view, level Verdict) *Result {
	cells, spaced, model := []read.Cell{{Plain: v.Text}}, true, id.languageOf(v.Text)
	if !v.Exact && level == Solved {
		cells, spaced = finding.Cells(model, v.Text)
	}
	r := &Result{Verdict: level, Language: model.Name, Reading: "clear text", Spaced: spaced, Unsure: []string{}, TimedOut: id.timedOut}
	r.Answer = Answer{Plaintext: plaintext(slices.Values(cells)), Key: map[string]string{}, Cipher: catalog.None, Probability: 1}
	if strings.ContainsRune(v.Text, utf8.RuneError) {
		r.Verdict, r.Notes = Uncertain, []Note{notInCode}
	} else if level != Solved && model != id.model && !holds(model.Alphabet, v.Text, id.Cribs) {
		r.Notes = []Note{lacksCrib}
	} else if level != Solved {
		r.Reading, r.Notes = "decoded text", []Note{{Text: "this is what the code holds, but it does not read as language, and no key was found under which it does"}}
		id.addDiagnosis(r, v)
	}
	if id.Align {
		r.Cells = publicCells(cells, v.Text)
	}
	return r.under(v)
}

// reportAttempt makes the result of a substitution in a view.
func (id *identifier) reportAttempt(v *view, s *solver, a *attempt) (*Result, error) {
	r, err := s.conclude(a)
	if err != nil {
		return nil, err
	}
	key := a.Best().Letters
	inSquare := len(a.Reading.Names(func(symbol int) bool { return a.Reading.MayBeJ(key, symbol) })) > 0
	if inSquare && !s.Homophonic && r.Verdict != Unreadable {
		r.Cipher = square.PolybiusName
		id.partJ(r, a)
	}
	if v.outer == nil {
		return r, nil
	}
	if r.Alphabet == string(keyprior.Caesar) && r.Shift == 0 {
		r.Cipher, r.Key, r.Alphabet, r.Rule = catalog.None, map[string]string{}, "", ""
	}
	if strings.ContainsRune(v.Text, utf8.RuneError) && r.Verdict == Solved {
		r.Verdict, r.Notes = Uncertain, slices.Insert(r.Notes, 0, notInCode)
	}
	return r.under(v), nil
}

var notInCode = Note{Text: "some symbols are not in the code, and are shown as \uFFFD"}

// partJ restores the j that a square has written as i.
func (id *identifier) partJ(r *Result, a *attempt) {
	language, letters := id.language(a.Model), breaker.NewText(r.Plaintext).Letters
	if language == nil || len(r.Stretches) > 0 {
		return
	}
	if finding.Part(language, letters, breaker.I, breaker.J); !slices.Contains(letters, breaker.J) {
		return
	}
	// The word breaks were restored around the wrong letter, so they are found again.
	layout := r.Plaintext
	if !r.Spaced {
		layout = strings.NewReplacer(" ", "", "'", "").Replace(layout)
	}
	cells, _ := finding.Cells(a.Model, finding.Write(layout, letters))
	r.Plaintext = plaintext(slices.Values(cells))
	// The input's cells take their letters, and the breaks before them, from the new ones.
	var merged []puzzle.Cell
	for _, old := range r.Cells {
		for old.Symbol != "" && len(cells) > 0 {
			next := cells[0]
			if cells = cells[1:]; next.Symbol != "" {
				old.Plain = next.Plain
				break
			} else if next.Text == "" {
				merged = append(merged, puzzle.Cell{Plain: next.Plain})
			}
		}
		if old.Text != "" {
			merged = append(merged, old)
		}
	}
	r.Cells = merged
}

// under adds to the result of a view its layers, and the clear text around them.
func (r *Result) under(v *view) *Result {
	for ; v.outer != nil; v = v.outer {
		if r.Cells != nil {
			r.Cells = slices.DeleteFunc(r.Cells, func(cell puzzle.Cell) bool { return cell.Plain == "" })
			for i := range r.Cells {
				r.Cells[i].Text, r.Cells[i].Symbol = "", ""
			}
			r.Cells = slices.Insert(r.Cells, 0, puzzle.Cell{Text: v.outer.cipher})
		}
		r.surround(v.outer.before, v.outer.cipher, v.outer.after)
		for _, a := range r.answers() {
			a.under(v)
		}
	}
	return r
}

func (r *Result) answers() []*Answer {
	all := []*Answer{&r.Answer}
	for i := range r.Alternatives {
		all = append(all, &r.Alternatives[i])
	}
	return all
}

// under adds the layer that v came from, outside those that the answer has.
func (a *Answer) under(v *view) {
	if v.key != nil && (v.Name == transposition.ADFGVX || v.Name == transposition.Bifid) {
		// These are one cipher with the square under them, whose pairs are no layer of their own.
		settings := puzzle.Settings(v.key.Settings)
		if a.Settings != nil {
			settings.Square, settings.AlphabetKeyword, settings.Labels = a.Settings.Square, a.Settings.AlphabetKeyword, a.Settings.Labels
		}
		if a.Cipher == catalog.Substitution || a.Cipher == square.PolybiusName {
			a.Layers = slices.DeleteFunc(a.Layers, func(name string) bool { return name == layer.Groups })
			a.Cipher, a.Settings, a.Rule = v.Name, &settings, v.Title
			return
		}
	}
	if a.Rule == "" && a.Cipher != catalog.None {
		a.Rule = a.Cipher
	}
	a.Layers, a.Rule = slices.Insert(a.Layers, 0, v.Name), strings.TrimPrefix(a.Rule+"; then "+v.Title, "; then ")
}

// surround adds the clear text that stood before and after a cipher.
func (r *Result) surround(before, cipher, after string) {
	for _, a := range r.answers() {
		a.Plaintext = before + a.Plaintext + after
	}
	for i := range r.Stretches {
		r.Stretches[i].Line += strings.Count(before, "\n")
	}
	add := func(text string, linesBefore int, first bool) {
		body := strings.TrimSpace(text)
		if body == "" {
			return
		}
		st := Stretch{Kind: stretch.Clear, Line: 1 + linesBefore + strings.Count(text[:strings.Index(text, body)], "\n"), Text: body, Plaintext: body}
		stretchAt, cellAt := len(r.Stretches), len(r.Cells)
		if first {
			stretchAt, cellAt = 0, 0
		}
		if r.Stretches = slices.Insert(r.Stretches, stretchAt, st); r.Cells != nil {
			r.Cells = slices.Insert(r.Cells, cellAt, puzzle.Cell{Text: text, Plain: text, Mark: stretch.Clear})
		}
	}
	add(before, 0, true)
	add(after, strings.Count(before+cipher, "\n"), false)
}

// addDiagnosis says what the statistics of a text that was not solved suggest, and what was tried.
func (id *identifier) addDiagnosis(r *Result, v *view) {
	t := id.letters(v, id.model)
	if t == nil || len(v.cipher) < shortestNamed || r.TimedOut {
		return
	}
	var tried, ruledOut []string
	for _, f := range catalog.Families {
		if why := f.RuleOut(t); why == "" {
			tried = append(tried, f.Title)
		} else {
			ruledOut = append(ruledOut, fmt.Sprintf("%s (%s)", f.Title, why))
		}
	}
	r.Notes = append(r.Notes, Note{Text: suggestion(t)})
	if len(tried) > 0 {
		r.Notes = append(r.Notes, Note{"also tried in vain: " + strings.Join(tried, ", "), "cipher"})
	}
	if len(ruledOut) > 0 && t.NotInLetters() == "" {
		r.Notes = append(r.Notes, Note{Text: "ruled out: " + strings.Join(ruledOut, ", ")})
	}
	if id.Align {
		r.Coincidence = coincidences(t)
	}
}

// suggestion says what kind of cipher a text's statistics point to.
func suggestion(t *breaker.Text) string {
	const oneAlphabet, ordered = 0.056, 1.3 // an index of coincidence, and a dependence between neighbours
	if why := t.NotInLetters(); why != "" {
		return why + ", which most other ciphers need, and no code that was tried gives readable text"
	}
	index := fmt.Sprintf("its index of coincidence is %.3f (English 0.066, random letters 0.038)", t.Coincidence(1))
	switch period := t.Period(); {
	case t.HasPlainFrequencies(t.Letters):
		return "its letters have the language's frequencies, which suggests a transposition such as a route or a double columnar"
	case len(t.Letters) < longText:
		return index + ", but the text is too short for statistics to say much"
	case period > 0:
		return fmt.Sprintf("%s and %.3f at period %d, which suggests a key of that length", index, t.Coincidence(period), period)
	case t.Coincidence(1) < oneAlphabet:
		return index + " and no period raises it, which suggests a long key, a cipher of pairs or blocks, a machine, or no message"
	case t.NeighbourDependence() < ordered:
		return index + " but neighbouring letters are independent, which suggests a substitution with a transposition"
	}
	return index + ", which suggests a substitution of another language, or one with nulls or code words"
}
