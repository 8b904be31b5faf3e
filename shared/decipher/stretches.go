package decipher

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/decipher/internal/verdict"
	"lmcipher/shared/ngram"
)

// A part is a range of bytes of the input that an attempt's key does not cover.
type part struct {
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
	whole, err := s.exploreCipher(text, model)
	best := s.separate(text, whole, model)
	if best == nil && len(s.Cribs) == 0 {
		return nil, err
	}
	// A true crib may lie outside the part that one key covers, or have been lost with the key.
	if len(s.Cribs) > 0 && !s.expired() && (best == nil || best.verdict() == Unreadable || best.incomplete()) {
		free := s.without(func(o *Options) { o.Cribs = nil })
		if a, e := free.solveText(text, model); e == nil && len(a.stretches) > 0 && holds(a.Model.Alphabet, plaintext(a.bestCells()), s.Cribs) {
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

// holds reports whether the letters of every crib are in a plaintext.
func holds(alphabet *ngram.Alphabet, plain string, cribs []string) bool {
	letters := func(text string) string { return string(alphabet.WithoutSpaces(alphabet.Encode(text))) }
	if len(cribs) > 0 {
		plain = letters(plain)
	}
	return !slices.ContainsFunc(cribs, func(crib string) bool { return !strings.Contains(plain, letters(crib)) })
}

// separate parts what one key covers from the stretches that it does not. whole is
// the attempt at all of the text, or nil. It returns whole if it finds nothing better.
func (s *solver) separate(text string, whole *attempt, model *ngram.Model) *attempt {
	f, main, rounds := stretch.NewSplit(text), whole, 4 // searches of the rest, at most
	if whole != nil {
		f = whole.split
	}
	solved := whole != nil && whole.verdict() == Solved
	if !solved {
		if main = s.solveSample(f, whole, model); main == nil {
			return whole
		}
	}
	// The misfits have distorted the key, so the rest is solved without them, until they stay the same.
	var cut []stretch.Misfit
	misfits, first := main.misfitsIn(f), main
	if s.Homophonic || !main.bySymbol() || solved && stretch.Negligible(misfits, text) { // a second search would be slow or impossible, or change nothing
		rounds = 0
	}
	for round := 0; round < rounds && !s.expired() && (!slices.Equal(misfits, cut) || round == 0 && !solved); round++ {
		next, err := s.explore(f.Without(misfits).Cipher(), main.Model, true)
		// Picking the best parts of any text makes a key look better, so each cut must be paid for in evidence.
		if err != nil || !next.bySymbol() || !solved && !next.beyondDoubt(len(misfits)) {
			break
		}
		main, cut, misfits = next, misfits, next.misfitsIn(f)
	}
	if !solved && main == first {
		return whole
	}
	main.uncovered = !stretch.Covers(misfits, cut)
	if s.classifyAll(main, misfits); s.hintsMadeAStretch(main) {
		main.stretches, main.uncovered = nil, true
		return main
	}
	main = s.settleJoins(main, misfits)
	main.leaveWholeLines()
	return main
}

func (s *solver) classifyAll(a *attempt, misfits []stretch.Misfit) {
	for _, m := range misfits {
		a.stretches = append(a.stretches, s.classify(a, m))
	}
}

// hintsMadeAStretch reports whether some stretch's own key is mostly the attempt's. With hints, that
// is the same cipher, in a part where a wrong hint shows most, and the hints must hold there too.
func (s *solver) hintsMadeAStretch(a *attempt) bool {
	return len(s.Hints) > 0 && slices.ContainsFunc(a.stretches, func(st part) bool {
		if st.own == nil {
			return false
		}
		key, own, same := a.describe(a.Best()).Key, st.own.describe(st.own.Best()).Key, 0
		for symbol, letter := range own {
			if key[symbol] == letter {
				same++
			}
		}
		return 2*same > len(own) // two unrelated keys share about one letter
	})
}

// beyondDoubt reports whether the attempt is solved and reads well, with evidence to spare
// for the cuts that were made in its text. An excerpt pays for its share of them.
func (a *attempt) beyondDoubt(cuts int) bool {
	const perCut = 10 * ngram.Bit // about what it takes to say where a cut lies
	spare := ngram.Cost(int64(perCut) * int64(cuts) * int64(a.Scorer.Length()) / int64(len(a.Reading.Text)))
	return a.verdict() == Solved && a.measure().ReadsWell() && a.measure().Evidence >= verdict.Convincing+spare
}

// misfitsIn applies the attempt's best key to f's cipher. An attempt at only a part of
// that takes f for its own, and from then on gives its answer for all of f's text.
func (a *attempt) misfitsIn(f stretch.Split) []stretch.Misfit {
	if a.split.Text == "" {
		a.split, a.shown, a.lastBreaks = f, a.Reading.Apply(f.Cipher()), nil
	}
	return stretch.FindMisfits(f.Text, a.bestCells(), a.Model, a.shown.Spaced)
}

var bracketed = regexp.MustCompile(`\[[^][]+\]|\([^()]+\)`)

// solveSample gives a quick search to a few parts of a text that does not read as
// a whole, and returns the first that is solved, or nil. whole may be nil.
func (s *solver) solveSample(f stretch.Split, whole *attempt, model *ngram.Model) *attempt {
	const shortest, longest, sentences, windows = 16, 1000, 3, 4 // bytes, bytes, and how many of each
	if s.Homophonic || s.expired() {                             // a sample has too few letters for many symbols
		return nil
	}
	text := f.Cipher()
	var samples []string
	if start := wholeWords(text, 0, longest); bracketed.MatchString(start) {
		samples = append(samples, bracketed.ReplaceAllString(start, " "))
	}
	if shorter := stretch.WithShortRuns(text); shorter != text {
		samples = append(samples, shorter)
	}
	if whole != nil && len(text) <= 100*longest {
		samples = append(samples, f.Without(whole.misfitsIn(f)).Cipher())
	}
	pieces := slices.DeleteFunc(slices.Clone(f.Pieces), func(p stretch.Piece) bool { return p.Excluded })
	slices.SortStableFunc(pieces, func(a, b stretch.Piece) int { return min(b.End-b.Start, longest) - min(a.End-a.Start, longest) })
	for _, p := range pieces[:min(len(pieces), sentences)] {
		samples = append(samples, f.Of(p))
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
			if len(sample) < shortest || sample == text || s.expired() {
				break
			}
			quick := s.without(func(o *Options) { o.Cribs = nil })
			if quick.tryReadings(sample, model, 0, 1); quick.best() != nil && quick.best().bySymbol() && quick.best().beyondDoubt(0) {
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
func (s *solver) classify(a *attempt, m stretch.Misfit) part {
	text := a.split.Text[m.Start:m.End]
	st := part{start: m.Start, end: m.End, kind: stretch.Unread}
	if m.Fit == stretch.AsTyped || len(text) <= stretch.LongestClear && stretch.AsTypedBits(a.Model, text) >= stretch.ClearBits && !stretch.MayBeCipher(strings.Map(dropLetters, text)) {
		st.kind = stretch.Clear
		return st
	}
	if s.ownKeys >= mostOwnKeys || s.failures >= mostFailures || s.Homophonic || s.expired() || len(text) == len(a.split.Text) {
		return st
	}
	s.ownKeys++
	alone := s.without(func(o *Options) { *o = Options{Language: o.Language, NoSelf: o.NoSelf, Progress: o.Progress} })
	// Several lines may well be several puzzles, and the search of them all would be slow to fail.
	var own *attempt
	if strings.Contains(text, "\n") {
		own = alone.separate(text, nil, a.Model)
	}
	if own == nil {
		own, _ = alone.solveText(text, a.Model) // what cannot be tried stays unread
	}
	if own == nil || own.assess(verdict.Rank(own.Candidates())).verdict != Solved {
		s.failures++
		return st
	}
	st.kind, st.own = stretch.OwnKey, own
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
	if !slices.ContainsFunc(a.stretches, func(st part) bool { return st.kind == stretch.Unread }) {
		return
	}
	text := a.split.Text
	for i, plain := range plaintexts(a.bestCells(), a.stretches) {
		st := &a.stretches[i]
		before, after := strings.TrimRight(text[:st.start], " \t"), strings.TrimLeft(text[st.end:], " \t")
		lines := (before == "" || strings.HasSuffix(before, "\n")) && (after == "" || after[0] == '\n')
		if st.kind == stretch.Unread && lines && (st.end-st.start > longestWord || strings.Contains(text[st.start:st.end], " ")) {
			st.underKey = quote(plain)
		}
	}
}

// incomplete reports whether some of the text is not read by any key, or may be read by the wrong one.
func (a *attempt) incomplete() bool {
	return a.uncovered || len(a.unsureJoins) > 0 || slices.ContainsFunc(a.stretches, func(st part) bool { return st.kind == stretch.Unread || st.own != nil && st.own.incomplete() })
}
