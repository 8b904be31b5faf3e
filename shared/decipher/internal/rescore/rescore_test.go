package rescore

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
)

func TestTheTreeAgreesWithTextsRunApart(t *testing.T) {
	model := tiny.Model()
	texts := []string{"The cat sat.", "The cat", "The cot sat.", "A", "The cat sat.", " in mid air", strings.Repeat("so long ", 60)}
	for i := range 40 { // more than one batch
		texts = append(texts, "Then "+strings.Repeat(string(rune('A'+i)), 12))
	}
	got, err := New(model, 2).Bits(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	bits := func(tokens []int32) float64 {
		if len(tokens) < 2 {
			return 0
		}
		return new(gpt.Pass).Loss(model.Weights, nil, [][]int32{tokens}) * float64(len(tokens)-1) / math.Ln2
	}
	for i, text := range texts {
		given, want := []int32{model.Start}, 0.0
		if text[0] == ' ' {
			given = append(given, model.Tokenizer.Encode([]byte(midSentence))...)
		}
		for part := range slices.Chunk(model.Tokenizer.Encode([]byte(text)), model.Context+1-len(given)) {
			want += bits(slices.Concat(given, part)) - bits(given)
		}
		if !(math.Abs(got[i]-want) < 1e-2) {
			t.Errorf("%q costs %f bits, want %f", text, got[i], want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(model, 1).Bits(ctx, texts); err == nil {
		t.Error("a cancelled call went on")
	}
}
