package cpu_test

import (
	"bytes"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// oddModel has sizes that fill no vector, and ids beyond its vocabulary.
func oddModel(vocab int) *gpt.Model {
	c := gpt.GPT2()
	c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner, c.Start = vocab, 40, 18, 2, 3, 35, 0
	w := gpt.RandomWeights(c, 1)
	kernel.Affine(w.Token.Data, w.Token.Data, 20, 0)
	return &gpt.Model{Weights: w, Tokenizer: gpt.NumberTokenizer(256)}
}

func randomTask(rng *rand.Rand, vocab, tokens int, gain float32, backbone bool) (backend.Task, []float32) {
	seed := subspace.Seed{byte(rng.Uint32())}
	head := subspace.Head{Seed: seed, Rank: subspace.Rank(vocab), Features: 70, Gain: gain}
	task := backend.Task{Space: subspace.Space{Head: head, Dim: head.Dim() + 23}, Texts: []backend.Text{{Prompt: []int32{1, 2, 3}}}, Hinge: gain / 4}
	if backbone {
		task.Space.Backbone = subspace.Sparse{Seed: seed}
	}
	for range tokens {
		task.Texts[0].Tokens = append(task.Texts[0].Tokens, rng.Int32N(int32(vocab)))
	}
	return task, noise(rng, task.Space.Dim)
}

func noise(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = 2*rng.Float32() - 1
	}
	return x
}

// denseLogits follows the definition, a token and a coordinate at a time.
func denseLogits(model *gpt.Model, task backend.Task, theta []float32) [][]float64 {
	w, head := model.Weights, task.Space.Head
	if task.Space.Backbone != nil {
		w = gpt.NewWeights(model.Config)
		task.Space.Backbone.Project(1, w.Backbone(), model.Backbone(), theta[head.Dim():])
	}
	out := new(gpt.Pass).Forward(w, [][]int32{task.Texts[0].Inputs()})
	var down, offsets kernel.Mat
	head.DownProjection(&down, model.Width)
	head.Offsets(&offsets, len(task.Texts[0].Tokens))
	logits := make([][]float64, len(task.Texts[0].Tokens))
	for t := range logits {
		row := len(task.Texts[0].Prompt) - 1 + t
		bitLogits := make([]float64, head.Rank)
		for i, x := range theta[:head.Dim()] {
			f := i % head.Features
			bitLogits[i/head.Features] += float64(x * (kernel.Dot(down.Row(f), out.Normalised.Row(row)) + offsets.Row(t)[f]))
		}
		for v := range model.Vocab {
			logit := float64(kernel.Dot(model.Head.Row(v), out.Hidden.Row(row)))
			for j, bitLogit := range bitLogits {
				logit += float64(v>>j&1) * bitLogit
			}
			logits[t] = append(logits[t], logit)
		}
	}
	return logits
}

func step(t *testing.T, b backend.Backend, task backend.Task, theta []float32) backend.Evaluation {
	t.Helper()
	e, err := b.Step(t.Context(), []backend.Task{task}, [][]float32{theta})
	if err != nil {
		t.Fatal(err)
	}
	return e[0]
}

func TestStepMatchesDenseLogits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, vocab := range []int{256, 300, 1025} {
		model := oddModel(vocab)
		b := cpu.New(model, 2)
		for i, gain := range []float32{0.5, 0.5, 8, 8, 1024, 1024} {
			task, theta := randomTask(rng, vocab, 1+rng.IntN(38), gain, i%2 == 1)
			got, tolerance, loss := step(t, b, task, theta), 1e-4*(1+float64(gain)/20), 0.0
			for at, logits := range denseLogits(model, task, theta) {
				token, worst := task.Texts[0].Tokens[at], 0.0
				own := logits[token]
				for v, logit := range logits {
					worst = max(worst, logit-own+float64(task.Hinge)*float64(bits.OnesCount(uint(v)^uint(token))))
				}
				loss += worst
				logits[token] = math.Inf(-1)
				if best := slices.Max(logits); !(math.Abs(own-best-float64(got.Margins[at])) < tolerance) || best-logits[got.Rivals[at]] > tolerance {
					t.Fatalf("vocab %d gain %g token %d: margin %g over %d, want %g over %d",
						vocab, gain, at, got.Margins[at], got.Rivals[at], own-best, slices.Index(logits, best))
				}
			}
			if !(math.Abs(loss-float64(got.Loss)) < 1e-5*loss) {
				t.Errorf("vocab %d gain %g: loss %g, want %g", vocab, gain, got.Loss, loss)
			}
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	b := cpu.New(oddModel(300), 1)
	for _, gain := range []float32{0.1, 8} { // the first leaves the backbone's gradient to the model's own logits
		task, theta := randomTask(rng, 300, 12, gain, true)
		gradient := step(t, b, task, theta).Gradient
		split := task.Space.Head.Dim()
		for name, part := range map[string][2]int{"head": {0, split}, "backbone": {split, len(theta)}} {
			// A direction near the gradient's, so that the slope stands clear of rounding.
			direction := make([]float32, len(theta))
			for i := part[0]; i < part[1]; i++ {
				direction[i] = float32(math.Copysign(float64(i%7), float64(gradient[i]))) / 7
			}
			const h = 2e-3
			loss := func(sign float32) float64 {
				moved := slices.Clone(theta)
				kernel.Axpy(moved, direction, sign*h)
				return float64(step(t, b, task, moved).Loss)
			}
			got, want := float64(kernel.Dot(gradient, direction)), (loss(1)-loss(-1))/(2*h)
			if !(math.Abs(got-want) < 0.02*want) {
				t.Errorf("gain %g: the %s's slope is %g, want %g", gain, name, got, want)
			}
		}
	}
}

func TestFitThenReciteOnAnyThreads(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	model := oddModel(256)
	optimiser := backend.Quantised{Grid: 3, Margin: 4, MaxSteps: 200, Momentum: 0.7, Rate: 0.5, Floor: 0.02}
	var tasks []backend.Task
	for i := range 30 {
		task, _ := randomTask(rng, 256, 1+i, 1024, i%7 == 3)
		tasks = append(tasks, task)
	}
	b := cpu.New(model, 3)
	results, err := b.Fit(t.Context(), tasks, optimiser)
	alone, _ := cpu.New(model, 1).Fit(t.Context(), tasks, optimiser)
	if err != nil || !reflect.DeepEqual(results, alone) {
		t.Fatalf("three threads and one disagree (%v)", err)
	}

	var recitals []backend.Recital
	for i, r := range results {
		if r.Theta == nil {
			t.Fatalf("task %d was not fitted", i)
		}
		for _, x := range r.Theta {
			if x != optimiser.Grid.Value(optimiser.Grid.Level(x)) {
				t.Fatalf("task %d: %g is off the grid", i, x)
			}
		}
		if least := slices.Min(step(t, b, tasks[i], r.Theta).Margins); !(least >= optimiser.Margin) {
			t.Errorf("task %d was accepted with a margin of %g", i, least)
		}
		recitals = append(recitals, backend.Recital{Space: tasks[i].Space, Theta: r.Theta, Prompt: tasks[i].Texts[0].Prompt, Length: i + 1, MaxTokens: i + 1})
	}
	texts, err := b.Recite(t.Context(), recitals)
	if err != nil {
		t.Fatal(err)
	}
	for i, text := range texts {
		if want := model.Tokenizer.Decode(tasks[i].Texts[0].Tokens); !bytes.Equal(text, want) {
			t.Errorf("task %d recited %q, want %q", i, text, want)
		}
	}
}

func TestFitNeverAcceptsNaN(t *testing.T) {
	model := oddModel(256)
	model.Tensors[1].Data[0] = float32(math.NaN())
	task, _ := randomTask(rand.New(rand.NewPCG(4, 4)), 256, 5, 1024, false)
	results, err := cpu.New(model, 1).Fit(t.Context(), []backend.Task{task}, backend.Quantised{Grid: 1, Margin: 4, MaxSteps: 5})
	if err != nil || results[0].Theta != nil {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestCrossEntropyCoversThePromptAndLeavesTheHeadAlone(t *testing.T) {
	rng, model := rand.New(rand.NewPCG(5, 5)), oddModel(300)
	b, text := cpu.New(model, 2), backend.Text{Prompt: []int32{1, 2, 3}, Tokens: []int32{299, 7, 7, 0, 0}, Padding: 1}
	task := backend.Task{Space: subspace.Space{Backbone: &subspace.Fastfood{}, Dim: 100}, Texts: []backend.Text{text}}
	theta := noise(rng, 100)
	kernel.Affine(theta, theta, 1e-4, 0)
	got := step(t, b, task, theta)

	tuned := gpt.NewWeights(model.Config)
	task.Space.Backbone.Project(1, tuned.Backbone(), model.Backbone(), theta)
	tuned.Head = model.Head
	if want := new(gpt.Pass).Loss(tuned, nil, [][]int32{slices.Concat(text.Prompt, text.Tokens)}); math.Abs(float64(got.Loss)-want) > 1e-5 {
		t.Errorf("loss %g, want %g", got.Loss, want)
	}
	task.Space.Head.Features = 1 // no rows, so that denseLogits gives the model's own
	if logits := denseLogits(model, task, theta); len(got.Margins) != 4 || math.Abs(logits[0][299]-logits[0][got.Rivals[0]]-float64(got.Margins[0])) > 1e-4 {
		t.Errorf("margins %v", got.Margins)
	}
	for _, i := range []int{0, 17, 99} {
		const h = 2e-6
		loss := func(by float32) float64 {
			moved := slices.Clone(theta)
			moved[i] += by
			return float64(step(t, b, task, moved).Loss)
		}
		if want := (loss(h) - loss(-h)) / (2 * h); !(math.Abs(float64(got.Gradient[i])-want) < 0.5+0.01*math.Abs(want)) {
			t.Errorf("slope %d is %g, want %g", i, got.Gradient[i], want)
		}
	}
}

// With an observer Fit computes every logit and margin. Without one it skips those that cannot matter.
func TestFitFindsTheSameThetaWhenObserved(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for _, vocab := range []int{256, 300, 1025} {
		b := cpu.New(oddModel(vocab), 1)
		for _, gain := range []float32{4, 40, 1024} {
			optimiser := backend.Quantised{Grid: 1, Margin: gain / 100, MaxSteps: 200, Momentum: 0.7, Rate: 0.5, Floor: 0.02}
			task, _ := randomTask(rng, vocab, 20, gain, false)
			got, err := b.Fit(t.Context(), []backend.Task{task}, optimiser)
			task.Observer = func(backend.Observation) {}
			want, _ := b.Fit(t.Context(), []backend.Task{task}, optimiser)
			if err != nil || !reflect.DeepEqual(got, want) || gain > 4 && got[0].Theta == nil {
				t.Errorf("vocab %d gain %g: %d steps, and %d when observed (%v)", vocab, gain, got[0].Steps, want[0].Steps, err)
			}
		}
	}
}

// The smaller θ is, the more tokens are in the running, up to all of them.
func TestReciteTakesTheGreatestDenseLogit(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for _, vocab := range []int{256, 300, 1025} {
		model := oddModel(vocab)
		model.Tokenizer = gpt.NumberTokenizer(vocab)
		norm := model.Graph[len(model.Graph)-1]
		copy(model.Tensors[norm.Weight].Data, noise(rng, model.Width))
		copy(model.Tensors[norm.Bias].Data, noise(rng, model.Width))
		for _, size := range []float32{1, 0.1, 0.01, 0.001, 0} {
			task, theta := randomTask(rng, vocab, 0, 1024, false)
			kernel.Affine(theta, theta, size, 0)
			text := &task.Texts[0]
			for n := range 12 {
				text.Tokens = append(text.Tokens, 0)
				logits := denseLogits(model, task, theta)[n]
				text.Tokens[n] = int32(slices.Index(logits, slices.Max(logits)))
			}
			got, err := cpu.New(model, 1).Recite(t.Context(), []backend.Recital{{Space: task.Space, Theta: theta, Prompt: text.Prompt, Length: 1000, MaxTokens: 12}})
			if want := model.Tokenizer.Decode(text.Tokens); err != nil || !bytes.Equal(got[0], want) {
				t.Errorf("vocab %d, θ of size %g: recited %q, want %q (%v)", vocab, size, got, want, err)
			}
		}
	}
}

// The windows of one message share a projection, and are stepped together when a GPU's θ is confirmed.
func TestTasksMayShareAFastfood(t *testing.T) {
	rng, model := rand.New(rand.NewPCG(1, 1)), oddModel(256)
	shared := &subspace.Fastfood{}
	var tasks []backend.Task
	var thetas [][]float32
	for range 64 {
		task, theta := randomTask(rng, 256, 30, 1, false)
		task.Space.Backbone = shared
		tasks, thetas = append(tasks, task), append(thetas, theta)
	}
	together, err := cpu.New(model, 8).Step(t.Context(), tasks, thetas)
	if err != nil {
		t.Fatal(err)
	}
	for i, task := range tasks {
		if alone := step(t, cpu.New(model, 1), task, thetas[i]); !reflect.DeepEqual(together[i], alone) {
			t.Fatalf("task %d has the loss %g among others, and %g alone", i, together[i].Loss, alone.Loss)
		}
	}
}
