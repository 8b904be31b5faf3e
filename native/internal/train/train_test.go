package train_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"lmcipher/native/internal/train"
	"lmcipher/shared/gpt"
)

var (
	text  = bytes.Repeat([]byte("the quick brown fox jumps over the lazy dog. "), 20)
	small = train.Options{Layers: 1, Width: 32, Heads: 2, Context: 16, Steps: 150, Batch: 10, Rate: 0.03, Seed: 1}
)

func TestLearnsTheSameModelOnAnyThreads(t *testing.T) {
	var models []*gpt.Model
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 3} {
		runtime.GOMAXPROCS(threads)
		model, err := train.Run(t.Context(), text, small)
		if err != nil {
			t.Fatal(err)
		}
		models = append(models, model)
	}
	if !slices.Equal(models[0].Data, models[1].Data) {
		t.Error("the weights depend on the number of threads")
	}
	if bits, err := train.BitsPerByte(t.Context(), models[0], text); err != nil || !(bits < 0.4) {
		t.Errorf("%g bits per byte on a repeated sentence (%v), want under 0.4", bits, err)
	}
}

func TestAModelThatKnowsNothingScoresEightBits(t *testing.T) {
	c := gpt.GPT2()
	c.Vocab, c.Layers, c.Width, c.Heads, c.Inner, c.Context = 256, 1, 8, 1, 8, 16
	model := &gpt.Model{Weights: gpt.NewWeights(c), Tokenizer: gpt.NumberTokenizer(256)}
	for _, n := range []int{2, 16, 17, 18, 33, 100} {
		if bits, err := train.BitsPerByte(t.Context(), model, text[:n]); err != nil || !(math.Abs(bits-8) < 1e-5) {
			t.Errorf("%d bytes: %g bits per byte (%v), want 8", n, bits, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	if _, err := train.Run(t.Context(), text[:16], small); err == nil {
		t.Error("trained on less than one window")
	}
	huge := small
	huge.Width, huge.Layers = 16384, 200
	if _, err := train.Run(t.Context(), text, huge); err == nil {
		t.Error("accepted a model that cannot fit in memory")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := train.Run(ctx, text, small); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
