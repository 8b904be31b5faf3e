package main

import (
	"context"
	"errors"
	"fmt"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
	"lmcipher/wasm/browser/internal/lesson"
)

// The calls that only the Encrypt page makes. They add its demonstrations, and errors that name its controls.
func init() {
	registerWithProgress("encryptOnPage", encryptOnPage)
	registerWithProgress("decryptOnPage", decryptOnPage)
	register("surprisal", surprisal)
	register("guess", guess)
}

type animatedProgress struct {
	cipherProgress
	// Frames is sent once, when the start of a message has been memorised.
	Frames []snapshot `json:"frames,omitempty"`
}

// encryptOnPage is encrypt with an animation.
func encryptOnPage(c *call, a encryptArgs, report func(animatedProgress)) (cipherResult, error) {
	var steps recording
	var framesSent bool
	var framesErr error
	trace := steps.add
	if a.Compact { // its search has no steps that the animation could replay
		trace = nil
	}
	result, err := encrypt(c, a, trace, func(p cipherProgress) {
		if !framesSent && steps.complete() {
			var frames []snapshot
			frames, framesErr = steps.frames(context.Background(), tinyBackend())
			framesSent = true
			report(animatedProgress{cipherProgress{Total: p.Total}, frames})
		}
		report(animatedProgress{cipherProgress: p})
	})
	return result, errors.Join(nameKeyBox(err), framesErr)
}

// decryptOnPage is decrypt, but says what to do if the ciphertext needs the other kind of secret.
func decryptOnPage(c *call, s secret, report func(cipherProgress)) (cipherResult, error) {
	src, err := c.ciphertext()
	if err != nil {
		return cipherResult{}, err
	}
	switch wanted := src.Header.HasPassphrase(); {
	case wanted && s.Passphrase == "":
		return cipherResult{}, fmt.Errorf("%w; choose Passphrase, and type it", src.Header.CheckSecretKind(false))
	case !wanted && s.Key == "":
		return cipherResult{}, fmt.Errorf("%w; load its key file", src.Header.CheckSecretKind(true))
	}
	result, err := decrypt(c, s, report)
	return result, nameKeyBox(err)
}

// nameKeyBox says where the fault is, if it is in the key's text.
func nameKeyBox(err error) error {
	if errorCode(err) == "keyfile" {
		return fmt.Errorf("the key's box: %w", err)
	}
	return err
}

// surprisal returns what each character costs the model, for as much of c.data as the page shows.
func surprisal(c *call, _ struct{}) ([]lesson.Character, error) {
	return lesson.Surprisal(context.Background(), tinyBackend(), c.data, recordedChunks*64)
}

// guess returns the start of what the ciphertext in c.data says under random projections,
// which is what a wrong key would give if it were not refused first.
func guess(c *call, _ struct{}) ([]byte, error) {
	src, err := c.ciphertext()
	if err != nil {
		return nil, err
	}
	random := func(uint64) subspace.Seed { return subspace.Seed(envelope.NewKey()) }
	text, err := selm.Guess(context.Background(), src, tinyBackend(), random, recordedChunks*64)
	return append([]byte{}, text...), err // nil would reach the page as null
}
