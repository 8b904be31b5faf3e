package decipher

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

// The kinds of [Stretch], which are also marks of cells, and the other two marks.
const (
	clearText, ownKey, unread = "clear", "own-key", "unread"
	unsureLetter, keptDigits  = "unsure", "digits"
)

// A stretch is a range of bytes of the input that an attempt's key does not cover.
type stretch struct {
	start, end int
	kind       string
	// underKey is the start of what the key makes of an unread stretch that is left as
	// it was typed. It is empty for one that is shown deciphered.
	underKey string
	// own solves an ownKey stretch.
	own *attempt
}

// solveText finds the key that covers a text, or most of it, and sorts out the rest.
func (s *solver) solveText(text string, model *ngram.Model) (*attempt, error) {
	whole, err := s.exploreFramed(text, model)
	best := s.separate(text, whole, model)
	if best == nil && len(s.Cribs) == 0 {
		return nil, err
	}
	// A true crib may lie outside the part that one key covers, or have been lost with the key.
	if len(s.Cribs) > 0 && !s.hurry() && (best == nil || best.verdict() == Unreadable || best.incomplete()) {
		free := s.without(func(o *Options) { o.Cribs = nil })
		if a, e := free.solveText(text, model); e == nil && len(a.stretches) > 0 && a.holds(s.Cribs) {
			return a, nil
		}
	}
	if best == nil {
		return nil, err
	}
	return best, nil
}

// without returns a solver for the same call, with some options changed.
func (s *solver) without(change func(*Options)) *solver {
	other := &solver{Options: s.Options, call: s.call}
	change(&other.Options)
	return other
}

// holds reports whether the letters of every crib are in the best plaintext.
func (a *attempt) holds(cribs []string) bool {
	letters := func(text string) string {
		return string(a.Model.Alphabet.WithoutSpaces(a.Model.Alphabet.Encode(text)))
	}
	plain := letters(plaintext(a.bestCells()))
	return !slices.ContainsFunc(cribs, func(crib string) bool { return !strings.Contains(plain, letters(crib)) })
}

// separate parts what one key covers from the stretches that it does not. whole is
// the attempt at all of the text, or nil. It returns whole if it finds nothing better.
func (s *solver) separate(text string, whole *attempt, model *ngram.Model) *attempt {
	f, main, rounds := newFrame(text), whole, 4
	if whole != nil {
		f = whole.frame
	}
	solved := whole != nil && whole.verdict() == Solved
	if !solved {
		if main = s.solveSample(f, whole, model); main == nil {
			return whole
		}
	}
	// The misfits have bent the key, so the rest is solved without them, until they stay the same.
	var cut []misfit
	misfits, first := main.misfitsIn(f), main
	if s.Homophonic || solved && negligible(misfits, text) { // a second search would be slow, and change nothing
		rounds = 0
	}
	for round := 0; round < rounds && !s.hurry() && (!slices.Equal(misfits, cut) || round == 0 && !solved); round++ {
		next, err := s.explore(f.without(misfits).puzzle(), main.Model, true)
		// Picking the best parts of any text flatters a key, so each cut takes some evidence.
		if err != nil || !solved && !next.beyondDoubt(ngram.Cost(min(len(misfits), 1000))*convincing/2) {
			break
		}
		main, cut, misfits = next, misfits, next.misfitsIn(f)
	}
	if !solved && main == first {
		return whole
	}
	main.uncovered = !covers(misfits, cut)
	for _, m := range misfits {
		main.stretches = append(main.stretches, s.classify(main, m))
	}
	main.leaveWholeLines()
	return main
}

// negligible reports whether the misfits are under a hundredth of text.
func negligible(misfits []misfit, text string) bool {
	size := 0
	for _, m := range misfits {
		size += m.end - m.start
	}
	return 100*size < len(text)
}

// covers reports whether each of cut lies within one of misfits, give or take a word.
func covers(misfits, cut []misfit) bool {
	const slack = 12 // bytes
	for _, c := range cut {
		i, _ := slices.BinarySearchFunc(misfits, c.end-slack, func(m misfit, end int) int { return m.end - end })
		if i == len(misfits) || misfits[i].start > c.start+slack {
			return false
		}
	}
	return true
}

// beyondDoubt reports whether the attempt is solved with ease, and with evidence to spare.
func (a *attempt) beyondDoubt(spare ngram.Cost) bool {
	return a.verdict() == Solved && a.readsWell() && a.standing().evidence >= convincing+spare
}

// misfitsIn applies the attempt's best key to all that f leaves of its text.
func (a *attempt) misfitsIn(f frame) []misfit {
	if a.frame.text == "" {
		a.frame, a.shown, a.lastBreaks = f, a.Reading.Apply(f.puzzle()), nil
	}
	return findMisfits(f.text, a.bestCells(), a.Model, a.shown.Spaced)
}

var bracketed = regexp.MustCompile(`\[[^][]+\]|\([^()]+\)`)

// solveSample gives a quick search to a few parts of a text that does not read as
// a whole, and returns the first that is solved, or nil. whole may be nil.
func (s *solver) solveSample(f frame, whole *attempt, model *ngram.Model) *attempt {
	const shortest, longest, sentences, windows = 16, 1000, 3, 4 // bytes, bytes, and how many of each
	if s.Homophonic || s.hurry() {                               // a sample has too few letters for many symbols
		return nil
	}
	text := f.puzzle()
	var samples []string
	if start := wholeWords(text, 0, longest); bracketed.MatchString(start) {
		samples = append(samples, bracketed.ReplaceAllString(start, " "))
	}
	if shorter := withShortRuns(text); shorter != text {
		samples = append(samples, shorter)
	}
	if whole != nil && len(text) <= 100*longest {
		samples = append(samples, f.without(whole.misfitsIn(f)).puzzle())
	}
	pieces := slices.DeleteFunc(slices.Clone(f.pieces), func(p piece) bool { return p.aside })
	slices.SortStableFunc(pieces, func(a, b piece) int { return min(b.end-b.start, longest) - min(a.end-a.start, longest) })
	for _, p := range pieces[:min(len(pieces), sentences)] {
		samples = append(samples, f.of(p))
	}
	// The ends of a message are the likeliest to be prose.
	if size := min(max(len(text)/windows, 60), longest/3); len(text) > 3*size/2 {
		for _, i := range [windows]int{0, 3, 1, 2} {
			samples = append(samples, wholeWords(text, (len(text)-size)*i/(windows-1), size))
		}
	}
	models := []*ngram.Model{model}
	if s.other != nil && s.other.Model != model && s.first != nil && s.other.beats(s.first) {
		models = append(models, s.other.Model)
	}
	for _, sample := range samples {
		sample = wholeWords(sample, 0, longest)
		for _, model := range models {
			if len(sample) < shortest || sample == text || s.hurry() {
				break
			}
			quick := s.without(func(o *Options) { o.Cribs = nil })
			if quick.tryReadings(sample, model, 0, 1); quick.best() != nil && quick.best().beyondDoubt(0) {
				return quick.best()
			}
		}
	}
	return nil
}

// wholeWords returns up to size bytes of text from start, without the words that are cut at its ends.
func wholeWords(text string, start, size int) string {
	part := text[start:min(len(text), start+size)]
	if at := strings.LastIndexFunc(part, unicode.IsSpace); start+size < len(text) && at > size/2 {
		part = part[:at]
	}
	if at := strings.IndexFunc(part, unicode.IsSpace); start > 0 && at >= 0 && at < size/3 {
		part = part[at:]
	}
	return strings.TrimSpace(strings.ToValidUTF8(part, ""))
}

// One call solves at most mostOwnKeys stretches by themselves, and gives up after
// mostFailures, since a failed search takes about a second.
const mostOwnKeys, mostFailures = 50, 4

// classify finds out what a misfit of an attempt is.
func (s *solver) classify(a *attempt, m misfit) stretch {
	text := a.frame.text[m.start:m.end]
	st := stretch{start: m.start, end: m.end, kind: unread}
	if m.fit == asTyped || len(text) <= longestFrame && clarityAsIs(a.Model, text) >= evident && !mayBeCipher(strings.Map(dropLetters, text)) {
		st.kind = clearText
		return st
	}
	if s.ownKeys >= mostOwnKeys || s.failures >= mostFailures || s.Homophonic || s.hurry() || len(text) == len(a.frame.text) {
		return st
	}
	s.ownKeys++
	alone := s.without(func(o *Options) { *o = Options{Language: o.Language, Progress: o.Progress} })
	// Several lines may well be several puzzles, and the search of them all would be slow to fail.
	var own *attempt
	if strings.Contains(text, "\n") {
		own = alone.separate(text, nil, a.Model)
	}
	if own == nil {
		own, _ = alone.solveText(text, a.Model) // what cannot be tried stays unread
	}
	if own == nil || own.assess(rank(own.Candidates())).verdict != Solved {
		s.failures++
		return st
	}
	st.kind, st.own = ownKey, own
	return st
}

func dropLetters(r rune) rune {
	if unicode.IsLetter(r) {
		return -1
	}
	return r
}

// leaveWholeLines has the unread stretches that are lines of their own shown as they
// were typed: they are probably another cipher. One inside a line, or a lone word,
// is more likely a password or a list under the same key, and stays deciphered.
func (a *attempt) leaveWholeLines() {
	const longestWord = 40 // bytes
	if !slices.ContainsFunc(a.stretches, func(st stretch) bool { return st.kind == unread }) {
		return
	}
	text := a.frame.text
	for i, plain := range plaintexts(a.bestCells(), a.stretches) {
		st := &a.stretches[i]
		before, after := strings.TrimRight(text[:st.start], " \t"), strings.TrimLeft(text[st.end:], " \t")
		lines := (before == "" || strings.HasSuffix(before, "\n")) && (after == "" || after[0] == '\n')
		if st.kind == unread && lines && (st.end-st.start > longestWord || strings.Contains(text[st.start:st.end], " ")) {
			st.underKey = quote(plain)
		}
	}
}

// incomplete reports whether some of the text is not read by any key.
func (a *attempt) incomplete() bool {
	return a.uncovered || slices.ContainsFunc(a.stretches, func(st stretch) bool { return st.kind == unread || st.own != nil && st.own.incomplete() })
}

// overlay puts the stretches of text into its cells.
func overlay(text string, cells iter.Seq[puzzle.Cell], all []stretch) iter.Seq[puzzle.Cell] {
	if len(all) == 0 {
		return cells
	}
	return func(yield func(puzzle.Cell) bool) {
		// done is where the last stretch that was put in place of its cells ended, with the blank space after it.
		at, done, stretches := 0, -1, all
		asTyped := func(from, to int) bool {
			return from >= to || yield(puzzle.Cell{Text: text[from:to], Plain: text[from:to]})
		}
		for cell := range cells {
			start, from := at, max(at, done)
			at += len(cell.Text)
			for ; len(stretches) > 0; stretches = stretches[1:] {
				st := stretches[0]
				if st.kind == unread && st.underKey == "" {
					if st.start <= start && start < st.end || start < st.start && st.end <= at {
						cell.Symbol, cell.Mark = "", unread
					}
					if st.end > at {
						break
					}
					continue
				}
				if at <= len(strings.TrimRightFunc(text[:st.start], unicode.IsSpace)) && (cell.Text != "" || strings.TrimSpace(text[at:max(at, st.start)]) != "") {
					break
				}
				done = len(text) - len(strings.TrimLeftFunc(text[st.end:], unicode.IsSpace))
				if !asTyped(from, st.start) || !st.cells(text, yield) || !asTyped(st.end, done) {
					return
				}
				from = done
			}
			if start > done || start == done && cell.Text != "" {
				if !yield(cell) {
					return
				}
			} else if !asTyped(from, at) {
				return
			}
		}
	}
}

// cells yields those of a stretch that the attempt's key has no part in.
func (st stretch) cells(text string, yield func(puzzle.Cell) bool) bool {
	if st.own == nil {
		return yield(puzzle.Cell{Text: text[st.start:st.end], Plain: text[st.start:st.end], Mark: st.kind})
	}
	unsure := st.own.assess(rank(st.own.Candidates())).unsure
	for cell := range st.own.bestCells() {
		cell.Mark = cmp.Or(markOf(cell, unsure), ownKey)
		if cell.Symbol = ""; !yield(cell) {
			return false
		}
	}
	return true
}

// listed returns all that the attempt's key does not cover, in order. Text with its
// own key is parted around any stretches of its own, so that none overlap.
func (a *attempt) listed() (all []stretch) {
	runs, around := a.frame.parts()
	at := 0
	for i, text := range around {
		if body := strings.TrimSpace(text); body != "" {
			start := at + strings.Index(text, body)
			all = append(all, stretch{start: start, end: start + len(body), kind: clearText})
		}
		if at += len(text); i < len(runs) {
			at += len(runs[i])
		}
	}
	for _, st := range a.stretches {
		offset := st.start
		add := func(st stretch) {
			text := a.frame.text[st.start:st.end]
			if body := strings.TrimSpace(text); body != "" {
				st.start += strings.Index(text, body)
				st.end = st.start + len(body)
				all = append(all, st)
			}
		}
		if st.own != nil {
			for _, inner := range st.own.listed() {
				inner.start, inner.end = inner.start+offset, inner.end+offset
				add(stretch{start: st.start, end: max(st.start, inner.start), kind: ownKey, own: st.own})
				add(inner)
				st.start = inner.end
			}
		}
		add(st)
	}
	slices.SortStableFunc(all, func(a, b stretch) int { return a.start - b.start })
	return all
}

// plaintexts returns what cells make of each stretch.
func plaintexts(cells iter.Seq[puzzle.Cell], stretches []stretch) []string {
	plain := make([]string, len(stretches))
	var text strings.Builder
	at, i := 0, 0
	for cell := range cells {
		if i < len(stretches) && at+len(cell.Text) > stretches[i].start {
			text.WriteString(cell.Plain)
		}
		for at += len(cell.Text); i < len(stretches) && at >= stretches[i].end; i++ {
			plain[i] = strings.TrimSpace(text.String())
			text.Reset()
		}
	}
	return plain
}

// describeStretches lists the stretches as a result does, with the notes on them.
func (a *attempt) describeStretches(cells iter.Seq[puzzle.Cell]) (all []Stretch, notes []Note) {
	const mostNoted = 5
	stretches, text := a.listed(), a.frame.text
	if len(stretches) == 0 {
		return nil, nil
	}
	line, at, unnoted := 1, 0, 0
	for i, plain := range plaintexts(cells, stretches) {
		st := stretches[i]
		line, at = line+strings.Count(text[at:st.start], "\n"), st.start
		out := Stretch{Kind: st.kind, Line: line, Text: text[st.start:st.end], Plaintext: plain}
		if st.own != nil {
			answer := st.own.explained(st.own.Candidates()[0].Key)
			out.Key, out.Rule, out.Unsure = answer.Key, answer.Rule, st.own.assess(rank(st.own.Candidates())).unsure
		}
		if all = append(all, out); st.kind == unread && len(notes) < mostNoted {
			notes = append(notes, unreadNote(out, st.underKey))
		} else if st.kind == unread {
			unnoted++
		}
	}
	return all, append(notes, stretchNotes(all, unnoted)...)
}
