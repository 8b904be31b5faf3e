package ngram

import (
	"math"
	"slices"
)

// trainSpelling trains Words.Spelling. The words that a lexicon lacks look like
// its list, not like running text, so each different word counts about once.
func trainSpelling(c *corpus, threshold float64) packedLetters {
	const (
		// A word has the mean weight of its occurrences, to this power.
		weightPower = 0.3
		// An n-gram adds its count to this power to the order below. Kneser-Ney
		// smoothing has 0, which does badly once the higher orders are pruned.
		countPower = 0.7
	)
	var counters [spellingOrder]counter // by the length of the context
	for _, t := range c.types[firstWord:] {
		key, length, weight := uint64(c.space), 0, math.Pow(t.weight/float64(t.count), weightPower)
		letters := slices.DeleteFunc([]byte(t.spelling), func(letter byte) bool { return letter == c.space })
		for _, letter := range append(letters, c.space) {
			length = min(length+1, spellingOrder-1)
			key = (key<<letterBits | uint64(letter)) % (1 << ((length + 1) * letterBits))
			counters[length].add(gram{key, 1, weight})
		}
	}
	levels := make([][]gram, spellingOrder)
	for length := spellingOrder - 1; length > 0; length-- {
		levels[length] = counters[length].sorted()
		for _, g := range levels[length] {
			count := math.Round(math.Pow(float64(g.count), countPower))
			counters[length-1].add(gram{g.key % (1 << (length * letterBits)), int(count), g.weight * count / float64(g.count)})
		}
	}
	levels[0] = counters[0].sorted()
	return packLetters(levels, int(c.space)+1, threshold, discounted)
}
