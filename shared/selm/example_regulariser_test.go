package selm_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"strings"

	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// sumTarget pulls the sum of θ's magnitudes to a fixed value.
type sumTarget float64

func (target sumTarget) Penalty(theta, gradient []float64) float64 {
	excess := -float64(target)
	for _, x := range theta {
		excess += math.Abs(x)
	}
	for i, x := range theta {
		gradient[i] = math.Copysign(1, x*excess)
	}
	return math.Abs(excess)
}

// A new regulariser takes the place of l2's or dist's. Decryption is unchanged.
func Example_regulariser() {
	options := selm.Options{
		Variant: envelope.L2, Regulariser: sumTarget(0.03), Set: map[string]float64{"lambda": 500},
	}
	backend := cpu.New(tiny.Model(), kernel.AllThreads())
	for _, message := range []string{"the cat sat", "Zq7#kV!x0_w"} {
		var ciphertext bytes.Buffer
		_, err := selm.Encrypt(context.Background(), &ciphertext, strings.NewReader(message), envelope.NewKey(), backend, options)
		if err != nil {
			log.Fatal(err)
		}
		theta, err := selm.Intercept(&ciphertext)
		if err != nil {
			log.Fatal(err)
		}
		var sum float64
		for _, x := range theta {
			sum += math.Abs(float64(x))
		}
		fmt.Printf("%s: %.2f\n", message, sum)
	}
	// Output:
	// the cat sat: 0.03
	// Zq7#kV!x0_w: 0.03
}
