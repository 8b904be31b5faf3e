package webgpu

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"lmcipher/native/internal/conformance"
	"lmcipher/shaders"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// device skips the test on a machine with no adapter, unless CI says that there must be one.
func device(t *testing.T) *gpu {
	g, err := sharedGPU()
	if err != nil && os.Getenv("LMCIPHER_REQUIRE_BACKENDS") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("absent: %v", err)
	}
	return g
}

func conform(t *testing.T, open conformance.Open, wanted func(name string) bool) {
	cases := slices.DeleteFunc(conformance.Cases(), func(c conformance.Case) bool { return c.Large || !wanted(c.Name) })
	if len(cases) == 0 {
		t.Fatal("no case was selected")
	}
	for _, c := range cases {
		run(t, c, open)
	}
}

func run(t *testing.T, c conformance.Case, open conformance.Open) {
	t.Run(c.Name, func(t *testing.T) {
		drift, err := c.Run(t.Context(), open)
		if err != nil {
			t.Error(err)
		} else if drift.Margin > 0 {
			t.Logf("drift %.2g against a margin of %g", drift.Logits, drift.Margin)
		}
	})
}

func TestConformance(t *testing.T) {
	device(t)
	conform(t, New, func(string) bool { return true })
}

// A software adapter would never choose the kernels meant for real GPUs, nor a real one the others.
func TestTheOtherKernels(t *testing.T) {
	g := device(t)
	conform(t, func(m *gpt.Model) (backend.Backend, error) {
		return newWithOptions(g, m, kernelOptions{1 << 25, g.software})
	}, func(name string) bool {
		return strings.HasSuffix(name, "/untied-erf") || strings.HasSuffix(name, "head/wide-vocabulary") || name == "step/fastfood/wide-vocabulary"
	})
}

// With small bindings, small models are split as GPT-2 is under the usual limit.
func TestSplitting(t *testing.T) {
	g := device(t)
	conform(t, func(m *gpt.Model) (backend.Backend, error) {
		return newWithOptions(g, m, kernelOptions{1 << 17, false})
	}, func(name string) bool {
		return !strings.Contains(name, "low-gain") && (strings.HasSuffix(name, "/untied-erf") || strings.HasSuffix(name, "all/qwen3-grouped") || strings.HasSuffix(name, "/wide-vocabulary"))
	})
}

// A real GPU splits GPT-2 too, and then runs the tiled product and the wide workgroups on the parts.
func TestSplittingWithTheKernelsForRealGPUs(t *testing.T) {
	g := device(t)
	conform(t, func(m *gpt.Model) (backend.Backend, error) { return newWithOptions(g, m, kernelOptions{1 << 17, true}) }, func(name string) bool {
		return slices.Contains([]string{
			"step/all/untied-erf", "step/fastfood/untied-erf", "recite/all/untied-erf", "step/head/wide-vocabulary", "step/sparse-cross-entropy/wide-vocabulary",
		}, name)
	})
}

// Of the suite's models only GPT-2 has a tensor whose transform takes a real GPU three passes.
func TestALongTransform(t *testing.T) {
	g := device(t)
	c := gpt.GPT2()
	c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner, c.Start = 1<<14+1, 16, 256, 1, 4, 4, 0
	options := kernelOptions{bindingLimit: 1 << 22, tiled: true} // a binding is just too small for the embedding
	if lower, _ := options.outerPasses(c.Vocab * c.Width); len(lower) != 2 {
		t.Fatalf("the passes below the top are %v", lower)
	}
	cases := conformance.CasesOn("long", &gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(c.Vocab)})
	run(t, cases[slices.IndexFunc(cases, func(c conformance.Case) bool { return c.Name == "step/fastfood/long" })], func(m *gpt.Model) (backend.Backend, error) {
		return newWithOptions(g, m, options)
	})
}

// prepareAlone binds a program that belongs to no back end. It must be called inside do.
func prepareAlone(t *testing.T, p *program) {
	b := &Backend{gpu: p.gpu}
	b.prepare(p)
	t.Cleanup(func() {
		_ = b.do(func() error {
			b.release(p.owned)
			return nil
		})
		b.Close()
	})
}

func TestTheProductsForRealGPUsMatchTheDirectOne(t *testing.T) {
	g := device(t)
	for _, size := range []struct {
		m, n, k, batch int
		kernel         shaders.Kernel
	}{
		{16, 17, 1, 1, shaders.Kernel{Name: "matmul_tiled", Size: 8}},
		{33, 70, 45, 3, shaders.Kernel{Name: "matmul_tiled", Size: 8}},
		{65, 66, 19, 64, shaders.Kernel{Name: "matmul_tiled", Size: 16}},
		{1, 21, 300, 1, shaders.Kernel{Name: "matmul_vector", Size: 256}},
		{7, 9, 300, 2, shaders.Kernel{Name: "matmul_vector", Size: 256}},
	} {
		m, n, k, batch := size.m, size.n, size.k, size.batch
		values := make([]float32, batch*k*max(m, n))
		for i := range values {
			values[i] = float32(i*7%11 - 5) // whole numbers, so that sums are exact
		}
		var direct string
		// The last binding limit cuts all but the smallest product along several axes.
		for _, options := range []kernelOptions{{1 << 25, false}, {1 << 25, true}, {1 << 11, true}} {
			var results [][]uint32
			p := newProgram(g, options)
			x, plain, transposed := p.constant(values), p.alloc(batch, m, n), p.alloc(batch, m, n)
			p.matmul(product{c: matrices(plain, m, n), a: matrices(x, m, k), b: matrices(x, k, n), m: m, n: n, k: k, outers: batch})
			p.matmul(product{c: matrices(transposed, m, n), a: matrices(x, k, m).t(), b: matrices(x, n, k).t(), m: m, n: n, k: k, outers: batch})
			products, both := p.mark(), p.readback(plain, transposed)
			if err := g.do(func() (err error) {
				prepareAlone(t, p)
				results, err = p.submit(p.launches[:products], both)
				return err
			}); err != nil {
				t.Fatal(err)
			}
			split := max(len(values), batch*m*n) > options.bindingLimit
			if used := p.launches[0].kernel; options.tiled && (split != (products > 2) || used.Name != size.kernel.Name || !split && used != size.kernel) {
				t.Errorf("size %v with %+v took %d launches, the first of %v", size, options, products, used)
			}
			if !options.tiled {
				direct = fmt.Sprint(results)
			} else if direct != fmt.Sprint(results) || !strings.ContainsAny(direct, "123456789") {
				t.Errorf("the kernels disagree at size %v with %+v", size, options)
			}
		}
	}
}

func onTiny(t *testing.T) backend.Backend {
	device(t)
	b, err := New(tiny.Model())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func TestConcurrentCallsShareBatches(t *testing.T) {
	b := onTiny(t)
	var wg sync.WaitGroup
	for i := range 5 {
		wg.Go(func() {
			if err := conformance.Exchange(t.Context(), b, cpu.New(tiny.Model(), 1), selm.Options{Tune: envelope.TuneAll}, fmt.Append(nil, "message ", i)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	widest := 0
	for _, r := range b.(*Backend).programs {
		widest = max(widest, r.recording().chunks)
	}
	if widest < 2 {
		t.Error("no two calls ever ran together")
	}
}

func TestLevelsOfEveryWidthComeBack(t *testing.T) {
	b := onTiny(t)
	for bits := 1; bits <= 8; bits++ {
		o := selm.Options{Set: map[string]float64{"bits": float64(bits)}}
		if err := conformance.Exchange(t.Context(), b, cpu.New(tiny.Model(), 1), o, []byte("levels")); err != nil {
			t.Errorf("%d bits: %v", bits, err)
		}
	}
}

func TestCancelling(t *testing.T) {
	b := onTiny(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tune := range []envelope.Tune{envelope.TuneHead, envelope.TuneAll} {
		var out bytes.Buffer
		if _, err := selm.Encrypt(ctx, &out, strings.NewReader("x"), envelope.NewKey(), b, selm.Options{Tune: tune}); !errors.Is(err, context.Canceled) {
			t.Errorf("tuning %v: %v", tune, err)
		}
	}
}

func TestAModelPastTheLimitsIsAnError(t *testing.T) {
	g := device(t)
	b, err := newWithOptions(g, tiny.Model(), kernelOptions{bindingLimit: 1 << 10})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	if err := conformance.Exchange(t.Context(), b, b, selm.Options{}, []byte("x")); err == nil || !strings.Contains(err.Error(), "too large for") {
		t.Errorf("got %v", err)
	}
}
