package periodic

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// mixedName is the name of any periodic substitution whose alphabets are not a tableau's.
const mixedName = "periodic"

// mixedCost is the cost of such a cipher among the family, and mixedSample the most letters that are searched.
const mixedCost, mixedSample = 5 * ngram.Bit, 4000

// An alphabet has the plain letter of each cipher letter.
type alphabet = [letters]uint8

// columnCounts counts the letters under each place of the key.
func columnCounts(t *breaker.Text, period int) [][letters]int32 {
	counts := make([][letters]int32, period)
	for i, letter := range breaker.First(t.Letters, mixedSample) {
		counts[i%period][letter]++
	}
	return counts
}

// cheapest returns which alphabet gives a column the likeliest letters, without context.
func cheapest(t *breaker.Text, counts *[letters]int32, alphabets []alphabet) (best int) {
	least, singles := breaker.NoLimit, t.Singles()
	for i := range alphabets {
		var cost ngram.Cost
		for cipher, plain := range &alphabets[i] {
			cost += counts[cipher] * ngram.Cost(singles[plain])
		}
		if cost < least {
			best, least = i, cost
		}
	}
	return best
}

// searchMixed tries Quagmires with a keyword, affine alphabets, and alphabets that have nothing in common.
func searchMixed(t *breaker.Text, period int) []breaker.Key {
	counts := columnCounts(t, period)
	affine := make([]alphabet, period)
	for column := range affine {
		affine[column] = affineAlphabets[cheapest(t, &counts[column], affineAlphabets)]
	}
	keys := []breaker.Key{mixedKey(t, affine, describeMixed(affine, "periodic affine substitution"), ngram.Cost(period)*breaker.OneOf(len(affineAlphabets)))}
	keys = append(keys, slices.Concat(breaker.Parallel(len(quagmires), func(i int) []breaker.Key { return quagmires[i].search(t, counts) })...)...)
	// Free alphabets can be fitted to anything, so they are tried only if those that follow a rule do not read as prose.
	const sample, prose = 1000, 27 // letters, and the cost of each
	for _, k := range keys {
		if plain := k.Decipher(sample); t.Cost(plain) < prose*ngram.Cost(len(plain)) {
			return keys
		}
	}
	return append(keys, searchFree(t, counts)...)
}

var affineAlphabets = func() (all []alphabet) {
	for _, multiplier := range [...]int{1, 3, 5, 7, 9, 11, 15, 17, 19, 21, 23, 25} {
		for shift := range letters {
			var a alphabet
			for plain := range letters {
				a[(multiplier*plain+shift)%letters] = uint8(plain)
			}
			all = append(all, a)
		}
	}
	return all
}()

// describeMixed writes each alphabet as the cipher letters for a to z.
func describeMixed(alphabets []alphabet, title string) breaker.Key {
	k := breaker.Key{Cipher: mixedName, Rule: fmt.Sprintf("%s, period %d", title, len(alphabets))}
	k.Period = len(alphabets)
	for _, a := range alphabets {
		cipher := (&breaker.Alphabet{Letters: a, Size: letters}).Places()
		k.Alphabets = append(k.Alphabets, breaker.Capitals(cipher[:]))
	}
	return k
}

// mixedKey completes a key that has its description.
func mixedKey(t *breaker.Text, alphabets []alphabet, k breaker.Key, cost ngram.Cost) breaker.Key {
	k.Cost, k.Layout = mixedCost+breaker.SizeCost(len(alphabets))+cost, t.InPlace
	k.Decipher = func(n int) []uint8 { return decipherMixed(breaker.First(t.Letters, n), alphabets) }
	return k
}

func decipherMixed(cipher []uint8, alphabets []alphabet) []uint8 {
	plain := make([]uint8, len(cipher))
	for i, letter := range cipher {
		plain[i] = alphabets[i%len(alphabets)][letter]
	}
	return plain
}

// A quagmire slides a cipher alphabet along a plain one. A keyword has mixed one of them, or both.
type quagmire struct {
	title                   string
	keyedPlain, keyedCipher bool
}

var quagmires = [...]quagmire{{"Quagmire I", true, false}, {"Quagmire II", false, true}, {"Quagmire III", true, true}}

var straight = breaker.Keyed(nil, letters, false)

func (q quagmire) rows(keyed *breaker.Alphabet) (plain, cipher *alphabet) {
	plain, cipher = &straight.Letters, &straight.Letters
	if q.keyedPlain {
		plain = &keyed.Letters
	}
	if q.keyedCipher {
		cipher = &keyed.Letters
	}
	return plain, cipher
}

// slide returns the alphabet for a shift of the cipher row.
func (q quagmire) slide(keyed *breaker.Alphabet, shift int) (a alphabet) {
	plain, cipher := q.rows(keyed)
	for place, letter := range plain {
		a[cipher[(place+shift)%letters]] = letter
	}
	return a
}

// bestShift returns the shift that gives a column the likeliest letters, and their cost without context.
func (q quagmire) bestShift(t *breaker.Text, keyed *breaker.Alphabet, counts *[letters]int32) (best int, least ngram.Cost) {
	// The costs of all shifts are summed at once: each is 16 bits of a word. A count is
	// capped so that they fit, which changes only columns too long for it to matter.
	const perWord, mostCounted = 4, 26
	plain, cipher := q.rows(keyed)
	singles := t.Singles()
	var windows [2 * letters]uint64 // the counts of perWord places, from each place of the row written twice
	var window uint64
	for place := perWord - 1; place >= 0; place-- {
		window = window<<16 | uint64(min(counts[cipher[place]], mostCounted))
	}
	for place := letters - 1; place >= 0; place-- {
		window = window<<16 | uint64(min(counts[cipher[place]], mostCounted))
		windows[place], windows[place+letters] = window, window
	}
	// Go keeps separate variables in registers, but not an array.
	var s0, s1, s2, s3, s4, s5, s6 uint64
	for place, letter := range plain {
		cost, row := uint64(singles[letter]), (*[letters]uint64)(windows[place:])
		s0, s1, s2, s3 = s0+cost*row[0], s1+cost*row[perWord], s2+cost*row[2*perWord], s3+cost*row[3*perWord]
		s4, s5, s6 = s4+cost*row[4*perWord], s5+cost*row[5*perWord], s6+cost*row[6*perWord]
	}
	// With its shift in the low byte, the least cost is found with no branch. Shifts 26 and 27 only tie with 0 and 1.
	const costBits = 0xffff << 8
	first := ^uint64(0)
	for w, sum := range [...]uint64{s0, s1, s2, s3, s4, s5, s6} {
		first = min(first, min(sum<<8&costBits, sum>>8&costBits+1, sum>>24&costBits+2, sum>>40&costBits+3)+uint64(perWord*w))
	}
	return int(uint8(first)), ngram.Cost(first >> 8)
}

// search tries the common words as the keyword, by the frequencies of letters alone.
func (q quagmire) search(t *breaker.Text, counts [][letters]int32) (keys []breaker.Key) {
	// A column's letters cost under 4.6 bits each if the keyword is right, but for a margin. Up to 150 rows are counted.
	const keep, perLetter, margin, mostRows = 12, 37, 8 * ngram.Bit, 150
	period := len(counts)
	sample := *t
	sample.Letters = breaker.First(t.Letters, mostRows*period)
	counts, rows := columnCounts(&sample, period), ngram.Cost((len(sample.Letters)+period-1)/period)
	for _, keyed := range t.TryKeywords(letters, breaker.Quick, keep, breaker.NoLimit, func(a *breaker.Alphabet, limit ngram.Cost) (sum ngram.Cost) {
		for column := range counts {
			_, cost := q.bestShift(t, a, &counts[column])
			if sum += cost; sum > perLetter*rows*ngram.Cost(column+1)+margin {
				return limit
			}
		}
		return sum
	}) {
		alphabets := make([]alphabet, period)
		for column := range alphabets {
			shift, _ := q.bestShift(t, &keyed.Alphabet, &counts[column])
			alphabets[column] = q.slide(&keyed.Alphabet, shift)
		}
		keys = append(keys, mixedKey(t, alphabets, q.describe(keyed.Keyword, alphabets), keyed.Cost+ngram.Cost(period)*breaker.OneOf(letters)))
	}
	return keys
}

// describe gives as the key the cipher letters that stand under the plain a.
func (q quagmire) describe(keyword string, alphabets []alphabet) breaker.Key {
	k := describeMixed(alphabets, q.title)
	for _, row := range k.Alphabets {
		k.Keyword += row[:1]
	}
	k.AlphabetKeyword, k.Rule = keyword, fmt.Sprintf("%s, alphabet %s, key %s", q.title, cmp.Or(keyword, "straight"), k.Keyword)
	return k
}

// encipherQuagmire makes a Quagmire III from a key and the alphabet's keyword.
func encipherQuagmire(plain []uint8, keywords [][]uint8, _ *rand.Rand) (breaker.Key, string, error) {
	q, keyed := quagmires[2], breaker.Keyed(keywords[1], letters, false)
	places := keyed.Places()
	var alphabets []alphabet
	for _, letter := range keywords[0] {
		alphabets = append(alphabets, q.slide(&keyed, letters+int(places[letter])-int(places[0])))
	}
	k, cipher := q.describe(breaker.Capitals(keywords[1]), alphabets), make([]byte, len(plain))
	for i, letter := range plain {
		cipher[i] = k.Alphabets[i%k.Period][letter]
	}
	return k, string(cipher), nil
}
