package gpt_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// An oracle is what transformers computed in float64; native/tools/peers/oracle.py records it.
type oracle struct {
	Encoded []struct {
		Text string
		IDs  []int32
	}
	Text, Greedy []int32
	Logits       []summary
	Loss         float64
	Gradients    map[string]summary
}

type summary struct {
	Norm   float64
	At     []int
	Values []float64
}

// check allows each value an error of tolerance times the largest, which is the first.
func (s summary) check(t *testing.T, name string, got []float32, tolerance float64) {
	t.Helper()
	var square float64
	for _, v := range got {
		square += float64(v) * float64(v)
	}
	if norm := math.Sqrt(square); !(math.Abs(norm-s.Norm) <= tolerance*s.Norm) {
		t.Errorf("%s has norm %g, want %g", name, norm, s.Norm)
	}
	for i, at := range s.At {
		if !(math.Abs(float64(got[at])-s.Values[i]) <= tolerance*math.Abs(s.Values[0])) {
			t.Errorf("%s[%d] = %g, want %g", name, at, got[at], s.Values[i])
		}
	}
}

func folder(dir string) gpt.Folder {
	return func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) }
}

func load(t testing.TB, dir string) *gpt.Model {
	t.Helper()
	model, err := gpt.Load(folder(dir))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestSmallModelsAgreeWithTransformers(t *testing.T) {
	for _, name := range []string{"usual", "unusual", "relu", "llama", "qwen2", "qwen3"} {
		t.Run(name, func(t *testing.T) { compare(t, load(t, "testdata/"+name), name) })
	}
}

func compare(t *testing.T, model *gpt.Model, name string) {
	data, err := os.ReadFile("testdata/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	var want oracle
	if err := json.Unmarshal(data, &want); err != nil {
		t.Fatal(err)
	}
	for _, e := range want.Encoded {
		if got := model.Tokenizer.Encode([]byte(e.Text)); !slices.Equal(got, e.IDs) {
			t.Errorf("Encode(%q) = %v, want %v", e.Text, got, e.IDs)
		}
	}

	// Rounding errors grow with depth, and SmolLM2 has 30 blocks to GPT-2's 12.
	tolerance := 2e-5 * max(1, float64(model.Layers)/12)

	// A shorter sequence goes first, so that the one compared is not at row 0.
	pass := gpt.Pass{Threads: 2, Train: true}
	var logits kernel.Mat
	model.Logits(2, &logits, pass.Forward(model.Weights, [][]int32{want.Greedy[:3], want.Text}).Hidden)
	for i, row := range want.Logits {
		row.check(t, "logits", logits.Row(3+i), tolerance)
	}

	// The mean over two copies of a text is that of one. Stale gradients must not show.
	grad := gpt.RandomWeights(model.Config, 1)
	if loss := pass.Loss(model.Weights, grad, [][]int32{want.Text, want.Text}); !(math.Abs(loss-want.Loss) < 1e-4) {
		t.Errorf("loss = %g, want %g", loss, want.Loss)
	}
	if len(grad.Tensors) != len(want.Gradients) {
		t.Fatalf("%d tensors, want %d", len(grad.Tensors), len(want.Gradients))
	}
	// PyTorch in float32 is itself up to 8e-3 from these figures, on GPT-2's outlier channels.
	for _, tensor := range grad.Tensors {
		want.Gradients[tensor.Name].check(t, "gradient of "+tensor.Name, tensor.Data, 1e-3)
	}

	parents := make([]int, len(want.Text))
	for i := range parents {
		parents[i] = i - 1
	}
	model.Logits(2, &logits, pass.ForwardTree(model.Weights, want.Text, parents).Hidden)
	for i, row := range want.Logits {
		row.check(t, "logits of a tree", logits.Row(i), tolerance)
	}

	decoder, caches := gpt.Pass{Threads: 2}, []*gpt.Cache{{}, {}}
	greedy := slices.Clone(want.Greedy[:4])
	for i, row := range want.Logits {
		model.Logits(2, &logits, decoder.Step(model.Weights, caches, []int32{greedy[i], want.Text[i]}).Hidden)
		row.check(t, "cached logits", logits.Row(1), tolerance)
		if i+1 == len(greedy) {
			greedy = append(greedy, int32(slices.Index(logits.Row(0), kernel.Max(logits.Row(0)))))
		}
	}
	if got := greedy[:len(want.Greedy)]; !slices.Equal(got, want.Greedy) {
		t.Errorf("greedy decoding gave %v, want %v", got, want.Greedy)
	}
}
