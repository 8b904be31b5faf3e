package compact

import (
	"math"

	"lmcipher/shared/kernel"
)

const (
	// temperatureStep is the ratio of neighbouring temperatures that are tried.
	temperatureStep = 1.4
	// A step is taken only if it saves this share of the bits.
	leastSaving = 0.01
	// The bias is about normal, which has a thinner tail than sampling has. A token
	// that costs x nats more than a uniform guess is charged x²/tailNats on top.
	tailNats = 25
)

// estimate returns the gain that suits a chunk, unless fixedGain is not 0, and the
// bits that its tokens cost at that gain. They are NaN if the logits are not numbers.
//
// Under a random θ, greedy decoding is much like sampling from the model at a
// temperature that is in proportion to the gain. So the best gain is that of the
// temperature at which the text is likeliest, and θ needs a multiple of the
// text's cross-entropy there.
func estimate(threads kernel.Threads, logits kernel.Mat, tokens []int32, fixedGain float64) (gain, bits float64) {
	// This line passes through the best values for 256 tokens (2) and for 50,000 (2.5).
	gainPerTemperature := 1.5 + math.Log2(float64(logits.Cols))/16
	uniform := math.Log(float64(logits.Cols))
	cost := func(gain float64) (bits float64) {
		for _, nats := range surprisalAt(gain/gainPerTemperature, threads, logits, tokens) {
			excess := max(nats-uniform, 0)
			bits += (nats + excess*excess/tailNats) / math.Ln2
		}
		return bits
	}
	if fixedGain != 0 {
		return fixedGain, cost(fixedGain)
	}
	gain, bits = gainPerTemperature, cost(gainPerTemperature)
	for _, step := range []float64{temperatureStep, 1 / temperatureStep} {
		for next := gain * step; next >= gainOf(0) && next <= gainOf(math.MaxUint8); next *= step {
			nextBits := cost(next)
			if !(nextBits < bits*(1-leastSaving)) {
				break
			}
			gain, bits = next, nextBits
		}
		if gain != gainPerTemperature {
			break
		}
	}
	return gain, bits
}
