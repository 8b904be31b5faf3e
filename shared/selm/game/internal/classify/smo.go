package classify

import (
	"context"
	"math"

	"lmcipher/shared/kernel"
)

const (
	// smoTolerance is the violation of the optimality conditions that LIBSVM accepts.
	smoTolerance = 1e-3
	// leastCurvature stands in where the kernel is not positive definite, as the sigmoid is not.
	leastCurvature = 1e-12
	// smoRound is the number of steps between two looks at which rows are still in play.
	smoRound = 100
	// smoRounds ends a solve that rounding keeps from converging.
	smoRounds = 100_000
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
	y, self      float64 // the label, and the row's kernel with itself
	beta, lo, hi float64
	slope        float64 // of the objective along beta
}

func newDual(k kernel.Mat, labels []bool, rows []int, c float64) dual {
	points := make([]point, len(rows))
	for i, row := range rows {
		y := float64(2*class(labels[row]) - 1)
		points[i] = point{row: row, y: y, self: float64(k.Row(row)[row]), lo: min(0, c*y), hi: max(0, c*y), slope: y}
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

// solve finds the optimum and returns the bias. Most points soon settle on a
// bound; they are set aside, and checked again once the rest have converged.
func (d dual) solve(ctx context.Context) float64 {
	active := d.points
	for round := 0; round < smoRounds && ctx.Err() == nil; round++ {
		if !d.climb(active) {
			active = unsettled(active)
			continue
		}
		if len(active) == len(d.points) {
			break
		}
		for i := len(active); i < len(d.points); i++ {
			d.points[i].slope = d.points[i].y - d.output(d.points[i].row)
		}
		active = d.points
	}
	return d.bias()
}

// climb takes a round of steps among the points, and reports whether they converged.
func (d dual) climb(points []point) bool {
	for range smoRound {
		up, top, bottom := extremes(points)
		if top-bottom < smoTolerance {
			return true
		}
		upRow := d.k.Row(up.row)
		down, step := partner(points, up, upRow)
		step = min(step, up.hi-up.beta, down.beta-down.lo)
		up.move(step)
		down.move(-step)
		downRow := d.k.Row(down.row)
		for i := range points {
			p := &points[i]
			p.slope -= step * (float64(upRow[p.row]) - float64(downRow[p.row]))
		}
	}
	return false
}

// move lands exactly on a bound that the step reaches, whatever the rounding.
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

// extremes returns the steepest point that can rise, its slope, and the least
// slope of a point that can fall. At the optimum, top ≤ bottom.
func extremes(points []point) (up *point, top, bottom float64) {
	top, bottom = math.Inf(-1), math.Inf(1)
	for i := range points {
		p := &points[i]
		if p.slope >= top && p.beta < p.hi {
			up, top = p, p.slope
		}
		if p.slope < bottom && p.beta > p.lo {
			bottom = p.slope
		}
	}
	return up, top, bottom
}

// partner returns the point whose fall gains most against up's rise, and the best
// step if there were no bounds.
func partner(points []point, up *point, upRow []float32) (down *point, step float64) {
	best := 0.0
	for i := range points {
		p := &points[i]
		gap := up.slope - p.slope
		if p.beta <= p.lo || gap <= 0 {
			continue
		}
		curvature := up.self + p.self - 2*float64(upRow[p.row])
		if curvature <= 0 {
			curvature = leastCurvature
		}
		if gap*gap >= best*curvature {
			down, step = p, gap/curvature
			best = gap * step
		}
	}
	return down, step
}

// unsettled moves to the front, and returns, the points that some pair could still move.
func unsettled(points []point) []point {
	_, top, bottom := extremes(points)
	kept := 0
	for i, p := range points {
		if p.beta < p.hi && p.slope >= bottom || p.beta > p.lo && p.slope <= top {
			points[i], points[kept] = points[kept], p
			kept++
		}
	}
	return points[:kept]
}

// bias puts the points between their bounds on the margin. With none, it takes
// the middle of the range that the others allow.
func (d dual) bias() float64 {
	sum, free := 0.0, 0
	for _, p := range d.points {
		if p.lo < p.beta && p.beta < p.hi {
			sum += p.slope
			free++
		}
	}
	if free > 0 {
		return sum / float64(free)
	}
	_, top, bottom := extremes(d.points)
	return (top + bottom) / 2
}
