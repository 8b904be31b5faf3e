package breaker

import (
	"slices"

	"lmcipher/shared/decipher/internal/keyprior"
	"lmcipher/shared/ngram"
)

// KeywordCost is the cost of a key's letters and length: as a word, as a phrase, or as
// letters that are each one of choices, whichever is least.
func (l *Language) KeywordCost(key []uint8, choices int) ngram.Cost {
	const notAWord = 2 * ngram.Bit
	cost := notAWord + SizeCost(len(key)) + min(l.Cost(key), ngram.Cost(len(key))*OneOf(choices))
	if w := l.Model.Words().Find(l.InModel(key)); w != ngram.Unknown {
		return min(cost, l.wordCost(w))
	}
	return cost
}

func (l *Language) wordCost(w ngram.Word) ngram.Cost {
	return ngram.CostOf(keyprior.KeywordProbability(l.Model.Words(), w))
}

// CommonestWord returns the commonest word that has one of the given letters in each place, or nil.
func (l *Language) CommonestWord(places [][]uint8) (best []uint8) {
	words, word, commonest := l.Model.Words(), make([]uint8, len(places)), ngram.Unknown
	var extend func(p ngram.Prefix, n int)
	extend = func(p ngram.Prefix, n int) {
		if n == len(places) {
			if w := words.Word(p); w != ngram.Unknown && (best == nil || w < commonest) {
				best, commonest = slices.Clone(word), w
			}
			return
		}
		for _, word[n] = range places[n] {
			if next := words.Extend(p, l.toModel[word[n]]); next != 0 {
				extend(next, n+1)
			}
		}
	}
	extend(0, 0)
	return best
}

// The lengths of the words that are tried as keywords.
const shortestKeyword, longestKeyword = 3, 16

// Keywords visits the common words of the language, or else the rare ones. visit must not keep the word.
func (l *Language) Keywords(rare bool, visit func(word []uint8)) {
	for n := shortestKeyword; n <= longestKeyword; n++ {
		l.KeywordsOfLength(n, rare, visit)
	}
}

// KeywordsOfLength is Keywords for the words of n letters.
func (l *Language) KeywordsOfLength(n int, rare bool, visit func(word []uint8)) {
	words, word := l.Model.Words(), make([]uint8, n)
	list := words.OfLength(n)
	for i, w := range list.Words {
		if words.Rare(w) != rare {
			continue
		}
		for at, letter := range list.Spelling(i) {
			word[at] = l.fromModel[letter]
		}
		if !slices.Contains(word, Other) {
			visit(word)
		}
	}
}

// An Alphabet is the letters in some order. One of 25 letters has no j, and fills a square.
type Alphabet struct {
	Letters [Letters]uint8
	Size    int
}

// Keyed returns the alphabet of size letters that starts with a keyword's. The others follow
// in order, from a or, if runOn is true, from the keyword's last new letter.
func Keyed(keyword []uint8, size int, runOn bool) (a Alphabet) {
	var used uint32
	add := func(letter uint8) {
		if letter == J && size < Letters {
			letter = I
		}
		if used>>letter&1 == 0 {
			a.Letters[a.Size] = letter
			used, a.Size = used|1<<letter, a.Size+1
		}
	}
	for _, letter := range keyword {
		add(letter)
	}
	if size < Letters {
		used |= 1 << J
	}
	var letter uint8
	if runOn && a.Size > 0 {
		letter = a.Letters[a.Size-1]
	}
	for ; a.Size < size; letter++ {
		if letter == Letters {
			letter = 0
		}
		// Writing every letter, and moving on only after a new one, saves a branch that cannot be predicted.
		a.Letters[a.Size] = letter
		a.Size += int(^used >> letter & 1)
	}
	return a
}

// Places returns where each letter stands. If there is no j, it stands with i.
func (a *Alphabet) Places() (places [Letters]uint8) {
	for place, letter := range a.Letters[:a.Size] {
		places[letter] = uint8(place)
	}
	if a.Size < Letters {
		places[J] = places[I]
	}
	return places
}

// A KeyedAlphabet is an alphabet with its keyword, if it has one, and the cost of choosing it.
type KeyedAlphabet struct {
	Alphabet
	Keyword string
	Cost    ngram.Cost
}

// runOnCost is the cost of an alphabet that runs on from its keyword's last letter.
const runOnCost = 2 * ngram.Bit

// TryKeywords returns the keep best alphabets that the straight one and the language's words give:
// the common words at the quick effort, and the rare ones at the thorough. textCost
// may return limit as soon as it is plain that the cost will reach that.
func (t *Text) TryKeywords(size int, effort Effort, keep int, limit ngram.Cost, textCost func(a *Alphabet, limit ngram.Cost) ngram.Cost) []KeyedAlphabet {
	best := NewBest[KeyedAlphabet](keep, limit)
	var a Alphabet
	try := func(word []uint8, runOn bool) {
		a = Keyed(word, size, runOn)
		cost := textCost(&a, best.Limit())
		if cost >= best.Limit() {
			return
		}
		k := KeyedAlphabet{a, Capitals(word), ngram.Bit}
		if word != nil {
			k.Cost = t.KeywordCost(word, Letters)
		}
		if runOn {
			k.Cost += runOnCost
		}
		// Many words give one alphabet, and must not crowd out the others.
		if !slices.ContainsFunc(best.Items(), func(other KeyedAlphabet) bool { return other.Alphabet == a && other.Cost <= k.Cost }) {
			best.Add(cost+k.Cost, k)
		}
	}
	try(nil, false)
	for n := shortestKeyword; n <= longestKeyword && !t.Expired(); n++ {
		t.KeywordsOfLength(n, effort == Thorough, func(word []uint8) {
			try(word, false)
			try(word, true)
		})
	}
	return best.Items()
}

// Explain returns an alphabet that a search has found with the keyword that it shows, if any.
func (l *Language) Explain(a Alphabet) KeyedAlphabet {
	const longest, noKeyword = 16, 3 * ngram.Bit // different letters of a keyword, and the cost of having none
	for n := 0; n <= longest; n++ {
		for i, runOn := range [...]bool{false, true} {
			if word := a.Letters[:n]; Keyed(word, a.Size, runOn) == a {
				return KeyedAlphabet{a, Capitals(word), l.KeywordCost(word, Letters) + ngram.Cost(i)*runOnCost}
			}
		}
	}
	return KeyedAlphabet{Alphabet: a, Cost: noKeyword + OneOrderOf(a.Size)}
}
