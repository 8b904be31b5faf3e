package lesson

import (
	"math"
	"math/rand/v2"
	"slices"
)

// The toy model has three weights, all 0 at first. It recites the message when they
// lie within toyRadius of a line, which the page draws as a rod. Nearly every plane
// through the origin crosses that rod, and nearly every line misses it.
var (
	toyPoint     = Vector{0.9, -0.5, 0.9}
	toyDirection = Vector{0.36, 0.8, 0.48} // of length 1
)

const (
	toyRadius = 0.12
	// toyReach bounds the magnitude of θ's entries and of the weights, so that both fit their drawings.
	toyReach = 2
	// toyRate is the learning rate. It is low, so that the reader can follow the steps.
	toyRate = 0.14
	// toyMaxSteps keeps the animation of a descent to a few seconds.
	toyMaxSteps = 30
	// toyMinStep is the length of a step of θ below which descent has converged.
	// The page shows two decimals, so a shorter step cannot be seen.
	toyMinStep = 0.002
	// toyGuesses is the number of wrong keys that make up Eve's cloud of possible weights.
	toyGuesses = 240
	// toySkew is how far a dot product of two of P's columns may be from that of
	// orthonormal columns. With more, a plane would be drawn as a sliver.
	toySkew = 0.3
)

// A Vector is the toy model's weights, or a θ whose entries past the d-th are 0.
type Vector [3]float64

func (v Vector) dot(w Vector) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

// plus returns v + scale × w.
func (v Vector) plus(scale float64, w Vector) Vector {
	return Vector{v[0] + scale*w[0], v[1] + scale*w[1], v[2] + scale*w[2]}
}

func (v Vector) fitsDrawing() bool {
	return max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) <= toyReach
}

// offsetFromRod returns the shortest vector from the rod's axis to the weights.
func offsetFromRod(weights Vector) Vector {
	offset := weights.plus(-1, toyPoint)
	return offset.plus(-offset.dot(toyDirection), toyDirection)
}

// A Projection is the matrix P, as its columns. A θ of d entries uses the first d.
type Projection [3]Vector

// randomProjection draws nearly orthonormal columns. Their entries have two
// decimals, so that a reader can redo the sums.
func randomProjection(r *rand.Rand) (p Projection) {
	for i := range p {
		skewed := func(earlier Vector) bool { return math.Abs(earlier.dot(p[i])) > toySkew }
		for math.Abs(p[i].dot(p[i])-1) > toySkew || slices.ContainsFunc(p[:i], skewed) {
			for j := range p[i] {
				p[i][j] = float64(r.IntN(201)-100) / 100
			}
		}
	}
	return p
}

func (p Projection) times(theta Vector) Vector {
	return Vector{}.plus(theta[0], p[0]).plus(theta[1], p[1]).plus(theta[2], p[2])
}

// A Descent is the training of the toy model with a θ of d entries.
type Descent struct {
	// Path is θ at the start and after each step.
	Path []Vector `json:"path"`
	// Arrived is true if the last θ recites the message, and false if descent converged short of the rod.
	Arrived bool `json:"arrived"`
}

// descend runs gradient descent on the squared distance to the rod, from θ = 0.
// Ok is false if it leaves the drawing, or has not ended after toyMaxSteps.
func (p Projection) descend(d int) (descent Descent, ok bool) {
	var theta Vector
	for range toyMaxSteps {
		descent.Path = append(descent.Path, theta)
		weights := p.times(theta)
		if !theta.fitsDrawing() || !weights.fitsDrawing() {
			break
		}
		offset := offsetFromRod(weights)
		var step Vector
		for i := range d {
			step[i] = toyRate * 2 * p[i].dot(offset)
		}
		descent.Arrived = offset.dot(offset) < toyRadius*toyRadius
		if descent.Arrived || step.dot(step) < toyMinStep*toyMinStep {
			return descent, true
		}
		theta = theta.plus(-1, step)
	}
	return Descent{}, false
}

// A Toy is SELM on a model with three weights, under one key.
type Toy struct {
	Projection Projection `json:"projection"`
	// The weights that recite the message are within Radius of the line through Point along Direction.
	Point     Vector  `json:"point"`
	Direction Vector  `json:"direction"`
	Radius    float64 `json:"radius"`
	// Reach is the largest magnitude of a weight, or of an entry of θ, that the page draws.
	Reach float64 `json:"reach"`
	// Descents has the training for d = 1, 2 and 3.
	Descents [3]Descent `json:"descents"`
	// Guesses are the projections of other keys.
	Guesses []Projection `json:"guesses"`
}

// NewToy draws keys until it has one whose three descents can be drawn, and whose
// plane and room reach the rod. Its line may hit the rod or miss it.
func NewToy(r *rand.Rand) Toy {
	t := Toy{Point: toyPoint, Direction: toyDirection, Radius: toyRadius, Reach: toyReach}
	for usable := false; !usable; {
		t.Projection, usable = randomProjection(r), true
		for i := range t.Descents {
			descent, ok := t.Projection.descend(i + 1)
			t.Descents[i], usable = descent, usable && ok && (descent.Arrived || i == 0)
		}
	}
	for range toyGuesses {
		t.Guesses = append(t.Guesses, randomProjection(r))
	}
	return t
}
