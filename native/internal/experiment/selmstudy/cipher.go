package selmstudy

import (
	"bytes"
	"context"
	"encoding/json"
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
	// swept has this cipher's values of the settings that a study varies.
	swept map[string]float64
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

// sweep is ciphers for every combination of the values in lists. A variant is
// repeated only for the settings that it has.
func sweep(names []string, set map[string]float64, lists map[string][]float64) ([]cipher, error) {
	combinations := []map[string]float64{{}}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if err := experiment.Distinct("value of "+name, lists[name]); err != nil {
			return nil, err
		}
		if len(combinations)*len(lists[name]) > maxCombinations {
			return nil, fmt.Errorf("the settings have more than %d combinations", maxCombinations)
		}
		var longer []map[string]float64
		for _, combination := range combinations {
			for _, value := range lists[name] {
				next := maps.Clone(combination)
				next[name] = value
				longer = append(longer, next)
			}
		}
		combinations = longer
	}
	byVariant, seen := make([][]cipher, len(names)), map[string]bool{}
	for _, combination := range combinations {
		maps.Copy(combination, set)
		list, err := ciphers(names, nil, combination)
		if err != nil {
			return nil, err
		}
		for i, c := range list {
			c.swept = maps.Clone(c.options.Set)
			maps.DeleteFunc(c.swept, func(name string, _ float64) bool { return lists[name] == nil && lists[c.name+"."+name] == nil })
			if label := labelOf(c.name, c.swept); !seen[label] {
				byVariant[i], seen[label] = append(byVariant[i], c), true
			}
		}
	}
	return slices.Concat(byVariant...), nil
}

// maxCombinations keeps the check of a sweep's settings to about a second.
const maxCombinations = 10_000

// labelOf names a variant with its swept settings, as in "compact,gain=2".
func labelOf(variant string, swept map[string]float64) string {
	for _, name := range slices.Sorted(maps.Keys(swept)) {
		variant += fmt.Sprintf(",%s=%g", name, swept[name])
	}
	return variant
}

// takesDim reports whether the variant lets the user choose its dimension.
func (c cipher) takesDim() bool {
	return selm.Options{Variant: c.options.Variant, Dim: envelope.MinDim}.Check() == nil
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

	// Set has the settings that are swept.
	Set map[string]float64 `json:"set,omitempty"`

	MessageBytes int `json:"messageBytes"`
	// Tokens and CrossEntropy, in bits, are measured only by Memorize.
	Tokens       int     `json:"tokens,omitempty"`
	CrossEntropy float64 `json:"crossEntropy,omitempty"`

	Memorised bool `json:"memorised"`
	// Steps is the sum over the chunks.
	Steps           int64   `json:"steps"`
	Chunks          int64   `json:"chunks"`
	CiphertextBytes int     `json:"ciphertextBytes"`
	Coordinates     int     `json:"coordinates"`
	Norm            float64 `json:"norm"`
}

func (e encryption) stepsPerChunk() float64 { return float64(e.Steps) / float64(max(e.Chunks, 1)) }

// MarshalJSON adds the columns that follow from the others. If the trial failed,
// all that describe a ciphertext are null.
func (e encryption) MarshalJSON() ([]byte, error) {
	type fields encryption // which has no MarshalJSON
	row := struct {
		fields
		Steps           any `json:"steps"`
		Chunks          any `json:"chunks"`
		StepsPerChunk   any `json:"stepsPerChunk"`
		CiphertextBytes any `json:"ciphertextBytes"`
		BitsPerByte     any `json:"bitsPerByte"`
		Coordinates     any `json:"coordinates"`
		Norm            any `json:"norm"`
	}{fields: fields(e)}
	if e.Memorised {
		row.Steps, row.Chunks, row.StepsPerChunk = e.Steps, e.Chunks, e.stepsPerChunk()
		row.CiphertextBytes, row.BitsPerByte = e.CiphertextBytes, 8*float64(e.CiphertextBytes)/float64(max(e.MessageBytes, 1))
		row.Coordinates, row.Norm = e.Coordinates, e.Norm
	}
	return json.Marshal(row)
}

// trial encrypts text under a throwaway key, and saves θ as an eavesdropper reads it.
func (c cipher) trial(f *experiment.Folder, backends *[]backend.Backend, e encryption, text []byte) experiment.Trial {
	e.Variant, e.Set, e.MessageBytes = c.name, c.swept, len(text)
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
