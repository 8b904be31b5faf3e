package main

import (
	"context"
	"math/rand/v2"
	"sync"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
	"lmcipher/wasm/browser/internal/lesson"
)

// The calls of the Learn page.
func init() {
	register("learnCaesar", learnCaesar)
	register("learnOdds", func(_ *call, a oddsArgs) (lesson.Odds, error) {
		return lesson.Reveal(a.Cipher, a.Before, a.Sent, a.Key)
	})
	register("learnToy", func(*call, struct{}) (lesson.Toy, error) { return lesson.NewToy(newRandom()), nil })
	register("learnLuck", func(_ *call, a luckArgs) (lesson.Luck, error) {
		return lesson.Guessing(newRandom(), a.Rounds, a.Players)
	})
	registerWithProgress("learnSend", func(_ *call, t trialArgs, onStep func(int)) (lesson.Journey, error) {
		return lesson.Send(context.Background(), newRandom(), t.backend(), t.Message, t.Dim, onStep)
	})
	registerWithProgress("learnMemorise", func(_ *call, t trialArgs, onStep func(int)) (lesson.Trial, error) {
		return lesson.Memorise(context.Background(), newRandom(), t.backend(), t.Message, t.Dim, onStep)
	})
	registerWithProgress("learnAsk", func(_ *call, g gameArgs, onStep func(int)) (lesson.Intercept, error) {
		return g.alice(onStep).Encrypt(context.Background(), g.Message)
	})
	registerWithProgress("learnChallenge", func(_ *call, g gameArgs, onStep func(int)) (lesson.Challenge, error) {
		return g.alice(onStep).Challenge(context.Background(), g.Messages)
	})
	register("learnSizes", func(c *call, _ struct{}) (lesson.Sizes, error) {
		return lesson.MeasureSizes(context.Background(), tinyBackend(), c.data)
	})
	register("learnSamples", learnSamples)
	register("learnScore", learnScore)
}

// newRandom returns a generator that differs from call to call.
func newRandom() *rand.Rand { return rand.New(rand.NewChaCha8(envelope.NewKey())) }

type caesarArgs struct {
	Message string `json:"message"`
	Key     int    `json:"key"`
}

type caesarResult struct {
	Alphabet   string   `json:"alphabet"`
	Ciphertext string   `json:"ciphertext"`
	Readings   []string `json:"readings"`
}

func learnCaesar(_ *call, a caesarArgs) (caesarResult, error) {
	ciphertext := lesson.Caesar(a.Message, a.Key)
	readings, err := lesson.Unshifted(ciphertext)
	return caesarResult{lesson.Caesar("abcdefghijklmnopqrstuvwxyz", a.Key), ciphertext, readings}, err
}

type oddsArgs struct {
	Cipher string             `json:"cipher"`
	Before []lesson.Candidate `json:"before"`
	Sent   int                `json:"sent"`
	Key    uint64             `json:"key"`
}

type luckArgs struct {
	Rounds  int `json:"rounds"`
	Players int `json:"players"`
}

type trialArgs struct {
	Message   string `json:"message"`
	Dim       int    `json:"dim"`
	Untrained bool   `json:"untrained,omitempty"`
}

// untrainedBackend runs the experiments' random:tiny, at their default seed.
var untrainedBackend = sync.OnceValue(func() backend.Backend {
	return cpu.New(&gpt.Model{Weights: gpt.RandomWeights(tiny.Model().Config, 1), Tokenizer: tiny.Model().Tokenizer}, 1)
})

func (t trialArgs) backend() backend.Backend {
	if t.Untrained {
		return untrainedBackend()
	}
	return tinyBackend()
}

type gameArgs struct {
	Cipher string `json:"cipher"`
	Shift  int    `json:"shift"`
	// Message is for learnAsk, and Messages for learnChallenge.
	Message  string    `json:"message,omitempty"`
	Messages [2]string `json:"messages,omitzero"`
}

func (g gameArgs) alice(onStep func(int)) lesson.Alice {
	return lesson.Alice{Cipher: g.Cipher, Shift: g.Shift, Backend: tinyBackend(), Rand: newRandom(), OnStep: onStep}
}

func learnSamples(c *call, _ struct{}) ([]string, error) {
	model, err := c.language("en")
	if err != nil {
		return nil, err
	}
	return lesson.Samples(newRandom(), model), nil
}

type scoreArgs struct {
	Text string `json:"text"`
}

func learnScore(c *call, a scoreArgs) (lesson.Score, error) {
	model, err := c.language("en")
	if err != nil {
		return lesson.Score{}, err
	}
	return lesson.Surprise(model, a.Text)
}
