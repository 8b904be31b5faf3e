package backends

import (
	"context"
	"errors"
	"slices"
	"testing"

	"lmcipher/native/internal/conformance"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

func TestChoose(t *testing.T) {
	all := []Provider{All()[0], {Name: "broken"}, {Name: "software"}, {Name: "card"}}
	probe := func(p Provider) (string, bool, error) {
		if p.Name == "broken" {
			return "", true, errors.New("no driver")
		}
		return "", p.Name == "card", nil
	}
	for _, c := range []struct {
		name      string
		providers int
		want      string
	}{{Auto, 4, "card"}, {Auto, 3, "cpu"}, {"software", 4, "software"}, {"broken", 4, ""}} {
		if p, err := choose(c.name, all[:c.providers], probe); p.Name != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, p.Name, err)
		}
	}
}

// A fakeGPU stands in for a GPU that is "sound", "lost", or gives "wrong" results.
type fakeGPU struct {
	backend.Backend
	state string
}

func (c *fakeGPU) Fit(ctx context.Context, tasks []backend.Task, o backend.Optimiser) ([]backend.Result, error) {
	if c.state == "lost" {
		return nil, errors.New("device lost")
	}
	results, err := c.Backend.Fit(ctx, tasks, o)
	if c.state == "wrong" {
		for _, r := range results {
			slices.Reverse(r.Theta)
		}
	}
	return results, err
}

func TestAutoMovesToAGPUAndBackIfItFails(t *testing.T) {
	for _, name := range []string{"sound", "lost", "wrong"} {
		gpu, calls := &fakeGPU{cpu.New(tiny.Model(), 3), name}, 0
		a := newAuto(tiny.Model(), func(context.Context) (backend.Backend, error) { calls++; return newConfirmed(gpu, true), nil })
		if err := conformance.Exchange(t.Context(), a, a, selm.Options{}, []byte("a short note")); err != nil || calls > 0 {
			t.Fatalf("a small job looked for a GPU %d times (%v)", calls, err)
		}
		// The move comes part of the way through this message.
		a.tokensBeforeGPU = float64(65*a.Batch(false) + 1)
		if err := conformance.Exchange(t.Context(), a, a.cpu, selm.Options{}, make([]byte, 64*a.Batch(false)+500)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if stayed := a.gpu != nil; calls != 1 || stayed != (name == "sound") {
			t.Errorf("%s: %d calls, still on the GPU: %v", name, calls, stayed)
		}
	}
}
