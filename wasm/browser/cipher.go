package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
	"lmcipher/wasm/browser/internal/lesson"
)

func init() {
	register("newKey", func(*call, struct{}) (string, error) { return string(envelope.NewKey().File()), nil })
	register("readKey", readKey)
	registerWithProgress("encrypt", encrypt)
	register("surprisal", surprisal)
	register("armor", armor)
	registerWithProgress("decrypt", decrypt)
	register("guess", guess)
}

// tinyBackend runs the built-in model. It uses one thread, which is all that wasm has.
var tinyBackend = sync.OnceValue(func() backend.Backend { return cpu.New(tiny.Model(), 1) })

// readKey returns the key file in c.data as keygen would write it.
func readKey(c *call, _ struct{}) (string, error) {
	keys, err := envelope.ReadKeys(bytes.NewReader(c.data))
	var file []byte
	for _, key := range keys {
		file = append(file, key.File()...)
	}
	return string(file), err
}

// A secret is the text of a key file, or else a passphrase.
type secret struct {
	Key        string `json:"key,omitempty"`
	Passphrase string `json:"passphrase,omitempty"`
}

func (s secret) parse() (envelope.Secret, error) {
	if s.Passphrase != "" {
		return envelope.Passphrase(s.Passphrase), nil
	}
	key, err := envelope.ReadKeys(strings.NewReader(s.Key))
	if err != nil {
		return nil, fmt.Errorf("the key's box: %w", err)
	}
	return key, nil
}

type cipherProgress struct {
	// Bytes of the message are done, out of Total, which is an estimate when decrypting.
	Bytes int64 `json:"bytes"`
	Total int64 `json:"total"`
	// Frames is sent once, when the start of a message has been memorised.
	Frames []snapshot `json:"frames,omitempty"`
}

// A cipherResult has the ciphertext or the message as its bulk data.
type cipherResult struct {
	bulk
	Seconds float64 `json:"seconds"`
	Variant string  `json:"variant"`
}

type encryptArgs struct {
	Secret  secret `json:"secret"`
	Compact bool   `json:"compact"`
}

// encrypt returns the binary ciphertext of c.data.
func encrypt(c *call, a encryptArgs, report func(cipherProgress)) (cipherResult, error) {
	key, err := a.Secret.parse()
	if err != nil {
		return cipherResult{}, err
	}
	start, total := time.Now(), int64(len(c.data))
	var out bytes.Buffer
	var steps recording
	var framesSent bool
	var framesErr error
	options := selm.Options{
		ModelName: tiny.Name,
		Trace:     steps.add,
		Progress: func(s selm.Stats) {
			if !framesSent && steps.complete() {
				var frames []snapshot
				frames, framesErr = steps.frames(context.Background(), tinyBackend())
				framesSent = true
				report(cipherProgress{Total: total, Frames: frames})
			}
			report(cipherProgress{Bytes: s.Bytes, Total: total})
		},
	}
	if a.Compact { // its search has no steps that the animation could replay
		options.Variant, options.Trace = envelope.Compact, nil
	}
	_, err = selm.Encrypt(context.Background(), &out, bytes.NewReader(c.data), key, tinyBackend(), options)
	err = errors.Join(err, framesErr)
	return cipherResult{bulk{out.Bytes()}, time.Since(start).Seconds(), options.Variant.String()}, err
}

// surprisal returns what each character costs the model, for as much of c.data as the page shows.
func surprisal(c *call, _ struct{}) ([]lesson.Character, error) {
	return lesson.Surprisal(context.Background(), tinyBackend(), c.data, recordedChunks*64)
}

// armor returns the binary ciphertext in c.data as text.
func armor(c *call, _ struct{}) (string, error) {
	var text strings.Builder
	w := envelope.NewArmorWriter(&text)
	_, err := w.Write(c.data)
	err = errors.Join(err, w.Close())
	return text.String(), err
}

// decrypt returns the message of c.data, whole or not at all.
func decrypt(c *call, s secret, report func(cipherProgress)) (cipherResult, error) {
	src, err := envelope.NewReader(bytes.NewReader(c.data))
	if err != nil {
		return cipherResult{}, err
	}
	switch wanted := src.Header.HasPassphrase(); {
	case wanted && s.Passphrase == "":
		return cipherResult{}, fmt.Errorf("%w; choose Passphrase, and type it", src.Header.CheckSecretKind(false))
	case !wanted && s.Key == "":
		return cipherResult{}, fmt.Errorf("%w; load its key file", src.Header.CheckSecretKind(true))
	}
	key, err := s.parse()
	if err != nil {
		return cipherResult{}, err
	}
	start := time.Now()
	var out bytes.Buffer
	err = selm.Decrypt(context.Background(), &out, src, key, selm.Using(tinyBackend()), func(n int64) {
		report(cipherProgress{Bytes: n, Total: max(src.Estimate(int64(len(c.data))), n)})
	})
	if errors.Is(err, selm.ErrModel) {
		err = fmt.Errorf("%w: this page has only the model tiny; decrypt this file with the command line", selm.ErrModel)
	}
	return cipherResult{bulk{out.Bytes()}, time.Since(start).Seconds(), src.Header.Variant.String()}, err
}

// guess returns the start of what the ciphertext in c.data says under random projections,
// which is what a wrong key would give if it were not refused first.
func guess(c *call, _ struct{}) ([]byte, error) {
	src, err := envelope.NewReader(bytes.NewReader(c.data))
	if err != nil {
		return nil, err
	}
	random := func(uint64) subspace.Seed { return subspace.Seed(envelope.NewKey()) }
	text, err := selm.Guess(context.Background(), src, tinyBackend(), random, recordedChunks*64)
	return append([]byte{}, text...), err // nil would reach the page as null
}
