// Package lesson computes the demonstrations of the site's guided read: the
// classical ciphers, a subspace small enough to draw, SELM on a short message,
// Alice's side of the IND-CPA game, and what a letter model makes of a text.
//
// Results marshal to the JSON that the page draws. Every key here is a throwaway
// drawn from the caller's generator, so nothing in this package is fit to keep a secret.
package lesson

import (
	"errors"
	"fmt"
	"math/rand/v2"
)

// maxMessage is the longest message in bytes. It fits one window of tiny, which
// keeps a demonstration to a few seconds.
const maxMessage = 64

func checkMessage(message string) error {
	switch n := len(message); {
	case n == 0:
		return errors.New("the message is empty")
	case n > maxMessage:
		return fmt.Errorf("the message has %d bytes, and this demonstration takes at most %d", n, maxMessage)
	}
	return nil
}

// randomSeed draws 32 bytes, for a key, a salt or a projection.
func randomSeed(r *rand.Rand) (s [32]byte) {
	for i := range s {
		s[i] = byte(r.Uint32())
	}
	return s
}
