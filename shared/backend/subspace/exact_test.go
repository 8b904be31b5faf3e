package subspace_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"testing"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// Go fuses multiply-adds on arm64, and so do some of the kernels. Every product
// that a projection adds to something is exact, so the bits must not change.
func TestProjectionsHaveTheSameBitsEverywhere(t *testing.T) {
	seed := subspace.Seed{4}
	// Quotients fill the mantissa, and are rounded alike on every platform.
	fill := func(x []float32, s subspace.Stream) []float32 {
		for i := range x {
			x[i] = float32(int32(s.Word(uint32(i)))) / 3e9
		}
		return x
	}
	project := func(backbone subspace.Backbone) []float32 {
		base, moved := gpt.NewWeights(smallConfig()), gpt.NewWeights(smallConfig())
		fill(base.Data, seed.Stream(100))
		backbone.Project(3, moved.Backbone(), base.Backbone(), fill(make([]float32, 1001), seed.Stream(101)))
		return moved.Data
	}
	var sizes []float32
	for features := 1; features <= 4096; features++ {
		for _, width := range []int{96, 128, 768} {
			down, offsets := subspace.Head{Features: features, Gain: 1023}.Magnitudes(width)
			sizes = append(sizes, down, offsets)
		}
	}
	var down, offsets kernel.Mat
	head := subspace.Head{Seed: seed, Rank: 8, Features: 157, Gain: 1023}
	head.DownProjection(&down, 70)
	head.Offsets(&offsets, 61)
	var gaussians []int32 // in the format's fixed point
	for _, g := range new(subspace.Fastfood).Gaussians() {
		gaussians = append(gaussians, int32(4096*g))
	}

	for _, c := range []struct {
		name   string
		values any
		want   string
	}{
		{"Gaussians", gaussians, "a4aff4c43119ee1b"},
		{"sizes", sizes, "4b7d055c523f79dc"},
		{"down", down.Data, "ec92654248ffad47"},
		{"offsets", offsets.Data, "028420905ddec479"},
		{"sparse", project(subspace.Sparse{Seed: seed}), "eb3a67aaf6c6dac2"},
		{"Fastfood", project(&subspace.Fastfood{Seed: seed}), "cbaaf2e33558451d"},
	} {
		h := sha256.New()
		if err := binary.Write(h, binary.BigEndian, c.values); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%.8x", h.Sum(nil)); got != c.want {
			t.Errorf("%s: the hash is %s, want %s", c.name, got, c.want)
		}
	}
}
