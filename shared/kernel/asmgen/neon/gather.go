package main

// indexBits is the constant of that name in package kernel.
const indexBits = 17

// factors loads a block of entries into b, and leaves their factors as floats.
func (b block) factors(entries reg) block {
	for _, v := range b.load(entries) {
		shiftRight(v, indexBits)
	}
	for _, v := range b {
		toFloat(v)
	}
	return b
}

// gather emits the gather, and the vector half of its transpose.
func gather() {
	f := begin("gather", "x []float32, table []float32, entries []int32, mask int32", "")
	x, table, entries := f.pointer("x", 0), f.pointer("table", 1), f.pointer("entries", 2)
	const mask, firstIndex reg = 3, 4
	emit("MOVWU %s, %v", f.at("mask"), mask)
	f.each([]reg{x, entries}, func() {
		// NEON has no gather. Each float is loaded into a register of its own, since
		// loads into the lanes of one would wait for each other.
		for i, floats := range []block{b1, b2, b3, b4} {
			for j := 0; j < len(floats); j += 2 {
				emit("LDPW %d(%v), (%v, %v)", 16*i+4*j, entries, firstIndex+reg(j), firstIndex+reg(j+1))
			}
			for j, v := range floats {
				emit("ANDW %v, %v", mask, firstIndex+reg(j))
				emit("FMOVS (%v)(%v<<2), F%d", table, firstIndex+reg(j), v)
			}
			evenLanes(floats[0], floats[0], floats[1])
			evenLanes(floats[2], floats[2], floats[3])
			lowHalves(b0[i], floats[0], floats[2])
		}
		fmul.on(b0, b0, b5.factors(entries)).store(x)
	})
	emit("RET")

	f = begin("applyFactors", "x []float32, entries []int32", "")
	x, entries = f.pointer("x", 0), f.pointer("entries", 1)
	f.each([]reg{x, entries}, func() { fmul.on(b0, b0.load(x), b1.factors(entries)).store(x) })
	emit("RET")
}
