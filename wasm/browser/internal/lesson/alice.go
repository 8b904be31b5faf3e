package lesson

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
	"lmcipher/shared/selm/game"
)

// Alice is the reader's opponent in the IND-CPA game.
type Alice struct {
	// Cipher is "caesar" or the name of a variant.
	Cipher string
	// Shift is her Caesar key. The variants get a new projection for each message.
	Shift   int
	Backend backend.Backend
	Rand    *rand.Rand
	// OnStep, if set, is called with the number of each step of an encryption.
	OnStep func(int)
}

// An Intercept is what Eve sees of one ciphertext.
type Intercept struct {
	// Text is a Caesar ciphertext. The other fields are for the variants.
	Text string `json:"text"`
	// Theta is the first few of Dim coordinates, and Features are the summary statistics of them all.
	Theta    []float32          `json:"theta,omitempty"`
	Dim      int                `json:"dim"`
	Features map[string]float64 `json:"features,omitempty"`
}

// Encrypt answers one of Eve's requests, with the settings of the recorded game.
func (a Alice) Encrypt(ctx context.Context, message string) (Intercept, error) {
	if a.Cipher == "caesar" {
		return Intercept{Text: Caesar(message, a.Shift)}, checkMessage(message)
	}
	variant, ok := envelope.ParseVariant(a.Cipher)
	if !ok {
		return Intercept{}, fmt.Errorf("there is no cipher %q", a.Cipher)
	}
	o := selm.Options{Variant: variant}
	if variant.InClear() {
		o.Set = game.Settings()
	}
	_, ciphertext, _, err := encrypt(ctx, a.Rand, a.Backend, message, o, a.OnStep)
	if err != nil {
		return Intercept{}, err
	}
	theta, err := selm.Intercept(bytes.NewReader(ciphertext))
	if err != nil {
		return Intercept{}, err
	}
	return Intercept{Theta: theta[:shownEntries], Dim: len(theta), Features: game.Features(theta)}, nil
}

// A Challenge is the ciphertext of one of two messages, and which it was.
type Challenge struct {
	Intercept Intercept `json:"intercept"`
	Chosen    int       `json:"chosen"`
}

// Challenge tosses a coin and encrypts one of the messages.
func (a Alice) Challenge(ctx context.Context, messages [2]string) (c Challenge, err error) {
	for _, message := range messages {
		if err := checkMessage(message); err != nil {
			return c, err
		}
	}
	if n, m := len(messages[0]), len(messages[1]); n != m {
		return c, fmt.Errorf("the messages have %d and %d bytes, and the rules ask for equal lengths", n, m)
	} else if messages[0] == messages[1] {
		return c, errors.New("the two messages are the same, so there is nothing to tell apart")
	}
	c.Chosen = a.Rand.IntN(2)
	c.Intercept, err = a.Encrypt(ctx, messages[c.Chosen])
	return c, err
}
