package score

import "lmcipher/shared/ngram"

// Unspaced returns the cost of letters that have no word breaks, as a [Scorer] would give it.
func Unspaced(model *ngram.Model, letters []uint8) ngram.Cost {
	s := segmenter{model: model.Words(), space: model.Alphabet.Space(), keep: contextsKept}
	return mix(ByLetters(model, letters), s.cost(letters))
}

// ByLetters is a quicker and rougher Unspaced, by the letter model alone.
func ByLetters(model *ngram.Model, letters []uint8) (sum ngram.Cost) {
	m, state := model.Letters(false), ngram.State(0)
	for _, letter := range letters {
		cost, next := m.Step(state, letter)
		sum, state = sum+cost, next
	}
	return sum
}

// mix combines the costs that the letter model and the word model give a text without word breaks.
func mix(letters, words ngram.Cost) ngram.Cost {
	return (letters*letterShare + words*(100-letterShare)) / 100
}
