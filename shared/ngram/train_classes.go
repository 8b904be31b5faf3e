package ngram

import "math"

// trainClasses clusters the words by their neighbours, and trains the bigram
// model of the classes. It is the lowest order, so as in Kneser-Ney
// smoothing it counts each different bigram about once, however often it was seen.
func trainClasses(p *packedWords, bigrams []gram, words Word) {
	p.class = cluster(bigrams, words)

	const (
		unseen       = 0.01 // a count added to every word, so that none has probability 0
		unigramShare = 0.1  // the weight of the class unigrams, relative to a row's own counts
	)
	var pairs [classes][classes]float64
	var from, to [classes]float64
	var all float64
	inClass := make([]float64, words)
	for w := range inClass {
		inClass[w], to[p.class[w]], all = unseen, to[p.class[w]]+unseen, all+unseen
	}
	for _, g := range bigrams {
		w, weight := g.key%maxTypes, g.weight/float64(g.count)
		a, b := p.class[g.key>>wordBits], p.class[w]
		pairs[a][b] += weight
		from[a], to[b], inClass[w], all = from[a]+weight, to[b]+weight, inClass[w]+weight, all+weight
	}
	for a := range pairs {
		prior := unigramShare*from[a] + classes/8
		for b, n := range pairs[a] {
			p.transitions = append(p.transitions, byteCost((n+prior*to[b]/all)/(from[a]+prior)))
		}
	}
	for w, n := range inClass {
		p.inClass = append(p.inClass, byteCost(n/to[p.class[w]]))
	}
}

// cluster is the exchange algorithm: each word in turn moves to the class that
// makes the bigrams likeliest. The commonest tokens keep classes of their own.
func cluster(bigrams []gram, words Word) []byte {
	const (
		singletons = 48 // how many of the commonest tokens have a class each
		sweeps     = 5  // passes over the words
	)
	// Side 0 looks at the word that follows, and side 1 at the word before.
	neighbours := [2][][]Word{make([][]Word, words), make([][]Word, words)}
	class := make([]byte, words)
	for w := range class {
		class[w] = byte(min(w, classes-1))
	}
	var pairs [2][classes][classes]int32 // by side, the neighbour's class, then the word's
	var sizes [2][classes]int32
	for _, g := range bigrams {
		if a, b := Word(g.key>>wordBits), Word(g.key%maxTypes); a != b {
			neighbours[0][a], neighbours[1][b] = append(neighbours[0][a], b), append(neighbours[1][b], a)
			pairs[0][class[b]][class[a]]++
			pairs[1][class[a]][class[b]]++
			sizes[0][class[a]]++
			sizes[1][class[b]]++
		}
	}
	nLogN := make([]float64, len(bigrams)+1)
	for n := 1; n < len(nLogN); n++ {
		nLogN[n] = float64(n) * math.Log(float64(n))
	}

	for range sweeps {
		for w := Word(singletons); w < words; w++ {
			var near [2][classes]int32
			for side := range near {
				for _, other := range neighbours[side][w] {
					near[side][class[other]]++
				}
			}
			move := func(sign int32) {
				for side := range near {
					sizes[side][class[w]] += sign * int32(len(neighbours[side][w]))
					for other, n := range near[side] {
						if n != 0 {
							pairs[side][other][class[w]] += sign * n
							pairs[1-side][class[w]][other] += sign * n
						}
					}
				}
			}
			move(-1)
			var gains [classes]float64
			for side := range near {
				for other, n := range near[side] {
					for c := singletons; n != 0 && c < classes; c++ {
						gains[c] += nLogN[pairs[side][other][c]+n] - nLogN[pairs[side][other][c]]
					}
				}
				for c, size := range sizes[side] {
					gains[c] -= nLogN[int(size)+len(neighbours[side][w])] - nLogN[size]
				}
			}
			for c := singletons; c < classes; c++ {
				if gains[c] > gains[class[w]] {
					class[w] = byte(c)
				}
			}
			move(1)
		}
	}
	return class
}
