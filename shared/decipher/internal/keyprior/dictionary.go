package keyprior

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"

	"lmcipher/shared/ngram"
)

// KeywordProbability flattens a word's frequency, since setters like long words.
// The constant makes the sum over a lexicon about 1.
func KeywordProbability(words *ngram.Words, w ngram.Word) float64 {
	return math.Exp2(-6.7 - 0.45*float64(words.Cost(ngram.NoContext, w))/ngram.Bit)
}

// looksKeyed reports whether key, which may be nil, was probably made by a rule.
func (pr *Prior) looksKeyed(key []uint8) bool {
	return key != nil && pr.structured(key) > pr.random || pr.only != ""
}

// dictionaries returns the models whose words may be keywords. English is
// fetched for another language only if key looks keyed.
func (pr *Prior) dictionaries(key []uint8) []*ngram.Model {
	if pr.looksKeyed(key) {
		if english := pr.english(); english != nil && english != pr.model {
			return []*ngram.Model{pr.model, english}
		}
	}
	return []*ngram.Model{pr.model}
}

// The lengths of the words that are tried as keywords.
const shortestWord, longestWord = 3, 16

// keywords visits a lexicon's words of n letters, up to the number last, in the key alphabet's letters.
func (r *keyAlphabet) keywords(model *ngram.Model, n int, last ngram.Word, visit func(w ngram.Word, letters []uint8)) {
	words, same := model.Words(), model.Alphabet.String() == r.letters.String()
	table, buffer := translation(model.Alphabet, r.letters), make([]uint8, 0, longestWord)
	list, last := words.OfLength(n), min(last, words.FirstRare()-1)
	for first := 0; first < len(list.Words); first += 64 {
		// Whether a word is wanted cannot be predicted, so 64 are tested at a time with no branch.
		var wanted uint64
		for i, w := range list.Words[first:min(first+64, len(list.Words))] {
			wanted |= uint64(uint32(w-last-1)>>31) << (i & 63)
		}
		for ; wanted != 0; wanted &= wanted - 1 {
			i := first + bits.TrailingZeros64(wanted)
			if letters := list.Spelling(i); same && bytes.IndexByte(letters, model.Alphabet.Space()) < 0 {
				visit(list.Words[i], letters)
			} else if letters = translate(buffer, letters, table); letters != nil {
				visit(list.Words[i], letters)
			}
		}
	}
}

// A rule is a keyword, a kind and a shift, which together make a key.
type rule struct {
	model   *ngram.Model
	word    ngram.Word
	letters []uint8
	kind    Kind
	shift   int
	rank    int // lower is better
}

// rememberBest remembers the best rules, up to most of them, and returns those of their keys that are new.
func (pr *Prior) rememberBest(r *keyAlphabet, rules []rule, most int) (keys [][]uint8) {
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Or(a.rank-b.rank, int(a.word-b.word)) })
	for _, c := range rules[:min(len(rules), most)] {
		k := NewKeyword(r.n, c.kind, c.letters, c.shift)
		k.Keyword = r.spell(c.letters)
		keys = append(keys, pr.remember(r, k, pr.share(c.kind)*KeywordProbability(c.model.Words(), c.word)/float64(r.n))...)
	}
	return keys
}

// NearKeywords returns new keyword keys that agree with key on most of the puzzle.
// counts says how often each symbol occurs, and quick that this is a search's first effort.
func (pr *Prior) NearKeywords(key []uint8, counts []int, quick bool) (keys [][]uint8) {
	const most = 200 // keys for each alphabet, which bounds the time spent scoring them
	// The rarer words take much of a quick solve. They are left out if key would show a keyword's trace, and does not.
	last := ngram.Word(math.MaxInt32)
	if quick && len(key) >= fewestForTail && !pr.looksKeyed(key) {
		last = 40_000
	}
	order, total := make([]int, len(key)), 0
	for symbol := range order {
		order[symbol], total = symbol, total+counts[symbol]
	}
	slices.SortStableFunc(order, func(a, b int) int { return counts[b] - counts[a] })
	for _, r := range pr.keyAlphabets {
		var pairs []pair
		for _, symbol := range order {
			if plain := r.in[key[symbol]]; plain != Unseen {
				pairs = append(pairs, pair{plain, r.places[symbol], counts[symbol]})
			}
		}
		if len(pairs) <= filterPairs || len(pairs) < FewestSymbols && pr.only == "" {
			continue
		}
		var rules []rule
		for _, model := range pr.dictionaries(key) {
			var byLength [longestWord + 1][]rule
			var searches sync.WaitGroup
			for n := shortestWord; n <= longestWord; n++ {
				searches.Go(func() { byLength[n] = pr.rulesNear(r, model, n, last, pairs, total/3) })
			}
			searches.Wait()
			rules = append(rules, slices.Concat(byLength[:]...)...)
		}
		keys = append(keys, pr.rememberBest(r, rules, most)...)
		if pr.only == K3 {
			keys = append(keys, pr.chain(r, key)...)
		}
	}
	return keys
}

// rulesNear returns the rules, with keywords of n letters, that get at most mostWrong
// of the puzzle's letters otherwise than pairs, which has the commonest first.
func (pr *Prior) rulesNear(r *keyAlphabet, model *ngram.Model, n int, last ngram.Word, pairs []pair, mostWrong int) (rules []rule) {
	commonest := newPairFilter(r.n, [filterPairs]pair(pairs))
	r.keywords(model, n, last, func(w ngram.Word, letters []uint8) {
		k1, k2, k3 := commonest.shifts(letters)
		for f, shifts := range [...]uint32{k1, k2, k3} {
			// Three of the four commonest symbols must ask for one shift.
			shift, ok := threeAlike(shifts)
			if !ok {
				continue
			}
			var at positions
			at.set(letters)
			wrong := 0
			for i := 0; i < len(pairs) && wrong <= mostWrong; i++ {
				if at.shifts(pairs[i], r.n)[f] != shift {
					wrong += pairs[i].count
				}
			}
			if kind := keywordKinds[f]; wrong <= mostWrong && pr.share(kind) > 0 {
				rules = append(rules, rule{model, w, slices.Clone(letters), kind, shift, wrong})
			}
		}
	})
	return rules
}

// TryKeywords tries the commoner words as keywords at every shift, and returns the new keys
// that textCost gives the lowest costs. It needs no good key to start from. textCost
// sees only keys whose letter frequencies are plausible, and may stop early once
// a cost passes its limit.
func (pr *Prior) TryKeywords(counts []int, textCost func(key []uint8, limit ngram.Cost) ngram.Cost) (keys [][]uint8) {
	// How many words are tried, how many keys returned, and how far behind the best those may be.
	const commonWords, most, slack = 30_000, 100, 25 * ngram.Bit
	for _, r := range pr.keyAlphabets {
		single := pr.model.Letters(false).Costs(0)
		shifts, plausible := newShiftCosts(r, single, counts), float32(plausibleCost(single, counts))
		var rules []rule
		limit := ngram.Cost(math.MaxInt32)
		var alphabet []uint8
		key := make([]uint8, len(r.places))
		for _, model := range pr.dictionaries(nil) {
			try := func(w ngram.Word, letters []uint8) {
				alphabet = appendAlphabet(alphabet[:0], r.n, letters)
				var at positions
				at.set(letters)
				for f, costs := range shifts.under(alphabet, &at) {
					for shift := 0; shift < r.n && (pr.only == "" || pr.only == keywordKinds[f]); shift++ {
						if costs[shift] > plausible {
							continue
						}
						for symbol, place := range r.places {
							key[symbol] = r.out[at.plain(keywordKinds[f], alphabet, place, shift)]
						}
						if cost := textCost(key, limit); cost < limit {
							limit = min(limit, cost+slack)
							rules = append(rules, rule{model, w, slices.Clone(letters), keywordKinds[f], shift, int(cost)})
						}
					}
				}
			}
			for n := shortestWord; n <= longestWord; n++ {
				r.keywords(model, n, commonWords, try)
			}
		}
		keys = append(keys, pr.rememberBest(r, rules, most)...)
	}
	return keys
}

// plausibleCost is a cost of single letters that real text of this length stays
// under, and few random keys do: the entropy, a tenth of a bit a letter more, and a
// margin of two bits times the root of the length.
func plausibleCost(single []uint8, counts []int) int32 {
	var entropy, length float64
	for _, cost := range single {
		entropy += float64(cost) * math.Exp2(-float64(cost)/ngram.Bit)
	}
	for _, n := range counts {
		length += float64(n)
	}
	return int32(length*(entropy+0.1*ngram.Bit) + 2*ngram.Bit*math.Sqrt(length))
}
