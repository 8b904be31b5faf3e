// Package periodic is the family of ciphers that change their alphabet with each letter
// of a key: Vigenère, Beaufort, variant Beaufort, Porta, autokey, and any other periodic
// substitution, such as the Quagmires.
package periodic

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

const letters = breaker.Letters

// A tableau is a cipher in which each letter of the key picks a fixed alphabet.
type tableau struct {
	name, title string
	// cost is that of this cipher among the family.
	cost ngram.Cost
	// plain has the plain letter for each key letter and cipher letter.
	plain [letters][letters]uint8
	// sharing is how many key letters in a row pick the same alphabet.
	sharing uint8
	// autokey says that the plaintext itself follows the key, which is not repeated.
	autokey bool
}

func newTableau(name, title string, bits ngram.Cost, sharing uint8, encipher func(key, plain int) int) *tableau {
	c := &tableau{name: name, title: title, cost: bits * ngram.Bit, sharing: sharing, autokey: name == "autokey"}
	for key := range letters {
		for plain := range letters {
			c.plain[key][(encipher(key, plain)+letters)%letters] = uint8(plain)
		}
	}
	return c
}

var (
	vigenere = newTableau("vigenere", "Vigenère", 1, 1, func(key, plain int) int { return plain + key })
	variant  = newTableau("variant-beaufort", "variant Beaufort", 6, 1, func(key, plain int) int { return plain - key })
	beaufort = newTableau("beaufort", "Beaufort", 3, 1, func(key, plain int) int { return key - plain })
	autokey  = newTableau("autokey", "autokey", 3, 1, func(key, plain int) int { return plain + key })
	porta    = newTableau("porta", "Porta", 2, 2, func(key, plain int) int {
		const half = letters / 2
		if plain < half {
			return half + (plain+key/2)%half
		}
		return (plain - key/2) % half
	})
	tableaux = []*tableau{vigenere, beaufort, variant, porta, autokey}
)

// keyLetter returns the key's letter for a place in the text, given the plaintext before it.
func (c *tableau) keyLetter(key, plain []uint8, i int) uint8 {
	if c.autokey && i >= len(key) {
		return plain[i-len(key)]
	}
	return key[i%len(key)]
}

// decipher fills plain[from:to]. What comes before that must be filled already.
func (c *tableau) decipher(plain, cipher, key []uint8, from, to int) []uint8 {
	for i := from; i < to; i++ {
		plain[i] = c.plain[c.keyLetter(key, plain, i)][cipher[i]]
	}
	return plain[from:to]
}

func (c *tableau) encipher(plain []uint8, keywords [][]uint8, _ *rand.Rand) (breaker.Key, string, error) {
	cipher := make([]uint8, len(plain))
	for i, letter := range plain {
		cipher[i] = uint8(slices.Index(c.plain[c.keyLetter(keywords[0], plain, i)][:], letter))
	}
	return c.describe(keywords[0]), breaker.Capitals(cipher), nil
}

func (c *tableau) describe(key []uint8) breaker.Key {
	word := breaker.Capitals(key)
	return breaker.Key{Cipher: c.name, Rule: c.title + ", key " + word, Settings: breaker.Settings{Keyword: word, Period: len(key)}}
}

// key returns the Key for the letters that a search has found.
func (c *tableau) key(t *breaker.Text, key []uint8) breaker.Key {
	word, cost := c.spell(t, key)
	k := c.describe(word)
	// A text that was reversed before it was enciphered has its key written from the other end.
	if t.Reversed && !c.autokey {
		backwards := make([]uint8, len(key))
		for i := range backwards {
			backwards[i] = key[(len(t.Letters)-1-i+len(key))%len(key)]
		}
		if word, other := c.spell(t, backwards); other < cost {
			k, cost = c.describe(word), other
			k.Rule += ", counted from the end"
		}
	}
	k.Cost, k.Layout = c.cost+cost, t.InPlace
	k.Decipher = func(n int) []uint8 {
		n = min(n, len(t.Letters))
		return c.decipher(make([]uint8, n), t.Letters, key, 0, n)
	}
	return k
}

// spell returns the likeliest key that picks the same alphabets as key, and its cost.
func (c *tableau) spell(t *breaker.Text, key []uint8) ([]uint8, ngram.Cost) {
	if c.sharing > 1 {
		places := make([][]uint8, len(key))
		for i, letter := range key {
			places[i] = []uint8{letter &^ 1, letter | 1}
		}
		if word := t.CommonestWord(places); word != nil {
			key = word
		}
	}
	return key, t.KeywordCost(key, letters/int(c.sharing))
}

// Family is the family of periodic ciphers.
type Family struct{}

// Ciphers lists the tableaux, and then the periodic substitution.
func (Family) Ciphers() (all []breaker.Cipher) {
	for _, c := range tableaux {
		all = append(all, breaker.Cipher{Name: c.name, Keywords: 1, InPlace: true, Encipher: c.encipher})
	}
	return append(all, breaker.Cipher{Name: mixedName, Keywords: 2, InPlace: true, Encipher: encipherQuagmire})
}

// longestPrimer is the longest key of an autokey that is looked for.
const longestPrimer = 30

// RuleOut needs letters, and no sign that they are all under one alphabet.
func (Family) RuleOut(t *breaker.Text) string {
	const long, tooHigh = 300, 0.063 // letters, and their index of coincidence
	if index := t.Coincidence(1); t.NotInLetters() == "" && len(t.Letters) >= long && index > tooHigh && t.Period() == 0 {
		return fmt.Sprintf("its index of coincidence, %.3f, is that of one alphabet", index)
	}
	return t.NotInLetters()
}

// Search finds the key of each tableau and period by beam search. The thorough effort
// tries every word as the key of a short text, and mixed alphabets for a long one.
func (Family) Search(t *breaker.Text, effort breaker.Effort) (keys []breaker.Key) {
	const short, fewestRows, plausible = 200, 4, 0.05 // letters, letters under each key letter, and an index of coincidence
	n := len(t.Letters)
	if effort == breaker.Thorough {
		if n < short {
			keys = slices.Concat(breaker.Parallel(len(tableaux), func(i int) []breaker.Key { return tableaux[i].tryWords(t) })...)
		}
		if p := t.Period(); p > 0 && t.Wants(mixedName) {
			keys = append(keys, searchMixed(t, p)...)
		}
		return keys
	}
	for p := 1; p <= min(breaker.LongestPeriod, n/fewestRows); p++ {
		repeats := n/p < breaker.ReliableRows && p <= longestPrimer || p == 1 || t.Coincidence(p) > plausible
		for _, c := range []*tableau{vigenere, beaufort, porta, autokey} {
			if c.autokey && p > longestPrimer || !c.autokey && !repeats || !t.Wants(c.name) && (c != vigenere || !t.Wants(variant.name)) {
				continue
			}
			for _, key := range c.beam(t, p) {
				if keys = append(keys, c.key(t, key)); c == vigenere {
					keys = append(keys, variant.key(t, negated(key)))
				}
			}
		}
	}
	return keys
}

func negated(key []uint8) []uint8 {
	other := make([]uint8, len(key))
	for i, letter := range key {
		other[i] = (letters - letter) % letters
	}
	return other
}

// beam returns the best keys of one length if one gives nearly readable text. Each key letter
// settles one column of the plaintext, even in an autokey.
func (c *tableau) beam(t *breaker.Text, period int) (keys [][]uint8) {
	const mostRows, narrow, wide, nearlyReadable = 40, 3, 16, breaker.Readable + ngram.Bit
	rows, width := min(mostRows, (len(t.Letters)+period-1)/period), wide
	if rows >= breaker.ReliableRows {
		width = narrow
	}
	cipher := breaker.First(t.Letters, rows*period)
	columns, cells := make([][]uint8, period*letters), make([]uint8, 0, len(cipher)*letters)
	for column := range period {
		for first := uint8(0); first < letters; first += c.sharing {
			start := len(cells)
			for i, key := column, first; i < len(cipher); i += period {
				if cells = append(cells, c.plain[key][cipher[i]]); c.autokey {
					key = cells[len(cells)-1]
				}
			}
			columns[column*letters+int(first)] = cells[start:]
		}
	}
	plain := make([]uint8, len(cipher))
	for _, choices := range t.FillColumns(rows, period, width, func(chosen []int, offer func(int, []uint8)) {
		for key := 0; key < letters; key += int(c.sharing) {
			offer(key, columns[len(chosen)*letters+key])
		}
	}) {
		key := make([]uint8, period)
		for i, letter := range choices {
			key[i] = uint8(letter)
		}
		if keys != nil || t.Cost(c.decipher(plain, cipher, key, 0, len(plain))) < nearlyReadable*ngram.Cost(len(plain)) {
			keys = append(keys, key)
		}
	}
	return keys
}

// tryWords returns the best keys among the language's common words.
func (c *tableau) tryWords(t *breaker.Text) (keys []breaker.Key) {
	const keep, part = 8, 12 // keys, and letters between checks of the cost
	if !t.Wants(c.name) || t.Expired() {
		return nil
	}
	n := len(t.Letters)
	best, plain := breaker.NewBest[[]uint8](keep, (breaker.Readable+ngram.Bit/2)*ngram.Cost(n)), make([]uint8, n)
	t.Keywords(false, func(word []uint8) {
		cost := t.CostInParts(n, part, best.Limit(), func(from, to int) []uint8 { return c.decipher(plain, t.Letters, word, from, to) })
		if cost < best.Limit() {
			best.Add(cost+t.KeywordCost(word, letters), slices.Clone(word))
		}
	})
	for _, word := range best.Items() {
		keys = append(keys, c.key(t, word))
	}
	return keys
}

// Peel finds a key from the frequencies of letters alone, which a transposition under it leaves as they were.
func (Family) Peel(t *breaker.Text) (keys []breaker.Key) {
	p := t.Period()
	if p == 0 {
		return nil
	}
	counts := columnCounts(t, p)
	for _, c := range []*tableau{vigenere, beaufort, porta} {
		key := make([]uint8, p)
		for column := range key {
			key[column] = uint8(cheapest(t, &counts[column], c.plain[:]))
		}
		k := c.key(t, key)
		if inner := k.Decipher(len(t.Letters)); t.HasPlainFrequencies(inner) {
			k.Layout = func() string { return breaker.Capitals(inner) }
			keys = append(keys, k)
		}
	}
	return keys
}
