package backend

import (
	"math"
	"math/rand/v2"
)

// A Regulariser is a penalty on θ.
type Regulariser interface {
	// Penalty returns the penalty, and sets gradient to its gradient. It is called
	// concurrently for different tasks.
	Penalty(theta, gradient []float64) float64
}

// Adam is the Optimiser of the SELM paper: it starts at θ = 0, clips the gradient,
// and checks the margins every CheckEvery epochs. An epoch is one pass over the
// task's texts, in a new order each time, and counts as one step.
type Adam struct {
	// The learning rate falls linearly to half of Rate over DecayEpochs.
	Rate        float64
	DecayEpochs int
	// A gradient whose norm exceeds Clip is scaled down to it.
	Clip float64
	// Batch is the number of texts whose gradients are averaged for one update.
	Batch int

	// The Regulariser, if any, has a weight that rises linearly to Lambda over
	// Warmup updates. Nothing is accepted in the first Warmup epochs.
	Regulariser Regulariser
	Lambda      float64
	Warmup      int

	// Margin is the lead, in logits, that every token must have at a check.
	Margin                float32
	CheckEvery, MaxEpochs int
}

// These are the defaults of the AdamW in Hugging Face's transformers, which the paper used.
const adamBeta1, adamBeta2, adamEpsilon = 0.9, 0.999, 1e-6

// Constants returns the fixed settings, for a back end that runs the optimiser on its device.
func (Adam) Constants() (beta1, beta2, epsilon float64) { return adamBeta1, adamBeta2, adamEpsilon }

// Orders returns a function whose calls give the order of n texts in one epoch after another.
func (Adam) Orders(n int) (next func() []int) {
	rng := rand.New(rand.NewPCG(1, 1))
	return func() []int { return rng.Perm(n) }
}

// Start implements Optimiser.
func (a Adam) Start(t Task) Search {
	d := t.Space.Dim
	s := &adamSearch{Adam: a, theta: make([]float32, d), nextOrder: a.Orders(len(t.Texts))}
	for _, v := range []*[]float64{&s.gradient, &s.mean, &s.square, &s.theta64, &s.penaltyGradient} {
		*v = make([]float64, d)
	}
	s.order = s.nextOrder()
	s.checking = a.Warmup == 0
	return s
}

type adamSearch struct {
	Adam
	theta                                            []float32
	gradient, mean, square, theta64, penaltyGradient []float64
	nextOrder                                        func() []int

	// The next text is order[at], and batched texts have been added to gradient. While
	// checking is set, each text is evaluated for its margins and θ does not change.
	order           []int
	at, batched     int
	checking        bool
	epochs, updates int
	// penalty is that of the latest update.
	penalty float64
}

func (s *adamSearch) Next() ([]float32, int) { return s.theta, s.order[s.at] }
func (s *adamSearch) Steps() int             { return s.epochs }

// Advance is repeated by shaders/adam_status.wgsl, and update by adam_update.wgsl.
func (s *adamSearch) Advance(e *Evaluation) Status {
	e.Penalty = s.penalty
	if s.checking {
		switch {
		case e.LeastMargin() >= s.Margin:
			s.at++
			if s.at == len(s.order) {
				s.at = 0
				return Accept
			}
			return Continue
		case s.epochs >= s.MaxEpochs:
			return GiveUp
		}
		s.checking = false
		if s.at > 0 {
			s.at = 0 // this was not the text that the epoch starts with
			return Continue
		}
	}
	if s.epochs >= s.MaxEpochs || math.IsNaN(float64(e.Loss)) {
		return GiveUp
	}

	for i, g := range e.Gradient {
		s.gradient[i] += float64(g)
	}
	s.at++
	s.batched++
	if s.batched == s.Batch || s.at == len(s.order) {
		s.penalty = s.update()
		e.Penalty = s.penalty
	}
	if s.at == len(s.order) {
		s.at, s.order = 0, s.nextOrder()
		s.epochs++
		s.checking = s.epochs >= s.Warmup && (s.epochs%s.CheckEvery == 0 || s.epochs == s.MaxEpochs)
	}
	return Continue
}

// update moves θ along the batch's gradient, and returns the weighted penalty before the move.
func (s *adamSearch) update() (penalty float64) {
	lambda := s.Lambda
	if s.updates < s.Warmup {
		lambda *= float64(s.updates) / float64(s.Warmup)
	}
	if s.Regulariser != nil {
		for i, x := range s.theta {
			s.theta64[i] = float64(x)
		}
		penalty = lambda * s.Regulariser.Penalty(s.theta64, s.penaltyGradient)
	}
	var square float64
	for i, g := range s.gradient {
		g = g/float64(s.batched) + lambda*s.penaltyGradient[i]
		s.gradient[i] = g
		square += g * g
	}
	clip := min(1, s.Clip/math.Sqrt(square))

	perEpoch := (len(s.order) + s.Batch - 1) / s.Batch
	rate := s.Rate * (1 - 0.5*min(1, float64(s.updates)/float64(s.DecayEpochs*perEpoch)))
	s.updates++
	rate *= math.Sqrt(1-math.Pow(adamBeta2, float64(s.updates))) / (1 - math.Pow(adamBeta1, float64(s.updates)))
	for i, g := range s.gradient {
		g *= clip
		s.mean[i] += (1 - adamBeta1) * (g - s.mean[i])
		s.square[i] += (1 - adamBeta2) * (g*g - s.square[i])
		s.theta[i] -= float32(rate * s.mean[i] / (math.Sqrt(s.square[i]) + adamEpsilon))
	}
	clear(s.gradient)
	s.batched = 0
	return penalty
}
