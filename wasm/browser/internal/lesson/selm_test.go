package lesson

import (
	"math"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/models/tiny"
)

func TestSend(t *testing.T) {
	const message = "Meet me at noon."
	told := 0
	j, err := Send(t.Context(), seeded(), cpu.New(tiny.Model(), 1), message, 3000, func(step int) { told = step })
	if err != nil {
		t.Fatal(err)
	}
	first, last := j.Frames[0], j.Frames[len(j.Frames)-1]
	if first.Step != 0 || first.Theta[0] != 0 || first.Recital == message || last.Step != told || last.Recital != message {
		t.Errorf("the frames go from %v to %v in %d steps", first, last, told)
	}
	if j.Bob != message || len(j.Eve.Recital) != len(message) || strings.Contains(j.Eve.Recital, "Meet") {
		t.Errorf("Bob reads %q, and Eve %q", j.Bob, j.Eve.Recital)
	}
	if !slices.Equal(j.Eve.Theta, last.Theta) || slices.Equal(j.Eve.Change, last.Change) {
		t.Error("Eve should have Alice's θ, and another change to the weights")
	}
}

func TestMemorise(t *testing.T) {
	b := cpu.New(tiny.Model(), 1)
	if trial, err := Memorise(t.Context(), seeded(), b, "at noon", 3000, nil); err != nil || !trial.Memorised || trial.Steps < 10 || trial.Steps > 40 {
		t.Errorf("d = 3,000: %v, %v", trial, err)
	}
	if trial, err := Memorise(t.Context(), seeded(), b, "q7#Zk!x9$Wp@2v&Jm", 64, nil); err != nil || trial != (Trial{false, maxSteps}) {
		t.Errorf("d = 32: %v, %v", trial, err)
	}
}

func TestAliceFollowsTheRules(t *testing.T) {
	a := Alice{Cipher: "caesar", Shift: 1, Rand: seeded()}
	counts := map[string]int{}
	for range 200 {
		c, err := a.Challenge(t.Context(), [2]string{"aa", "ab"})
		if want := [2]string{"bb", "bc"}[c.Chosen]; err != nil || c.Intercept.Text != want {
			t.Fatalf("%v, %v", c, err)
		}
		counts[c.Intercept.Text]++
	}
	if counts["bb"] < 75 || counts["bc"] < 75 {
		t.Errorf("the coin gives %v", counts)
	}
	for cause, messages := range map[string][2]string{
		"2 and 3 bytes": {"ab", "aé"}, "the same": {"ab", "ab"}, "empty": {"", ""}, "at most 64": {strings.Repeat("a", 65), "b"},
	} {
		if _, err := a.Challenge(t.Context(), messages); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", messages, err)
		}
	}
}

func TestOriginalLeaksAndSealedDoesNot(t *testing.T) {
	a := Alice{Backend: cpu.New(tiny.Model(), 1), Rand: seeded()}
	ratio := func(cipher string) float64 {
		var norms [2]float64
		for i, message := range []string{"the ship will sail in the spring", "q7#Zk!x9$Wp@2v&Jm^4Xr*8Lz%1Gt?5B"} {
			a.Cipher = cipher
			seen, err := a.Encrypt(t.Context(), message)
			if err != nil {
				t.Fatal(err)
			}
			norms[i] = seen.Features["L2"]
		}
		return norms[1] / norms[0]
	}
	if original, sealed := ratio("original"), ratio("sealed"); !(original > 1.05 && math.Abs(sealed-1) < 1e-9) {
		t.Errorf("gibberish lengthens θ by %v under original, and %v under sealed", original, sealed)
	}
}
