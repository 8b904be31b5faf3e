package keyprior

import (
	"math/bits"
	"slices"

	"lmcipher/shared/ngram"
)

// phrases returns, from each dictionary, the likeliest few words that spell the keyword before a tail.
func (pr *Prior) phrases(r *keyAlphabet, t tail, key []uint8) (found []*explanation) {
	const mostWords = 3
	for _, model := range pr.dictionaries(key) {
		s := speller{keyAlphabet: r, words: model.Words(), table: translation(r.letters, model.Alphabet), steps: 100_000}
		s.alphabet, s.free = r.shifted(t, key)
		for words := 1; words <= mostWords && s.best == nil; words++ {
			s.extend(0, 0, 0, words, pr.share(t.kind)/float64(r.n))
		}
		if s.best != nil {
			k := NewKeyword(r.n, t.kind, r.letters.WithoutSpaces(slices.Clone(s.best)), t.shift)
			k.Keyword = r.spell(s.best)
			found = append(found, &explanation{k, r, s.probability})
		}
	}
	return found
}

// A speller walks a lexicon along a keyed alphabet that has gaps.
type speller struct {
	*keyAlphabet
	words    *ngram.Words
	table    []uint8 // from the key alphabet's letters to the lexicon's
	alphabet []uint8
	free     uint64
	steps    int // that the search may still take

	phrase, best []uint8
	probability  float64 // of best
}

// extend goes on from a prefix. used is the phrase's letters so far, and before those of its earlier words.
func (s *speller) extend(prefix ngram.Prefix, used, before uint64, words int, probability float64) {
	// A phrase may use only the commonest words, since rare ones would spell anything, and
	// each word after the first makes it less probable by a factor.
	const commonWords, laterWord = 25_000, 0.25
	s.steps--
	if s.steps < 0 {
		return
	}
	if w := s.words.Word(prefix); w != ngram.Unknown && used != before && (w < commonWords || words == 1 && before == 0) {
		if p := probability * KeywordProbability(s.words, w); p > s.probability && words > 1 {
			s.phrase = append(s.phrase, s.letters.Space())
			s.extend(0, used, used, words-1, p*laterWord)
			s.phrase = s.phrase[:len(s.phrase)-1]
		} else if p > s.probability && s.completes(used) {
			s.best, s.probability = slices.Clone(s.phrase), p
		}
	}
	next := used
	if at := bits.OnesCount64(used); at < s.n && s.alphabet[at] == Unseen {
		next |= s.free
	} else if at < s.n {
		next |= 1 << s.alphabet[at]
	}
	for ; next != 0; next &= next - 1 {
		letter := uint8(bits.TrailingZeros64(next))
		if s.table[letter] == Unseen {
			continue
		}
		if longer := s.words.Extend(prefix, s.table[letter]); longer != 0 {
			s.phrase = append(s.phrase, letter)
			s.extend(longer, used|1<<letter, before, words, probability)
			s.phrase = s.phrase[:len(s.phrase)-1]
		}
	}
}

// completes reports whether the letters outside used, in order, are the rest of the alphabet.
func (s *speller) completes(used uint64) bool {
	rest := ^used
	for _, want := range s.alphabet[bits.OnesCount64(used):] {
		if letter := uint8(bits.TrailingZeros64(rest)); want != letter && (want != Unseen || s.free>>letter&1 == 0) {
			return false
		}
		rest &= rest - 1
	}
	return true
}
