package webgpu

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// described returns a model whose weights are zeros, which take no memory until they are read.
func described(c gpt.Config) func() *gpt.Model {
	return sync.OnceValue(func() *gpt.Model {
		return &gpt.Model{Weights: gpt.NewWeights(c), Tokenizer: gpt.NumberTokenizer(c.Vocab)}
	})
}

var (
	gpt2    = described(gpt.GPT2())
	smolLM2 = func() func() *gpt.Model {
		c := gpt.Config{
			Type: "llama", Vocab: 49152, Context: 1024, Width: 576, Layers: 30, Heads: 9, KeyValueHeads: 3, Inner: 1536,
			Activation: "silu", Epsilon: 1e-5, ScaleByWidth: true, Tied: true,
		}
		c.Rotary.Base = 100_000
		return described(c)
	}()
)

// A plannedJob does any work that is not to be counted, and returns the job itself.
type plannedJob func(t testing.TB, b *Backend) func()

func succeed[T any](t testing.TB) func(T, error) {
	return func(_ T, err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func textOf(tokens int) []backend.Text {
	return []backend.Text{{Prompt: []int32{0}, Tokens: make([]int32, tokens)}}
}

func step(n int, task backend.Task) plannedJob {
	return func(t testing.TB, b *Backend) func() {
		tasks, thetas := slices.Repeat([]backend.Task{task}, n), slices.Repeat([][]float32{make([]float32, task.Space.Dim)}, n)
		return func() { succeed[[]backend.Evaluation](t)(b.Step(t.Context(), tasks, thetas)) }
	}
}

// paperTask has the sizes of the step that "lmcipher bench" times.
var paperTask = backend.Task{Space: subspace.Space{Backbone: &subspace.Fastfood{}, Dim: selm.PaperDim}, Texts: textOf(128)}

// tuneAllTask is a chunk of --tune all on a vocabulary of 16 bits, in which every byte is a token.
var tuneAllTask = backend.Task{
	Space: subspace.Space{Head: subspace.Head{Rank: 16, Features: 592, Gain: 1024}, Backbone: subspace.Sparse{}, Dim: 2 * 16 * 592},
	Texts: textOf(256), Hinge: 256,
}

// recitedText returns n bytes that a recorder recites, whatever θ.
func recitedText(b *Backend, n int) []byte { return bytes.Repeat(b.model.Tokenizer.Piece(0), n) }

func encrypt(t testing.TB, b *Backend, dst io.Writer, message []byte, o selm.Options) {
	succeed[selm.Stats](t)(selm.Encrypt(t.Context(), dst, bytes.NewReader(message), envelope.Key{1}, b, o))
}

func encrypting(n int, o selm.Options) plannedJob {
	return func(t testing.TB, b *Backend) func() {
		message := recitedText(b, n)
		return func() { encrypt(t, b, io.Discard, message, o) }
	}
}

func decrypting(n int) plannedJob {
	return func(t testing.TB, b *Backend) func() {
		var ciphertext bytes.Buffer
		encrypt(t, b, &ciphertext, recitedText(b, n), selm.Options{})
		return func() {
			reader, err := envelope.NewReader(bytes.NewReader(ciphertext.Bytes()))
			if err == nil {
				err = selm.Decrypt(t.Context(), io.Discard, reader, envelope.Key{1}, selm.Using(b), nil)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

// A recorder's logits would leave --compact's search nothing to find, so these two make
// its calls of the back end directly: for chunks of 256 tokens, as on a large model.
func compactEncrypting(chunks int) plannedJob {
	return func(t testing.TB, b *Backend) func() {
		tasks := slices.Repeat([]backend.Task{{Texts: textOf(256)}}, chunks)
		search := func(int, kernel.Mat, kernel.Threads) backend.Result { return backend.Result{} }
		return func() { succeed[[]backend.Result](t)(b.FitBias(t.Context(), tasks, search)) }
	}
}

func compactDecrypting(chunks int) plannedJob {
	return reciting(chunks, backend.Recital{Prompt: []int32{0}, Bias: make([]float32, 256*subspace.CodeBits), MaxTokens: 256, Length: 1 << 16})
}

func reciting(n int, r backend.Recital) plannedJob {
	return func(t testing.TB, b *Backend) func() {
		return func() { succeed[[][]byte](t)(b.Recite(t.Context(), slices.Repeat([]backend.Recital{r}, n))) }
	}
}

// steadyPlan returns a job's plan once its programs are built and the device's speed is known.
func steadyPlan(t testing.TB, model *gpt.Model, maxBinding int, job plannedJob) plan {
	b, r := onRecorder(t, model, maxBinding)
	run := job(t, b)
	run()
	return r.planOf(run)
}

// BenchmarkPlan reports what jobs ask of a GPU, and needs none. Its time is the host's share.
func BenchmarkPlan(b *testing.B) {
	for _, c := range []struct {
		name  string
		model func() *gpt.Model
		job   plannedJob
	}{
		{"paper-step", gpt2, step(1, paperTask)},
		{"decrypt", tiny.Model, decrypting(256 << 10)},
		{"encrypt", tiny.Model, encrypting(256<<10, selm.Options{})},
		{"tune-all-step", gpt2, step(4, tuneAllTask)},
		{"compact-encrypt", gpt2, compactEncrypting(2)},
		{"compact-decrypt", gpt2, compactDecrypting(32)},
		{"smollm2-paper-step", smolLM2, step(1, paperTask)},
		{"smollm2-compact-encrypt", smolLM2, compactEncrypting(2)},
		{"smollm2-compact-decrypt", smolLM2, compactDecrypting(32)},
	} {
		b.Run(c.name, func(b *testing.B) {
			device, r := onRecorder(b, c.model(), largeBindings)
			run := c.job(b, device)
			run()
			p := r.planOf(func() {
				for b.Loop() {
					run()
				}
			})
			for unit, total := range map[string]float64{
				"dispatches": float64(p.dispatches), "readbacks": float64(p.readbacks), "submissions": float64(p.submissions), "bindgroups": float64(p.bindGroups),
				"moved-GB": float64(p.moved) / 1e9, "fastfood-GB": float64(p.projection) / 1e9, "up-MB": float64(p.uploaded) / 1e6, "down-MB": float64(p.downloaded) / 1e6,
			} {
				b.ReportMetric(total/float64(b.N), unit+"/op")
			}
		})
	}
}

// BenchmarkHost is the host's share of the default cipher on tiny: its speed with a
// device that takes no time. With -cpu 1 that is the speed of one core.
func BenchmarkHost(b *testing.B) {
	const size = 4 << 20
	for _, c := range []struct {
		name string
		job  plannedJob
	}{{"encrypt", encrypting(size, selm.Options{})}, {"decrypt", decrypting(size)}} {
		b.Run(c.name, func(b *testing.B) {
			device, _ := onRecorder(b, tiny.Model(), largeBindings)
			run := c.job(b, device)
			b.SetBytes(size)
			for b.Loop() {
				run()
			}
		})
	}
}

func TestThePlanOfAPaperStep(t *testing.T) {
	for _, maxBinding := range []int{largeBindings, leastBindings} {
		p := steadyPlan(t, gpt2(), maxBinding, step(1, paperTask))
		// The projection must at least read the weights, write them, and read their gradient.
		if least := 3 * 4 * gpt2().Len(); p.dispatches > 600 || p.projection > 5e9 || p.projection < least || p.readbacks != 1 || p.polls > 0 {
			t.Errorf("with bindings of %d floats: %+v", maxBinding, p)
		}
	}
}

func TestDecryptingKeepsTokensOnTheDevice(t *testing.T) {
	for _, maxBinding := range []int{largeBindings, leastBindings} {
		b, r := onRecorder(t, tiny.Model(), maxBinding)
		run := decrypting(256<<10)(t, b)
		if first, again := r.planOf(run), r.planOf(run); first.readbacks > 16 || first.bindGroups > 50 || again.bindGroups > 0 || first.polls > 0 {
			t.Errorf("with bindings of %d floats: %+v, and then %+v", maxBinding, first, again)
		}
	}
}

func TestAProductWithOneRowFillsADevice(t *testing.T) {
	for _, model := range []*gpt.Model{gpt2(), smolLM2()} {
		b, _ := onRecorder(t, model, largeBindings)
		products := 0
		for _, l := range b.newReciteProgram(shape{purpose: toRecite, chunks: 1, capacity: 16}).launches {
			// A product's first binding is its row, and its second the weights.
			if l.kernel.Name == "matmul_vector" && l.bindings[1].size/(l.groups[0]*l.kernel.Size) <= 128 {
				products++
			}
		}
		linears := slices.DeleteFunc(slices.Clone(model.Graph), func(l gpt.Layer) bool { return l.Kind != gpt.Linear })
		if products != len(linears)+1 {
			t.Errorf("%s: %d of %d products have a thread for each 128 weights", model.Type, products, len(linears)+1)
		}
	}
}

func TestARetryKeepsTheLargeProgram(t *testing.T) {
	b, r := onRecorder(t, tiny.Model(), largeBindings)
	full, retry := encrypting(64*b.Batch(false), selm.Options{})(t, b), encrypting(64, selm.Options{})(t, b)
	first, small, again := r.planOf(full), r.planOf(retry), r.planOf(full)
	if first.allocated < 500e6 || small.allocated > 1e5 || small.moved > first.moved/1000 || again.allocated+again.bindGroups > 0 {
		t.Errorf("a full batch took %+v, one chunk %+v, and a full batch again %+v", first, small, again)
	}
}

func TestThePoolStaysWithinItsBound(t *testing.T) {
	b, _ := onRecorder(t, gpt2(), largeBindings)
	for _, job := range []plannedJob{step(4, tuneAllTask), step(1, paperTask), compactDecrypting(32), step(4, tuneAllTask)} {
		if job(t, b)(); floatsOf(b.pool) > maxProgramFloats*9/8 {
			t.Errorf("the pool has %d MiB", floatsOf(b.pool)>>18)
		}
	}
}

func TestTuningAllOfGPT2Batches(t *testing.T) {
	one, four := steadyPlan(t, gpt2(), largeBindings, step(1, tuneAllTask)), steadyPlan(t, gpt2(), largeBindings, step(4, tuneAllTask))
	if b, _ := onRecorder(t, gpt2(), largeBindings); four.readbacks != 1 || four.dispatches > one.dispatches*11/10 || b.Batch(true) < 4 {
		t.Errorf("one chunk takes %+v, four take %+v, and a batch is %d", one, four, b.Batch(true))
	}
}

func TestAdamStaysOnTheDevice(t *testing.T) {
	for _, variant := range []envelope.Variant{envelope.Original, envelope.L2, envelope.Dist} {
		b, r := onRecorder(t, tiny.Model(), largeBindings)
		run := encrypting(20, selm.Options{Variant: variant})(t, b)
		run()
		p := r.planOf(run)
		// The recorder accepts at its first read-back, which is after ten steps or more.
		if program := b.programs[0].(*stepProgram); p.readbacks != 1 || program.updateEnd == 0 || p.dispatches < 10*program.updateEnd {
			t.Errorf("%v: %+v", variant, p)
		}
	}
}

type countingRegulariser struct{ calls int }

func (r *countingRegulariser) Penalty(_, _ []float64) float64 {
	r.calls++
	return 0
}

func TestARegulariserInGoIsCalled(t *testing.T) {
	b, _ := onRecorder(t, tiny.Model(), largeBindings)
	r := new(countingRegulariser)
	adam := backend.Adam{Regulariser: r, Margin: 1, Batch: 1, DecayEpochs: 1, CheckEvery: 1, MaxEpochs: 3}
	if succeed[[]backend.Result](t)(b.Fit(t.Context(), []backend.Task{paperTask}, adam)); r.calls != adam.MaxEpochs {
		t.Errorf("it was called %d times", r.calls)
	}
}

func TestALayerThatCannotBeFusedIsRefused(t *testing.T) {
	for _, kind := range []string{gpt.Activation, gpt.Rotary} {
		// Taking out the layer after the first of this kind leaves that one without its neighbour.
		graph := slices.Clone(smolLM2().Graph)
		i := slices.IndexFunc(graph, func(l gpt.Layer) bool { return l.Kind == kind })
		if err := checkFusable(slices.Delete(graph, i+1, i+2)); err == nil || !strings.Contains(err.Error(), kind) {
			t.Errorf("%s: got %v", kind, err)
		}
	}
}

func TestSubmissionsFollowTheSpeedOfTheDevice(t *testing.T) {
	b, r := onRecorder(t, gpt2(), largeBindings)
	run := step(4, tuneAllTask)(t, b)
	// A laptop's integrated GPU starts cold. A fast one follows, and then slows down.
	for _, c := range []struct {
		speed           float64
		longest         time.Duration
		mostSubmissions int
	}{{1e11, 250 * time.Millisecond, 400}, {1e13, 60 * time.Millisecond, 20}, {1e13, 60 * time.Millisecond, 4}, {2e12, 300 * time.Millisecond, 15}, {2e12, 60 * time.Millisecond, 15}} {
		r.speed = c.speed
		if p := r.planOf(run); p.longest > c.longest || p.submissions > c.mostSubmissions || p.polls > 0 {
			t.Errorf("at %g flops a second: %+v", c.speed, p)
		}
	}
}

func TestTheHostWorksWhileTheDeviceDoes(t *testing.T) {
	b, _ := onRecorder(t, tiny.Model(), 1<<16)
	// The search of the first batch cannot end until the device has run the second.
	tasks, second := slices.Repeat([]backend.Task{{Texts: textOf(128)}}, 2), make(chan struct{})
	succeed[[]backend.Result](t)(b.FitBias(t.Context(), tasks, func(task int, _ kernel.Mat, _ kernel.Threads) backend.Result {
		if task == 1 {
			close(second)
		}
		select {
		case <-second:
		case <-time.After(time.Minute):
			t.Error("the second batch waited for the first one's search")
		}
		return backend.Result{}
	}))
	if program := b.programs[0].recording(); program.chunks != 1 {
		t.Errorf("a batch had %d chunks", program.chunks)
	}
}
