package score

import (
	"lmcipher/shared/kernel"
	"lmcipher/shared/ngram"
)

// Breaks returns what comes before each letter of a text without word breaks: a
// space, an apostrophe or 0. A long text is taken in windows, on all cores.
func Breaks(model *ngram.Model, letters []uint8) []byte {
	// All three are in letters. A text over long follows one context only, for speed.
	// A word break hardly ever depends on letters that are further away than margin.
	const window, margin, long = 4096, 48, 20_000
	keep := contextsKept
	if len(letters) > long {
		keep = 1
	}
	breaks := make([]byte, len(letters))
	threads := kernel.AllThreads()
	workers := min(int(threads), 1+len(letters)/window)
	threads.Each(workers, func(_, worker int) {
		s := segmenter{model: model.Words(), space: model.Alphabet.Space(), keep: keep}
		for start := worker * window; start < len(letters); start += workers * window {
			from := max(0, start-margin)
			_, last := s.segment(letters[from:min(len(letters), start+window+margin)])
			for p := s.paths[last]; int(p.from) >= keep; p = s.paths[p.from] {
				if at := from + int(p.from)/keep; start <= at && at < start+window {
					breaks[at] = p.before
				}
			}
		}
	})
	return breaks
}
