//go:build torch

package torch

import (
	"testing"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
)

const chunkTokens = 64

// tinyBatches returns, for each kind of space, tasks that should go in one batch on tiny.
// Their texts repeat tokens, so that the token table's gradient has rows to add up.
func tinyBatches() map[string][]backend.Task {
	batches := map[string][]backend.Task{}
	for i := range 3 {
		seed, tokens := subspace.Seed{byte(i)}, make([]int32, chunkTokens)
		for t := range tokens {
			tokens[t] = int32('a' + (t*t+i)%26)
		}
		head := subspace.Head{Seed: seed, Rank: 8, Features: 160, Gain: 1024}
		for name, space := range map[string]subspace.Space{
			"head":                 {Head: head, Dim: head.Dim()},
			"all":                  {Head: head, Backbone: subspace.Sparse{Seed: seed}, Dim: 2 * head.Dim()},
			"sparse-cross-entropy": {Backbone: subspace.Sparse{Seed: seed}, Dim: 1000},
			"fastfood":             {Backbone: &subspace.Fastfood{Seed: seed}, Dim: 1000},
		} {
			batches[name] = append(batches[name], backend.Task{Space: space, Hinge: 256, Texts: []backend.Text{{Prompt: []int32{0}, Tokens: tokens}}})
		}
	}
	batches["fastfood"] = batches["fastfood"][:1]
	return batches
}

func thetasFor(tasks []backend.Task) (thetas [][]float32) {
	for _, task := range tasks {
		thetas = append(thetas, sineValues(task.Space.Dim, 1e-6))
	}
	return thetas
}

func recitalsOf(tasks []backend.Task, tokens int) (recitals []backend.Recital) {
	for i, theta := range thetasFor(tasks) {
		recitals = append(recitals, backend.Recital{Space: tasks[i].Space, Theta: theta, Prompt: []int32{0}, Length: tokens, MaxTokens: tokens})
	}
	return recitals
}

func trafficOf(t *testing.T, call func() error) tensor.Traffic {
	t.Helper()
	tensor.TakeTraffic()
	if err := call(); err != nil {
		t.Fatal(err)
	}
	return tensor.TakeTraffic()
}

func TestAStepOfABatchCopiesOnceEachWay(t *testing.T) {
	b := open(t, tiny.Model())
	if n := b.Batch(true); n < 8 {
		t.Errorf("the back end asks for %d chunks with a backbone", n)
	}
	for name, tasks := range tinyBatches() {
		fit := func(steps int) tensor.Traffic {
			return trafficOf(t, func() error {
				_, err := b.Fit(t.Context(), tasks, scriptedOptimiser(func(step int) backend.Status {
					if step == steps {
						return backend.GiveUp
					}
					return backend.Continue
				}))
				return err
			})
		}
		first, one, three := fit(1), fit(1), fit(3)
		thetaBytes := 4 * len(tasks) * tasks[0].Space.Dim
		if want := (tensor.Traffic{Uploads: one.Uploads + 2, UploadedBytes: one.UploadedBytes + 2*thetaBytes, Downloads: 3}); three != want {
			t.Errorf("%s: three steps took %+v, want %+v", name, three, want)
		}

		// Besides θ and its tokens, a chunk needs only its streams' keys and a few numbers.
		allowed := 4*chunkTokens + 64
		switch tensors := len(tiny.Model().Backbone()); backbone := tasks[0].Space.Backbone.(type) {
		case subspace.Sparse:
			allowed += 8 * tensors
		case *subspace.Fastfood:
			allowed += 3*8*tensors + 4*len(backbone.Gaussians())
		}
		if got := (first.UploadedBytes - thetaBytes) / len(tasks); got > allowed {
			t.Errorf("%s: a chunk took %d bytes besides θ, want at most %d", name, got, allowed)
		}
	}
}

func TestDecodingKeepsItsTokensOnTheDevice(t *testing.T) {
	b := open(t, tiny.Model())
	jobs := map[string]func(tokens int) []backend.Recital{"compact": func(tokens int) []backend.Recital {
		recitals := recitalsOf(make([]backend.Task, 3), tokens)
		for i := range recitals {
			recitals[i].Bias = sineValues(tokens*subspace.CodeBits, 0.1)
		}
		return recitals
	}}
	for name, tasks := range tinyBatches() {
		jobs[name] = func(tokens int) []backend.Recital { return recitalsOf(tasks, tokens) }
	}
	for name, job := range jobs {
		recite := func(tokens int) tensor.Traffic {
			return trafficOf(t, func() error {
				texts, err := b.Recite(t.Context(), job(tokens))
				if err == nil && len(texts[0]) != tokens {
					t.Errorf("%s: recited %d tokens, not %d", name, len(texts[0]), tokens)
				}
				return err
			})
		}
		if short, long := recite(1), recite(chunkTokens); long.Uploads > short.Uploads || long.Downloads > 3 {
			t.Errorf("%s: one token took %+v, and %d took %+v", name, short, chunkTokens, long)
		}
	}
}

func TestTheLogitsOfABatchComeInOneDownload(t *testing.T) {
	b, tasks := open(t, tiny.Model()), tinyBatches()["head"]
	got := trafficOf(t, func() error {
		_, err := b.FitBias(t.Context(), tasks, func(int, kernel.Mat, kernel.Threads) backend.Result { return backend.Result{} })
		return err
	})
	if got.Uploads != 1 || got.Downloads != 1 {
		t.Errorf("got %+v", got)
	}
}
