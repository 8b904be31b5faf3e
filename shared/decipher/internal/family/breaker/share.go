package breaker

import (
	"encoding/json"
	"slices"

	"lmcipher/shared/internal/share"
)

// An Annealer is a Family whose thorough search is mostly runs of annealing. It makes each
// run a [Step], where the search of another family is one step as a whole.
type Annealer interface {
	// Anneals reports whether the thorough search of this text does.
	Anneals(t *Text) bool
}

// longestShared is in bytes. Past it, sending the plaintext of every key would take longer than finding the keys.
const longestShared = 1 << 15

// Step is share.Step for a part of the search of a text. inputs are all else that the result depends on.
func Step[T any](t *Text, do func() T, inputs ...any) (T, bool) {
	if t.Share == nil || len(t.Source) > longestShared {
		return do(), true
	}
	return share.Step(t.Share, do, t.Model.Name, t.Source, t.Letters, t.Only, t.Reversed, inputs)
}

// KeysStep is Step for a search that returns keys. The search is given a text that shares nothing further.
func KeysStep(t *Text, search func(*Text) []Key, inputs ...any) []Key {
	alone := *t
	alone.Share = nil
	keys, _ := Step(t, func() sendableKeys { return search(&alone) }, inputs...)
	return keys
}

// sendableKeys are keys whose JSON has their plaintexts and layouts, in place of the functions that give those.
type sendableKeys []Key

type sentKey struct {
	Key
	Plain      []uint8
	LayoutText *string
}

func (keys sendableKeys) MarshalJSON() ([]byte, error) {
	sent := make([]sentKey, len(keys))
	for i, k := range keys {
		sent[i].Key = k
		if k.Decipher != nil {
			sent[i].Plain = k.Decipher(All)
		}
		if k.Layout != nil {
			sent[i].LayoutText = new(k.Layout())
		}
	}
	return json.Marshal(sent)
}

func (keys *sendableKeys) UnmarshalJSON(text []byte) error {
	var sent []sentKey
	if err := json.Unmarshal(text, &sent); err != nil {
		return err
	}
	for _, k := range sent {
		k.Decipher = func(n int) []uint8 { return slices.Clone(First(k.Plain, n)) }
		if k.LayoutText != nil {
			k.Layout = func() string { return *k.LayoutText }
		}
		*keys = append(*keys, k.Key)
	}
	return nil
}
