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
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

func init() {
	register("newKey", func(*call, struct{}) (string, error) { return string(envelope.NewKey().File()), nil })
	register("readKey", readKey)
	registerWithProgress("encrypt", func(c *call, a encryptArgs, report func(cipherProgress)) (cipherResult, error) {
		return encrypt(c, a, nil, report)
	})
	register("armor", armor)
	registerWithProgress("decrypt", decrypt)
	register("inspect", inspect)
	register(helpCipher, func(c *call, _ struct{}) (struct{}, error) {
		return struct{}{}, selm.Help(context.Background(), tinyBackend(), c.data, sharer{call: c}.Share)
	})
}

// tinyBackend runs the built-in model. It uses one thread, which is all that wasm has.
var tinyBackend = sync.OnceValue(func() backend.Backend { return cpu.New(tiny.Model(), 1) })

// The helpers of an encryption or a decryption make the call helpCipher. More of them would often have no part to do.
const helpCipher, mostCipherHelpers = "helpCipher", 64

// A sharer is a selm.Sharer whose helpers are other workers.
type sharer struct {
	backend.Backend
	call *call
}

func (s sharer) Offer(work []byte) {
	s.call.team.offer = &offer{request{helpCipher, []byte("null"), work}, mostCipherHelpers}
}

func (s sharer) Share(step string, do func() any) []byte {
	return s.call.share(context.Background(), step, do)
}

// backend returns the built-in model, with helpers if the call may have them.
func (c *call) backend() backend.Backend {
	if c.team.role == leader {
		return selm.Sharer(sharer{tinyBackend(), c})
	}
	return tinyBackend()
}

// keyFileError marks an error as the fault of a key file's contents.
func keyFileError(err error) error { return codedError{"keyfile", err} }

// readKey returns the key file in c.data as keygen would write it.
func readKey(c *call, _ struct{}) (string, error) {
	keys, err := envelope.ReadKeys(bytes.NewReader(c.data))
	if err != nil {
		return "", keyFileError(err)
	}
	var file []byte
	for _, key := range keys {
		file = append(file, key.File()...)
	}
	return string(file), nil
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
	keys, err := envelope.ReadKeys(strings.NewReader(s.Key))
	if err != nil {
		return nil, keyFileError(err)
	}
	return keys, nil
}

type cipherProgress struct {
	// Bytes of the message are done, out of Total, which is an estimate when decrypting.
	Bytes int64 `json:"bytes"`
	Total int64 `json:"total"`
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

// encrypt returns the binary ciphertext of c.data. trace may be nil.
func encrypt(c *call, a encryptArgs, trace func(selm.Step), report func(cipherProgress)) (cipherResult, error) {
	key, err := a.Secret.parse()
	if err != nil {
		return cipherResult{}, err
	}
	if keys, ok := key.(envelope.Keys); ok {
		if key, err = keys.One(); err != nil {
			return cipherResult{}, keyFileError(err)
		}
	}
	options := selm.Options{ModelName: tiny.Name, Trace: trace, Progress: func(s selm.Stats) {
		report(cipherProgress{s.Bytes, int64(len(c.data))})
	}}
	if a.Compact {
		options.Variant = envelope.Compact
	}
	start := time.Now()
	var out bytes.Buffer
	_, err = selm.Encrypt(context.Background(), &out, bytes.NewReader(c.data), key, c.backend(), options)
	return cipherResult{bulk{out.Bytes()}, time.Since(start).Seconds(), options.Variant.String()}, err
}

// armor returns the binary ciphertext in c.data as text.
func armor(c *call, _ struct{}) (string, error) {
	var text strings.Builder
	w := envelope.NewArmorWriter(&text)
	_, err := w.Write(c.data)
	err = errors.Join(err, w.Close())
	return text.String(), err
}

// decodedMagic is how a binary ciphertext starts once it has been decoded as UTF-8, Latin-1 or Windows-1252.
var decodedMagic = []string{"\uFFFDLMC", "\u0089LMC", "‰LMC"}

// ciphertext starts to read the ciphertext in c.data.
func (c *call) ciphertext() (*envelope.Reader, error) {
	for _, start := range decodedMagic {
		if bytes.HasPrefix(c.data, []byte(start)) {
			return nil, fmt.Errorf("%w: it is a binary one that was read as text; give its bytes or its file, or encrypt with armor", envelope.ErrFormat)
		}
	}
	return envelope.NewReader(bytes.NewReader(c.data))
}

// decrypt returns the message of c.data, whole or not at all.
func decrypt(c *call, s secret, report func(cipherProgress)) (cipherResult, error) {
	src, err := c.ciphertext()
	if err != nil {
		return cipherResult{}, err
	}
	key, err := s.parse()
	if err != nil {
		return cipherResult{}, err
	}
	start := time.Now()
	var out bytes.Buffer
	err = selm.Decrypt(context.Background(), &out, src, key, selm.Using(c.backend()), func(n int64) {
		report(cipherProgress{n, max(src.Estimate(int64(len(c.data))), n)})
	})
	if errors.Is(err, selm.ErrModel) {
		err = fmt.Errorf("%w: only the model tiny is built in; decrypt this file with the command line", selm.ErrModel)
	}
	return cipherResult{bulk{out.Bytes()}, time.Since(start).Seconds(), src.Header.Variant.String()}, err
}

// inspect returns the public facts of the ciphertext in c.data.
func inspect(c *call, _ struct{}) (envelope.Summary, error) {
	src, err := c.ciphertext()
	if err != nil {
		return envelope.Summary{}, err
	}
	summary, err := src.Summarise()
	summary.CiphertextBytes = int64(len(c.data))
	if src.Header.IsFor(tiny.Model().ID()) {
		summary.Model = tiny.Name
	}
	return summary, err
}
