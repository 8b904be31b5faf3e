package backends

import (
	"context"
	"errors"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/conformance"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

func TestChoose(t *testing.T) {
	all := []Provider{CPU, {Name: "broken"}, {Name: "software"}, {Name: "card"}}
	probe := func(p Provider) (Device, error) {
		if p.Name == "broken" {
			return Device{GPU: true}, errors.New("no driver")
		}
		return Device{GPU: p.Name == "card"}, nil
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

func TestAutoMovesOnceTheJobIsLarge(t *testing.T) {
	for _, failure := range []error{nil, errors.New("out of memory")} {
		card, calls := cpu.New(tiny.Model(), 3), 0
		a := newAuto(tiny.Model(), func(context.Context) (backend.Backend, error) { calls++; return card, failure })
		if err := conformance.Exchange(t.Context(), a, a, selm.Options{}, []byte("a short note")); err != nil || calls > 0 {
			t.Fatalf("a small job looked for a GPU %d times (%v)", calls, err)
		}
		// The move comes part of the way through this message.
		a.left = float64(65*a.Batch(false) + 1)
		if err := conformance.Exchange(t.Context(), a, card, selm.Options{}, make([]byte, 64*a.Batch(false)+500)); err != nil {
			t.Fatal(err)
		}
		if moved := a.now() == card; calls != 1 || moved != (failure == nil) {
			t.Errorf("with %v: %d calls, moved: %v", failure, calls, moved)
		}
	}
}
