// Package vectors holds the format's test vectors, which every decryptor must
// pass. docs/format.md describes the files, for decryptors in other languages.
package vectors

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"lmcipher/shared/envelope"
)

//go:embed v1 v2
var files embed.FS

// A Vector is a ciphertext, good or with one fault, and what must come of it.
type Vector struct {
	Name    string `json:"name"`
	Comment string `json:"comment"`
	// Model is the model to decrypt with: "tiny", "gpt2" or "smollm2".
	Model string `json:"model"`
	// Key is the contents of a key file, unless there is a Passphrase.
	Key        string `json:"key,omitempty"`
	Passphrase string `json:"passphrase,omitempty"`
	// Expect is "success", or the failure: "format", "key", "damaged", "digest" or "model".
	Expect string `json:"expect"`
	// Released is the SHA-256 of all that a streaming decryptor writes.
	Released string `json:"released_sha256"`

	Ciphertext []byte `json:"-"`
}

// For returns the vectors that use the named model.
func For(model string) (chosen []Vector, err error) {
	for _, folder := range []string{"v1/", "v2/"} {
		index, err := files.ReadFile(folder + "index.json")
		if err != nil {
			return nil, err
		}
		var all []Vector
		if err := json.Unmarshal(index, &all); err != nil {
			return nil, err
		}
		for _, v := range all {
			if v.Ciphertext, err = files.ReadFile(folder + v.Name + ".lmc"); err != nil {
				return nil, err
			}
			if v.Model == model {
				chosen = append(chosen, v)
			}
		}
	}
	return chosen, nil
}

// Secret returns the key or passphrase to try.
func (v Vector) Secret() (envelope.Secret, error) {
	if v.Passphrase != "" {
		return envelope.Passphrase(v.Passphrase), nil
	}
	return envelope.ReadKeys(strings.NewReader(v.Key))
}

// Check compares a decryptor's outcome and output with what is expected.
func (v Vector) Check(outcome string, released []byte) error {
	if outcome != v.Expect {
		return fmt.Errorf("vector %s: the outcome is %s, not %s", v.Name, outcome, v.Expect)
	}
	if sum := sha256.Sum256(released); hex.EncodeToString(sum[:]) != v.Released {
		return fmt.Errorf("vector %s: the %d bytes released are not the right ones", v.Name, len(released))
	}
	return nil
}
