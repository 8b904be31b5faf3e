package lesson

import (
	"fmt"
	"math"
	"math/rand/v2"
)

const (
	// significance is the paper's: an attacker wins if a coin would do as well less often.
	significance = 0.05
	// maxTosses keeps the chance of no heads within a float64.
	maxTosses  = 1000
	maxPlayers = 1000
)

// Luck is how a player who only guesses fares.
type Luck struct {
	// Exactly[k] is the chance of k right guesses, and AtLeast[k] that of k or more.
	Exactly []float64 `json:"exactly"`
	AtLeast []float64 `json:"atLeast"`
	// Winning is the least score that counts as a win; it is past the end if none does.
	Winning int `json:"winning"`
	// Scores are those of players who really tossed a coin.
	Scores []int `json:"scores"`
}

// Guessing returns the luck of a game of so many rounds, and has some players try theirs.
func Guessing(r *rand.Rand, rounds, players int) (Luck, error) {
	if rounds < 1 || rounds > maxTosses || players < 0 || players > maxPlayers {
		return Luck{}, fmt.Errorf("a game has 1 to %d rounds, and at most %d players", maxTosses, maxPlayers)
	}
	l := Luck{make([]float64, rounds+1), make([]float64, rounds+1), rounds + 1, make([]int, players)}
	chance, tail := math.Ldexp(1, -rounds), 0.0
	for k := rounds; k >= 0; k-- {
		tail = min(tail+chance, 1)
		if l.Exactly[k], l.AtLeast[k] = chance, tail; tail < significance {
			l.Winning = k
		}
		chance *= float64(k) / float64(rounds-k+1)
	}
	for i := range l.Scores {
		for range rounds {
			l.Scores[i] += r.IntN(2)
		}
	}
	return l, nil
}
