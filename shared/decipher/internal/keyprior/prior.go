package keyprior

import (
	"math"

	"lmcipher/shared/ngram"
)

// How often a puzzle's key is taken to be of each kind. Beside the 88 bits of a
// random key these matter little.
var share = map[Kind]float64{Random: 0.55, Caesar: 0.1, Atbash: 0.01, Affine: 0.02, K1: 0.15, K2: 0.12, K3: 0.05}

// FewestSymbols is the fewest different symbols for which a keyword that fits is more than chance.
const FewestSymbols = 9

// fewestForTail is the same for a keyword that is not in the dictionary.
const fewestForTail = 13

// A Prior says how likely the keys of one puzzle are. A key here has a letter
// for each of the puzzle's symbols.
type Prior struct {
	model        *ngram.Model
	english      func() *ngram.Model
	only         Kind
	keyAlphabets []*keyAlphabet
	random       float64                 // the probability of one key among all
	known        map[string]*explanation // the keys that are known to have a rule
}

// An explanation is the likeliest rule for a key.
type explanation struct {
	Key
	keyAlphabet *keyAlphabet
	probability float64
}

// New returns the prior for a puzzle with a number of different symbols. places has
// each symbol's own place in the alphabet, or is nil if the symbols have no order.
// If only is not empty, keys of other kinds are all but ruled out.
// english gives the English model, or nil:
// setters often key another language with an English word.
func New(model *ngram.Model, symbols int, places []uint8, only Kind, english func() *ngram.Model) *Prior {
	pr := &Prior{model: model, english: english, only: only, random: 1, known: map[string]*explanation{}}
	for i := range symbols {
		pr.random /= float64(model.Alphabet.Len() - i)
	}
	if places != nil {
		pr.keyAlphabets = keyAlphabets(model, places)
	}
	return pr
}

func (pr *Prior) share(f Kind) float64 {
	if pr.only == "" {
		return share[f]
	}
	if f == pr.only {
		return 1
	}
	return 0
}

// ruledOut is the share left for keys outside the kind that is insisted on.
// It is not zero, so that a search can still climb toward the kind.
const ruledOut = 1e-30

// Cost returns the cost of a key. It may fall as rules are found.
func (pr *Prior) Cost(key []uint8) ngram.Cost {
	return ngram.CostOf(pr.random*max(pr.share(Random), ruledOut) + pr.structured(key))
}

// structured is the probability that key was made by some rule, and not at random.
func (pr *Prior) structured(key []uint8) (p float64) {
	if m := pr.known[string(key)]; m != nil {
		p = m.probability
	}
	if len(key) < fewestForTail && pr.only == "" {
		return p
	}
	for _, r := range pr.keyAlphabets {
		r.tails(key, func(t tail) { p += pr.share(t.kind) * t.probability })
	}
	return p
}

// remember notes a rule, and returns its key if that is new.
func (pr *Prior) remember(r *keyAlphabet, k Key, probability float64) (fresh [][]uint8) {
	key := r.project(k)
	old := pr.known[string(key)]
	if old == nil || probability > old.probability {
		pr.known[string(key)] = &explanation{k, r, probability}
	}
	if old != nil {
		return nil
	}
	return [][]uint8{key}
}

// Affine returns the shifts, Atbash and the other affine keys.
func (pr *Prior) Affine() (keys [][]uint8) {
	for _, r := range pr.keyAlphabets {
		members := map[Kind]int{Atbash: 1, Caesar: r.n, Affine: r.n * r.n / 2}
		for multiplier := 1; multiplier < r.n && pr.only == ""; multiplier++ {
			for shift := 0; shift < r.n && coprime(multiplier, r.n); shift++ {
				k := NewAffine(r.n, multiplier, shift)
				keys = append(keys, pr.remember(r, k, share[k.Kind]/float64(members[k.Kind]))...)
			}
		}
	}
	return keys
}

func coprime(a, b int) bool {
	for b != 0 {
		a, b = b, a%b
	}
	return a == 1
}

// Explain returns the rule of key, with the letters that the puzzle lacks
// filled in where the rule settles them. It fails if chance explains key as well.
func (pr *Prior) Explain(key []uint8) (Key, bool) {
	odds := 100.0 // by which a rule must be likelier than a random key; less if the user vouches for one
	if pr.only != "" {
		odds = 0.25
	}
	if pr.structured(key) < odds*pr.random {
		return Key{}, false
	}
	best := pr.known[string(key)]
	for _, r := range pr.keyAlphabets {
		var tails []tail
		var likeliest float64
		r.tails(key, func(t tail) {
			t.probability *= pr.share(t.kind)
			if t.probability > 0 {
				tails = append(tails, t)
				likeliest = max(likeliest, t.probability)
			}
		})
		for _, t := range tails {
			// Tails that are 12 bits less likely than the best are not worth spelling out.
			if t.probability < likeliest*math.Exp2(-12) || best != nil && !best.Kind.HasKeyword() && best.probability > likeliest {
				continue
			}
			for _, m := range append(pr.phrases(r, t, key), &explanation{r.guess(t, key), r, t.probability}) {
				if best == nil || m.probability > best.probability {
					best = m
				}
			}
		}
	}
	if best == nil {
		return Key{}, false
	}
	return best.keyAlphabet.export(best.Key, pr.model.Alphabet.Len()), true
}
