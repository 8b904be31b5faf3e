package webgpu

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

func TestATracedOptimiserStaysOnTheDevice(t *testing.T) {
	device(t)
	b, err := New(tiny.Model())
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	encrypt := func(trace func(selm.Step)) ([]byte, selm.Stats) {
		var out bytes.Buffer
		o := selm.Options{Salt: rand.NewChaCha8([32]byte{}), Set: map[string]float64{"chunk": 12}, Trace: trace}
		stats, err := selm.Encrypt(t.Context(), &out, strings.NewReader("Two chunks, both traced."), envelope.Key{1}, b, o)
		if err != nil {
			t.Fatal(err)
		}
		return out.Bytes(), stats
	}
	var evaluations, accepted int64
	traced, stats := encrypt(func(s selm.Step) {
		if evaluations++; s.Accepted {
			accepted++
		}
		if s.Accepted && s.Wrong > 0 || (s.Step == 0) != (s.Norm == 0) {
			t.Errorf("step %d has the norm %g and %d tokens wrong", s.Step, s.Norm, s.Wrong)
		}
	})
	if accepted != 2 || evaluations != stats.Steps+stats.Chunks+stats.Retries {
		t.Errorf("%d evaluations and %d acceptances were traced for %+v", evaluations, accepted, stats)
	}
	if slices.ContainsFunc(b.(*Backend).programs, func(r recorded) bool { return r.recording().quantised == backend.Quantised{} }) {
		t.Error("the optimiser ran on the host")
	}
	if plain, _ := encrypt(nil); !bytes.Equal(plain, traced) {
		t.Error("tracing changed the ciphertext")
	}
}

// An observed round of Adam is one evaluation, which the conformance suite checks. Others are many.
func TestLongRoundsOfAdamEndWhereShortOnesDo(t *testing.T) {
	device(t)
	c := gpt.GPT2()
	c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner, c.Start = 256, 16, 8, 1, 1, 8, 0
	b, err := New(&gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(c.Vocab)})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	var texts []backend.Text
	for i := range int32(3) {
		texts = append(texts, backend.Text{Prompt: []int32{i}, Tokens: []int32{7, 9 * i, 5}})
	}
	// Both searches run past the orders that a round knows, and the second ends long before the first.
	adam := backend.Adam{Rate: 1e-5, DecayEpochs: 20, Clip: 1, Batch: 2, Warmup: knownEpochs + 2, CheckEvery: 1, MaxEpochs: 99, Margin: -99}
	fit := func(observer func(backend.Observation)) []backend.Result {
		var tasks []backend.Task
		for _, n := range []int{3, 1} {
			tasks = append(tasks, backend.Task{Space: subspace.Space{Backbone: subspace.Sparse{}, Dim: 64}, Texts: texts[:n], Observer: observer})
		}
		results, err := b.Fit(t.Context(), tasks, adam)
		if err != nil {
			t.Fatal(err)
		}
		return results
	}
	long, short := fit(nil), fit(func(backend.Observation) {})
	if !reflect.DeepEqual(long, short) || long[0].Steps != adam.Warmup || long[1].Theta == nil || slices.Equal(long[0].Theta, long[1].Theta) {
		t.Errorf("long rounds gave %v, and short ones %v", long, short)
	}
}
