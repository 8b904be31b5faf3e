package game

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"lmcipher/shared/selm/game/internal/peer"
)

func ExampleFeatures() {
	features := Features([]float32{2, -4, 1, 10})
	for _, name := range FeatureNames {
		fmt.Printf("%v %.4g\n", name, features[name])
	}
	// Output:
	// L1 17
	// L2 11
	// max 10
	// mean 2.25
	// min -4
	// sd 5.019
}

func ExampleHolm() {
	fmt.Printf("%.3g\n", Holm([]float64{0.035, 0.9, 0.001, 0.03, 0.6}))
	// Output: [0.12 1 0.005 0.12 1]
}

func TestBinomialTails(t *testing.T) {
	for _, c := range []struct {
		right, total    int
		want, tolerance float64
	}{
		{0, 7, 1, 0},
		{8, 10, (45 + 10 + 1) / 1024.0, 0},
		{200, 200, 0x1p-200, 0},
		{1001, 2001, 0.5, 0},
		// The two sides of the paper's threshold.
		{113, 200, 0.038, 5e-4},
		{112, 200, 0.052, 5e-4},
	} {
		if got := BinomialTails(c.total)[c.right]; !(math.Abs(got-c.want) <= c.tolerance) {
			t.Errorf("%d of %d gives %g, want %g", c.right, c.total, got, c.want)
		}
	}
}

func TestMutualInformationMatchesSklearn(t *testing.T) {
	rows, labels := peer.Data("blur", 300)
	classes := map[bool][][]float32{}
	for i, row := range rows {
		classes[labels[i]] = append(classes[labels[i]], row)
	}
	got, err := MutualInformation(classes[false], classes[true], 1)
	if err != nil {
		t.Fatal(err)
	}
	want := peer.Load(t).Information
	for i, name := range FeatureNames {
		if !(math.Abs(got[name]-want[i]) <= 1e-5) {
			t.Errorf("%v has %g nats, want %g", name, got[name], want[i])
		}
	}
}

func TestMutualInformationWithTies(t *testing.T) {
	a := signs(1, 500, 64, 0)
	leaky, err := MutualInformation(a, signs(2, 500, 64, 2), 1)
	if err != nil || !(math.Abs(leaky["mean"]-math.Ln2) < 0.01) || leaky["L1"] != 0 || leaky["L2"] != 0 {
		t.Errorf("got %v, %v; want one bit in the mean and nothing in the norms", leaky, err)
	}
	tight, err := MutualInformation(a, signs(2, 500, 64, 0), 1)
	if err != nil || !(slices.Max(slices.Collect(maps.Values(tight))) < 0.04) {
		t.Errorf("got %v, %v; want next to nothing", tight, err)
	}
}
