package classify

import (
	"context"
	"math"

	"lmcipher/shared/kernel"
)

const (
	// smoTolerance is the violation of the optimality conditions that LIBSVM accepts.
	smoTolerance = 1e-3
	// minCurvature is LIBSVM's τ. It replaces a curvature of zero or less, which a kernel
	// that is not positive definite, such as the sigmoid, can give.
	minCurvature = 1e-12
	// stepsPerShrink is the number of steps after which the active set is shrunk.
	stepsPerShrink = 100
	// maxShrinks ends a solve that rounding keeps from converging, after ten million steps.
	maxShrinks = 100_000
)

// A dual is the SVM's dual problem: with labels y = ±1, maximise y·β − βᵀKβ/2,
// where the β add up to zero and each lies between 0 and C·y. It is solved by
// sequential minimal optimisation, choosing pairs by second-order gain (Fan, Chen
// and Lin, 2005).
type dual struct {
	k      kernel.Mat
	points []point
}

// A point is one training row's part of a dual.
type point struct {
	row          int
	y, diagonal  float64 // the label, and the kernel of the row with itdiagonal
	beta, lo, hi float64 // the dual variable, and its bounds
	gradient     float64 // of the objective with respect to beta
}

func newDual(k kernel.Mat, labels []bool, rows []int, c float64) dual {
	points := make([]point, len(rows))
	for i, row := range rows {
		y := float64(2*class(labels[row]) - 1)
		points[i] = point{row: row, y: y, diagonal: float64(k.Row(row)[row]), lo: min(0, c*y), hi: max(0, c*y), gradient: y}
	}
	return dual{k, points}
}

// output returns the decision value of a row, without the bias.
func (d dual) output(row int) float64 {
	sum, k := 0.0, d.k.Row(row)
	for i := range d.points {
		sum += d.points[i].beta * float64(k[d.points[i].row])
	}
	return sum
}

// solve finds the optimum and returns the bias. It uses LIBSVM's shrinking: most points
// soon reach a bound, so they leave the active set, and are checked again once the rest
// have converged.
func (d dual) solve(ctx context.Context) float64 {
	active := d.points
	for round := 0; round < maxShrinks && ctx.Err() == nil; round++ {
		if !d.optimise(active) {
			active = shrink(active)
			continue
		}
		if len(active) == len(d.points) {
			break
		}
		for i := len(active); i < len(d.points); i++ {
			d.points[i].gradient = d.points[i].y - d.output(d.points[i].row)
		}
		active = d.points
	}
	return d.bias()
}

// optimise takes up to stepsPerShrink steps among the points, and reports whether they converged.
func (d dual) optimise(points []point) bool {
	for range stepsPerShrink {
		up, top, bottom := maxViolation(points)
		if top-bottom < smoTolerance {
			return true
		}
		upRow := d.k.Row(up.row)
		down, step := selectSecond(points, up, upRow)
		step = min(step, up.hi-up.beta, down.beta-down.lo)
		up.move(step)
		down.move(-step)
		downRow := d.k.Row(down.row)
		for i := range points {
			p := &points[i]
			p.gradient -= step * (float64(upRow[p.row]) - float64(downRow[p.row]))
		}
	}
	return false
}

// move adds step to beta. If that reaches a bound, beta is set exactly to it, whatever the rounding.
func (p *point) move(step float64) {
	switch {
	case step >= p.hi-p.beta:
		p.beta = p.hi
	case step <= p.lo-p.beta:
		p.beta = p.lo
	default:
		p.beta += step
	}
}

// maxViolation returns the point with the largest gradient of those whose beta can rise,
// that gradient, and the least gradient of those whose beta can fall. At the optimum,
// top ≤ bottom.
func maxViolation(points []point) (up *point, top, bottom float64) {
	top, bottom = math.Inf(-1), math.Inf(1)
	for i := range points {
		p := &points[i]
		if p.gradient >= top && p.beta < p.hi {
			up, top = p, p.gradient
		}
		if p.gradient < bottom && p.beta > p.lo {
			bottom = p.gradient
		}
	}
	return up, top, bottom
}

// selectSecond completes the working pair. It returns the point whose beta should fall
// as up's rises, for the largest gain, and the best step if there were no bounds.
func selectSecond(points []point, up *point, upRow []float32) (down *point, step float64) {
	best := 0.0
	for i := range points {
		p := &points[i]
		gap := up.gradient - p.gradient
		if p.beta <= p.lo || gap <= 0 {
			continue
		}
		curvature := up.diagonal + p.diagonal - 2*float64(upRow[p.row])
		if curvature <= 0 {
			curvature = minCurvature
		}
		if gap*gap >= best*curvature {
			down, step = p, gap/curvature
			best = gap * step
		}
	}
	return down, step
}

// shrink returns the new active set: the points that a step could still move.
// It moves them to the front of the slice.
func shrink(points []point) []point {
	_, top, bottom := maxViolation(points)
	kept := 0
	for i, p := range points {
		if p.beta < p.hi && p.gradient >= bottom || p.beta > p.lo && p.gradient <= top {
			points[i], points[kept] = points[kept], p
			kept++
		}
	}
	return points[:kept]
}

// bias returns the bias that puts the free support vectors, whose beta is strictly between
// its bounds, on the margin. If there are none, it takes the middle of the range that
// the other points allow.
func (d dual) bias() float64 {
	sum, free := 0.0, 0
	for _, p := range d.points {
		if p.lo < p.beta && p.beta < p.hi {
			sum += p.gradient
			free++
		}
	}
	if free > 0 {
		return sum / float64(free)
	}
	_, top, bottom := maxViolation(d.points)
	return (top + bottom) / 2
}
