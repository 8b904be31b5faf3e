package substitution

import (
	"slices"

	"lmcipher/shared/decipher/internal/score"
)

// compoundGuides returns a guide for each way to take the longest word as two.
// The usual guide takes a compound that the lexicon lacks for any letters at all,
// and in a short puzzle then prefers a listed word that spoils the rest.
func (s *search) compoundGuides() (guides []guide) {
	const short, longestCompound = 64, 16 // characters: a longer puzzle is not misled by one word
	tokens, at := s.Scorer.Tokens, 0
	for i, p := range tokens {
		if len(p.Symbols) > len(tokens[at].Symbols) {
			at = i
		}
	}
	word := tokens[at].Symbols
	if s.Scorer.Length() > short || len(word) > longestCompound {
		return nil
	}
	for n := score.ShortestPart; n <= len(word)-score.ShortestPart; n++ {
		split := slices.Concat(tokens[:at], []score.Token{{Symbols: word[:n]}, {Symbols: word[n:]}}, tokens[at+1:])
		guides = append(guides, newWordGuide(s.Scorer, split, s.Model.Words()))
	}
	return guides
}
