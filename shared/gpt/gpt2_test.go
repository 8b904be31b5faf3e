//go:build gpt2

package gpt_test

import (
	"testing"

	"lmcipher/native/hub"
)

func TestGPT2AgreesWithTransformers(t *testing.T) {
	model, err := hub.FromEnvironment().Load(t.Context(), hub.GPT2)
	if err != nil {
		t.Fatal(err)
	}
	compare(t, model.Model, "gpt2")
	checkExactOnAnyBytes(t, model.Tokenizer)
}
