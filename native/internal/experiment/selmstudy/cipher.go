package selmstudy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lmcipher/native/internal/experiment"
	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/selm"
	"lmcipher/shared/selm/game"
)

// A Model is one to experiment on.
type Model struct {
	Name string
	*gpt.Model
	// Backends returns a back end for each trial that should run at once. One may be there many times.
	Backends func() ([]backend.Backend, error)
}

func closeAll(backends []backend.Backend) {
	for _, b := range slices.Compact(backends) {
		b.Close()
	}
}

func (m Model) identity() string { return fmt.Sprintf("%s id:%x", m.Name, m.ID()) }

// Caesar names the control, which adds one random number to every byte.
const Caesar = "caesar"

// A cipher is a variant with its options, or the control.
type cipher struct {
	name    string
	options selm.Options
}

// ciphers gives each named variant those settings that it has. "l2.rate" is a
// setting for l2 alone, and wins over "rate", as that wins over defaults.
func ciphers(names []string, defaults, set map[string]float64) ([]cipher, error) {
	var list []cipher
	unused := maps.Clone(set)
	for _, name := range names {
		c := cipher{name: name, options: selm.Options{Set: map[string]float64{}}}
		variant, known := envelope.ParseVariant(name)
		if !known && name != Caesar {
			return nil, fmt.Errorf("there is no variant %q", name)
		}
		c.options.Variant = variant
		for _, s := range selm.Settings() {
			if !known || !slices.Contains(s.Variants, variant) {
				continue
			}
			if value, ok := defaults[s.Name]; ok && c.isPaper() {
				c.options.Set[s.Name] = value
			}
			for _, key := range []string{s.Name, name + "." + s.Name} {
				if value, ok := set[key]; ok {
					c.options.Set[s.Name] = value
					delete(unused, key)
				}
			}
		}
		if err := c.options.Check(); err != nil {
			return nil, err
		}
		list = append(list, c)
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("no variant of %s has the setting %q", strings.Join(names, ", "), slices.Sorted(maps.Keys(unused))[0])
	}
	return list, experiment.Distinct("variant", names)
}

func (c cipher) isPaper() bool { return c.options.Variant.InClear() }

// An encryption is the result of one trial.
type encryption struct {
	Key     string `json:"key"`
	Model   string `json:"model"`
	Variant string `json:"variant"`
	Domain  string `json:"domain,omitempty"`
	Message string `json:"message"`
	// Length and Dim are what was asked for; 0 is the whole message, or the variant's own.
	Length int `json:"length"`
	Dim    int `json:"dim"`

	Memorised       bool    `json:"memorised"`
	Steps           int64   `json:"steps"`
	Chunks          int64   `json:"chunks"`
	MessageBytes    int     `json:"messageBytes"`
	CiphertextBytes int     `json:"ciphertextBytes"`
	Coordinates     int     `json:"coordinates"`
	Norm            float64 `json:"norm"`
}

// trial encrypts text under a throwaway key, and saves θ as an eavesdropper reads it.
func (c cipher) trial(f *experiment.Folder, backends *[]backend.Backend, e encryption, text []byte) experiment.Trial {
	e.Variant, e.MessageBytes = c.name, len(text)
	c.options.Dim = e.Dim
	return experiment.Trial{Key: e.Key, Do: func(ctx context.Context, worker int) (any, error) {
		var key envelope.Key
		source := f.Random(e.Key)
		_, _ = source.Read(key[:])
		var theta []float32
		if c.name == Caesar {
			for _, b := range text {
				theta = append(theta, float32(b+key[0]))
			}
			e.CiphertextBytes = len(text)
		} else {
			var ciphertext bytes.Buffer
			c.options.Salt = source
			stats, err := selm.Encrypt(ctx, &ciphertext, bytes.NewReader(text), key, (*backends)[worker], c.options)
			e.Steps, e.Chunks, e.CiphertextBytes = stats.Steps, stats.Chunks, ciphertext.Len()
			if errors.Is(err, selm.ErrNoFit) {
				return e, nil
			} else if err != nil {
				return nil, err
			}
			if theta, err = selm.Intercept(&ciphertext); err != nil {
				return nil, err
			}
		}
		e.Memorised, e.Coordinates, e.Norm = true, len(theta), game.Features(theta)["L2"]
		return e, writeTheta(f, e.Key, theta)
	}}
}
