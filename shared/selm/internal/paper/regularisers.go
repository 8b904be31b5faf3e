package paper

import "math"

// normTarget is the regulariser of the variant l2: the distance of θ's
// Euclidean norm from alpha.
type normTarget struct{ alpha float64 }

// DeviceKernel tells a back end which of its own kernels can stand in for Penalty.
func (r normTarget) DeviceKernel() (name string, target float64) { return "l2", r.alpha }

// Penalty implements backend.Regulariser.
func (r normTarget) Penalty(theta, gradient []float64) float64 {
	var square float64
	for _, x := range theta {
		square += x * x
	}
	norm, slope := math.Sqrt(square), 0.0
	if norm > 0 {
		slope = sign(norm-r.alpha) / norm
	}
	for i, x := range theta {
		gradient[i] = slope * x
	}
	return math.Abs(norm - r.alpha)
}

// normalShape is the regulariser of the variant dist: the area between the
// distribution function of θ's entries and that of N(0, sigma²), by trapezoids
// between the sorted entries.
type normalShape struct{ sigma float64 }

// DeviceKernel tells a back end which of its own kernels can stand in for Penalty.
func (r normalShape) DeviceKernel() (name string, target float64) { return "dist", r.sigma }

// Penalty implements backend.Regulariser.
func (r normalShape) Penalty(theta, gradient []float64) float64 {
	order, d := ascending(theta), len(theta)
	z := func(i int) float64 { return theta[order[min(max(i, 0), d-1)]] }
	// gap[i+1] is the distance between the two functions at z(i). The mirrored
	// ends let one formula give every entry's gradient.
	gap := make([]float64, d+2)
	for i, at := range order {
		x := z(i) / r.sigma
		above := (1+math.Erf(x/math.Sqrt2))/2 - float64(i)/float64(d)
		density := math.Exp(-x*x/2) / (math.Sqrt2 * math.SqrtPi * r.sigma)
		gap[i+1], gradient[at] = math.Abs(above), (z(i+1)-z(i-1))/2*sign(above)*density
	}
	gap[0], gap[d+1] = -gap[1], -gap[d]
	var area float64
	for i, at := range order {
		gradient[at] += (gap[i] - gap[i+2]) / 2
		area += (z(i+1) - z(i)) * (gap[i+1] + gap[i+2]) / 2
	}
	return area
}

// ascending returns the indices of x in stable order of its values, compared as
// the float32s that θ is made of. It is a radix sort: slices.Sort would take
// a fifth of a small model's step.
func ascending(x []float64) []uint32 {
	const digitBits = 11
	const digitMask = 1<<digitBits - 1
	keys, order, next := make([]uint32, len(x)), make([]uint32, len(x)), make([]uint32, len(x))
	for i, v := range x {
		bits := math.Float32bits(float32(v))
		keys[i], order[i] = bits^(uint32(int32(bits)>>31)|1<<31), uint32(i) // the keys order as the floats do
	}
	for shift := 0; shift < 32; shift += digitBits {
		var places [digitMask + 1]int
		for _, key := range keys {
			places[key>>shift&digitMask]++
		}
		before := 0
		for digit, count := range &places {
			places[digit], before = before, before+count
		}
		for _, i := range order {
			place := &places[keys[i]>>shift&digitMask]
			next[*place] = i
			*place++
		}
		order, next = next, order
	}
	return order
}

func sign(x float64) float64 {
	if x == 0 {
		return 0
	}
	return math.Copysign(1, x)
}
