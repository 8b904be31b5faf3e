package main

import "math"

func elementwise() {
	f := begin("axpy", "dst []float32, x []float32, a float32", "")
	dst, x, a := f.pointer("dst", 0), f.pointer("x", 1), f.splat("a", scalar0)
	f.each([]reg{dst, x}, func() { fmla.on(b0.load(dst), b1.load(x), a).store(dst) })
	emit("RET")

	f = begin("affine", "dst []float32, x []float32, a float32, b float32", "")
	dst, x, a = f.pointer("dst", 0), f.pointer("x", 1), f.splat("a", scalar0)
	b := f.splat("b", scalar1)
	f.each([]reg{dst, x}, func() { fmla.on(b0.set(b), b1.load(x), a).store(dst) })
	emit("RET")

	pairwise("mul", fmul)
	pairwise("pairMax", fmax)

	f = begin("mulAdd", "dst []float32, x []float32, y []float32, z []float32", "")
	dst, x = f.pointer("dst", 0), f.pointer("x", 1)
	y, z := f.pointer("y", 2), f.pointer("z", 3)
	f.each([]reg{dst, x, y, z}, func() { fmla.on(b0.load(z), b1.load(x), b2.load(y)).store(dst) })
	emit("RET")
}

func pairwise(name string, o op) {
	f := begin(name, "dst []float32, x []float32, y []float32", "")
	dst, x, y := f.pointer("dst", 0), f.pointer("x", 1), f.pointer("y", 2)
	f.each([]reg{dst, x, y}, func() { o.on(b0, b0.load(x), b1.load(y)).store(dst) })
	emit("RET")
}

// returnFold joins the 16 lanes of b with o, half against half, and returns the result.
func (f frame) returnFold(o op, b block) {
	o(b[0], b[0], b[2])
	o(b[1], b[1], b[3])
	o(b[0], b[0], b[1])
	highHalves(b[1], b[0], b[0])
	o(b[0], b[0], b[1])
	oddLanes(b[1], b[0], b[0])
	o(b[0], b[0], b[1])
	emit("FMOVS F%d, %s", b[0], f.at("ret"))
	emit("RET")
}

func reductions() {
	f := begin("sum", "x []float32", "float32")
	x, total := f.pointer("x", 0), b0.zero()
	f.each([]reg{x}, func() { fadd.on(total, total, b1.load(x)) })
	f.returnFold(fadd, total)

	f = begin("dot", "x []float32, y []float32", "float32")
	x, total = f.pointer("x", 0), b0.zero()
	y := f.pointer("y", 1)
	f.each([]reg{x, y}, func() { fmla.on(total, b1.load(x), b2.load(y)) })
	f.returnFold(fadd, total)

	f = begin("max", "x []float32", "float32")
	useConstants()
	x, top := f.pointer("x", 0), b0.fill(float32(math.Inf(-1)))
	f.each([]reg{x}, func() { fmax.on(top, top, b1.load(x)) })
	f.returnFold(fmax, top)
}

// exp returns e^v, and overwrites v and b4 to b6. It splits v into k·ln 2 + r,
// sums the series of e^r and multiplies by 2^k.
func exp(v block) block {
	const round = 1<<23 + 1<<22 // adding this leaves the nearest integer in the low bits
	fmin.on(v, v, constant(60))
	fmax.on(v, v, constant(-60))
	shifted := fmla.on(b4.fill(round), v, constant(math.Log2E))
	k := fsub.on(b5, shifted, constant(round))
	const ln2High = 0.693359375 // few enough bits that k·ln2High is exact
	fmls.on(v, k, constant(ln2High))
	fmls.on(v, k, constant(math.Ln2-ln2High))
	p, next := constant(1.0/720), [2]block{b5, b6}
	for i, c := range []float32{1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1} {
		p = fmla.on(next[i%2].fill(c), p, v)
	}
	for _, s := range shifted {
		emit("VSHL $23, %v, %v", s, s)
	}
	return fmul.on(v, p, addInts.on(shifted, shifted, constant(1)))
}

// sigmoid returns σ(a·x + b·x³) in b1 and x² in b2, where σ is the logistic function.
// It overwrites what exp does.
func sigmoid(x, a, b block) (sigma, square block) {
	square = fmul.on(b2, x, x)
	u := fmls.on(fsub.on(b1, b1.zero(), a), square, b)
	e, one := exp(fmul.on(u, u, x)), constant(1)
	return fdiv.on(e, one, fadd.on(e, e, one)), square
}

func activations() {
	f := begin("expSum", "x []float32, shift float32", "float32")
	useConstants()
	x, shift, total := f.pointer("x", 0), f.splat("shift", scalar0), b0.zero()
	f.each([]reg{x}, func() {
		e := exp(fsub.on(b1, b1.load(x), shift))
		e.store(x)
		fadd.on(total, total, e)
	})
	f.returnFold(fadd, total)

	f = begin("gate", "dst []float32, x []float32, a float32, b float32", "")
	a, b := f.splat("a", scalar0), f.splat("b", scalar1)
	useConstants()
	dst, x := f.pointer("dst", 0), f.pointer("x", 1)
	f.each([]reg{dst, x}, func() {
		v := b0.load(x)
		sigma, _ := sigmoid(v, a, b)
		fmul.on(v, v, sigma).store(dst)
	})
	emit("RET")

	f = begin("gateBackward", "grad []float32, x []float32, a float32, b float32", "")
	useConstants()
	a, b = f.splat("a", scalar0), f.splat("b", scalar1)
	fmul(scalar2, scalar1, constant(3)[0])
	grad, x := f.pointer("grad", 0), f.pointer("x", 1)
	f.each([]reg{grad, x}, func() {
		v := b0.load(x)
		sigma, square := sigmoid(v, a, b)
		slope := fmla.on(b3.set(a), square, block{scalar2, scalar2, scalar2, scalar2})
		fmul.on(slope, slope, v)
		spread := fmls.on(b4.set(sigma), sigma, sigma)
		fmla.on(sigma, spread, slope)
		fmul.on(sigma, sigma, b5.load(grad)).store(grad)
	})
	emit("RET")
}
