package lesson

import (
	"fmt"
	"math/rand/v2"

	"lmcipher/shared/selm/game"
)

// maxTosses keeps the chance of all heads above the smallest float64, and both limits keep a call quick.
const (
	maxTosses  = 1000
	maxPlayers = 1000
)

// Luck is how a player who only guesses fares.
type Luck struct {
	// Exactly[k] is the chance of k right guesses, and AtLeast[k] that of k or more.
	Exactly []float64 `json:"exactly"`
	AtLeast []float64 `json:"atLeast"`
	// Winning is the least score that counts as a win; it is one more than the rounds if none does.
	Winning int `json:"winning"`
	// Scores are those of players who tossed a coin for each round.
	Scores []int `json:"scores"`
}

// Guessing returns the chance of each score in a game of so many rounds, and simulates some players who guess.
func Guessing(r *rand.Rand, rounds, players int) (Luck, error) {
	if rounds < 1 || rounds > maxTosses || players < 0 || players > maxPlayers {
		return Luck{}, fmt.Errorf("a game has 1 to %d rounds, and at most %d players", maxTosses, maxPlayers)
	}
	l := Luck{make([]float64, rounds+1), game.BinomialTails(rounds), rounds + 1, make([]int, players)}
	above := 0.0 // the chance of more than k
	for k := rounds; k >= 0; k-- {
		l.Exactly[k], above = l.AtLeast[k]-above, l.AtLeast[k]
		if l.AtLeast[k] < game.Significance {
			l.Winning = k
		}
	}
	for i := range l.Scores {
		for range rounds {
			l.Scores[i] += r.IntN(2)
		}
	}
	return l, nil
}
