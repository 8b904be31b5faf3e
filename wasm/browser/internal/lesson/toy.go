package lesson

import (
	"math"
	"math/rand/v2"
)

// The toy model has three weights, all 0 at first. It recites the message when
// they lie within toyRadius of a line, which nearly every plane crosses.
var (
	toyPoint     = Vector{0.9, -0.5, 0.9}
	toyDirection = Vector{0.36, 0.8, 0.48} // of length 1
)

const (
	toyRadius = 0.12
	// toyReach bounds θ's entries and the weights, so that both fit their drawings.
	toyReach = 2
	toyRate  = 0.14
	toySteps = 22
	// toyGuesses other keys show where a θ might lead.
	toyGuesses = 240
)

// A Vector is the toy model's weights.
type Vector [3]float64

func (v Vector) dot(w Vector) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

func (v Vector) plus(scale float64, w Vector) Vector {
	return Vector{v[0] + scale*w[0], v[1] + scale*w[1], v[2] + scale*w[2]}
}

// A Plane is a projection P, as its two columns.
type Plane [2]Vector

// drawPlane gives entries of two decimals, so that a reader can redo the sums.
// The columns are near unit length and far from parallel, or the plane would be drawn as a sliver.
func drawPlane(r *rand.Rand) (p Plane) {
	for math.Abs(p[0].dot(p[0])-1) > 0.3 || math.Abs(p[1].dot(p[1])-1) > 0.3 || math.Abs(p[0].dot(p[1])) > 0.3 {
		for i := range 6 {
			p[i/3][i%3] = float64(r.IntN(201)-100) / 100
		}
	}
	return p
}

func (p Plane) at(theta [2]float64) Vector {
	return Vector{}.plus(theta[0], p[0]).plus(theta[1], p[1])
}

// descend follows the gradient of the squared distance to the line, from θ = 0.
// It returns nil if it does not arrive, or leaves the drawing.
func (p Plane) descend() (path [][2]float64) {
	var theta [2]float64
	for range toySteps {
		path = append(path, theta)
		w := p.at(theta)
		if max(math.Abs(theta[0]), math.Abs(theta[1]), math.Abs(w[0]), math.Abs(w[1]), math.Abs(w[2])) > toyReach {
			return nil
		}
		off := w.plus(-1, toyPoint)
		off = off.plus(-off.dot(toyDirection), toyDirection)
		if off.dot(off) < toyRadius*toyRadius {
			return path
		}
		for i := range theta {
			theta[i] -= toyRate * 2 * p[i].dot(off)
		}
	}
	return nil
}

// A Toy is SELM with three weights and two coordinates, under one key.
type Toy struct {
	Plane Plane `json:"plane"`
	// The weights that recite the message are within Radius of the line through Point along Direction.
	Point     Vector  `json:"point"`
	Direction Vector  `json:"direction"`
	Radius    float64 `json:"radius"`
	Reach     float64 `json:"reach"`
	// Path is θ after each step of descent. The last one is the ciphertext.
	Path [][2]float64 `json:"path"`
	// Guesses are the planes of other keys.
	Guesses []Plane `json:"guesses"`
}

// NewToy draws a key. Like the real cipher, it tries another plane if the message does not fit one.
func NewToy(r *rand.Rand) Toy {
	t := Toy{Point: toyPoint, Direction: toyDirection, Radius: toyRadius, Reach: toyReach}
	for t.Path == nil {
		t.Plane = drawPlane(r)
		t.Path = t.Plane.descend()
	}
	for range toyGuesses {
		t.Guesses = append(t.Guesses, drawPlane(r))
	}
	return t
}
