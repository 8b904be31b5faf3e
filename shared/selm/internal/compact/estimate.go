package compact

import (
	"math"

	"lmcipher/shared/kernel"
)

const (
	// gainStep is the ratio of neighbouring gains that are tried.
	gainStep = 1.4
	// A step is taken only if it saves this share of the bits.
	leastSaving = 0.01
	// The bias is about normal, which has a thinner tail than sampling has. A token
	// that costs x nats more than a uniform guess is charged x²/tailNats on top.
	tailNats = 25
	// liftReserve is how much further than the least a bias should be able to lift a token.
	liftReserve = 1.2
)

// An estimator says how many bits a chunk costs at a gain. θ needs about 1½ times as many.
//
// Under a random θ, greedy decoding is much like sampling from the model at a
// temperature that is in proportion to the gain. So the cost is mostly the text's
// cross-entropy at that temperature.
type estimator struct {
	threads kernel.Threads
	logits  kernel.Mat
	tokens  []int32
	// unitGain is the gain that stands for a temperature of 1.
	unitGain float64
	// lift is the least by which a bias must be able to raise a logit. A θ of S
	// bytes can raise one by no more than gain·√S.
	lift float64
}

func newEstimator(threads kernel.Threads, logits kernel.Mat, tokens []int32) estimator {
	vocab := float64(logits.Cols)
	// This line passes through the best values for 256 tokens (2) and for 50,000 (2.5).
	e := estimator{threads: threads, logits: logits, tokens: tokens, unitGain: 1.5 + math.Log2(vocab)/16}
	// A token that is less likely than most must pass even the one whose code is
	// nearest to its own. Of a large vocabulary, that one shares most of its lift.
	shared := min(0.9*math.Sqrt(2*math.Log(vocab)/rank), 0.9)
	for t, token := range tokens {
		behind := float64(kernel.Sum(logits.Row(t)))/vocab - float64(logits.Row(t)[token])
		e.lift = max(e.lift, liftReserve*behind/(1-shared))
	}
	return e
}

// cost is NaN if the logits are not numbers.
func (e estimator) cost(gain float64) (bits float64) {
	uniform := math.Log(float64(e.logits.Cols))
	for _, nats := range surprisalAt(gain/e.unitGain, e.threads, e.logits, e.tokens) {
		excess := max(nats-uniform, 0)
		bits += (nats + excess*excess/tailNats) / math.Ln2
	}
	// θ must be large enough for both needs, and part of it serves both.
	liftBytes := e.lift * e.lift / (gain * gain)
	return math.Hypot(bits, 8*liftBytes/1.5)
}

// bestGain returns the gain at which the chunk costs about the least, and that cost.
func (e estimator) bestGain() (gain, bits float64) {
	gain, bits = e.unitGain, e.cost(e.unitGain)
	for _, step := range []float64{gainStep, 1 / gainStep} {
		for next := gain * step; next >= gainOf(0) && next <= gainOf(math.MaxUint8); next *= step {
			nextBits := e.cost(next)
			if !(nextBits < bits*(1-leastSaving)) {
				break
			}
			gain, bits = next, nextBits
		}
		if gain != e.unitGain {
			break
		}
	}
	return gain, bits
}
