package main

// widen loads a block of 16-bit weights into b as floats, and moves w on.
func (b block) widen(w reg, format string) block {
	emit("FLDPQ.P 32(%v), (F%d, F%d)", w, b[1], b[3])
	for i, v := range b {
		// The forms that end in 2 read the upper half of their source.
		from, upper := b[i|1], uint32(i&1)
		registers, suffix, lanes := upper<<30|uint32(from<<5|v), []string{"", "2"}[upper], 4<<upper
		if format == "F16" {
			word(0x0e217800|registers, "fcvtl%s v%d.4s, v%d.%dh", suffix, v, from, lanes)
		} else {
			word(0x2e613800|registers, "shll%s v%d.4s, v%d.%dh, #16", suffix, v, from, lanes)
		}
	}
	return b
}

// half emits the kernels that read 16-bit weights, for both formats.
func half() {
	for _, format := range []string{"BF16", "F16"} {
		f := begin("widen"+format, "x []float32, w []uint16", "")
		x, w := f.pointer("x", 0), f.pointer("w", 1)
		f.each([]reg{x}, func() { b0.widen(w, format).store(x) })
		emit("RET")

		f = begin("dot"+format, "x []float32, w []uint16", "float32")
		x, w = f.pointer("x", 0), f.pointer("w", 1)
		total := b0.zero()
		f.each([]reg{x}, func() { fmla.on(total, b1.load(x), b2.widen(w, format)) })
		f.returnFold(fadd, total)
	}
}
