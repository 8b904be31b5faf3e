//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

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

func TestTheTiledProductsMatchTheDirectOne(t *testing.T) {
	g := device(t)
	// The last is large enough for the large tiles.
	for _, size := range [][4]int{{16, 17, 1, 1}, {33, 70, 45, 3}, {65, 66, 19, 64}} {
		m, n, k, batch := size[0], size[1], size[2], size[3]
		values := make([]float32, batch*k*max(m, n))
		for i := range values {
			values[i] = float32(i*7%11 - 5) // whole numbers, so that sums are exact
		}
		var direct string
		// The last binding limit cuts all but the smallest product along several axes.
		for _, options := range []kernelOptions{{1 << 25, false}, {1 << 25, true}, {1 << 11, true}} {
			var results [][]float32
			tiledLaunches := 0
			err := g.do(func() (err error) {
				p := newProgram(g, options)
				defer p.release()
				x, plain, transposed := p.constant(values), p.alloc(batch, m, n), p.alloc(batch, m, n)
				p.matmul(product{c: matrices(plain, m, n), a: matrices(x, m, k), b: matrices(x, k, n), m: m, n: n, k: k, outers: batch})
				p.matmul(product{c: matrices(transposed, m, n), a: matrices(x, k, m).t(), b: matrices(x, n, k).t(), m: m, n: n, k: k, outers: batch})
				for _, l := range p.launches {
					if l.pipeline != g.pipelines[kernelName{"matmul_direct", 64}] {
						tiledLaunches++
					}
				}
				products, both := p.mark(), p.readback(plain, transposed)
				p.bind()
				results, err = p.submit(p.launches[:products], both)
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
			if split := batch*m*n > options.bindingLimit; options.tiled && (tiledLaunches < 2 || split != (tiledLaunches > 2)) {
				t.Errorf("size %v with %+v took %d launches of the tiled kernel", size, options, tiledLaunches)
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
	for _, st := range b.(*Backend).stepPrograms {
		widest = max(widest, st.chunks)
	}
	if widest < 2 {
		t.Error("no two calls ever ran together")
	}
}

func TestCancelling(t *testing.T) {
	b := onTiny(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tune := range []envelope.Tune{envelope.TuneHead, envelope.TuneAll} {
		var out bytes.Buffer
		if _, err := selm.Encrypt(ctx, &out, strings.NewReader("x"), envelope.NewKey(), b, selm.Options{Tune: tune}); !errors.Is(err, context.Canceled) {
			t.Errorf("kernelOptions %v: %v", tune, err)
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
