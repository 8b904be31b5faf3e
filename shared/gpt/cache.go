package gpt

import "lmcipher/shared/kernel"

// pageTokens tokens share a page of a Cache. It is the width of the widest kernel's tile.
const pageTokens = 32

// A Cache holds the attention keys and values of one sequence's tokens so far. It
// grows a page at a time. The zero value is empty.
type Cache struct {
	length int
	// A page has a row for each block and key-value head: first its keys, with a run
	// of pageTokens for each channel, and then its values, token after token. Both
	// are then read in order.
	pages []kernel.Mat
}

// Reset empties the cache, and keeps its memory for the next sequence.
func (c *Cache) Reset() { c.length = 0 }

// grow makes room for one more token.
func (c *Cache) grow(w *Weights) {
	if c.length%pageTokens == 0 {
		if c.length/pageTokens == len(c.pages) {
			c.pages = append(c.pages, kernel.Mat{})
		}
		_, keyValueHeads, width := w.HeadShape()
		c.pages[c.length/pageTokens].Resize(w.Layers*keyValueHeads, 2*pageTokens*width)
	}
	c.length++
}

// Step appends tokens[i] to the sequence of caches[i], and returns a row for
// each. The result is valid until the next call. There is no Backward for it.
func (p *Pass) Step(w *Weights, caches []*Cache, tokens []int32) Output {
	p.tokens, p.positions = append(p.tokens[:0], tokens...), p.positions[:0]
	for _, c := range caches {
		p.positions = append(p.positions, c.length)
		c.grow(w)
	}
	return p.run(w, func(a attention) {
		p.Threads.For(len(caches)*a.keyValueHeads, rowCost*a.group*a.width*caches[0].length, func(lo, hi int) {
			scores := scoreBuffers.Get().(*kernel.Mat)
			defer scoreBuffers.Put(scores)
			for i := lo; i < hi; i++ {
				caches[i/a.keyValueHeads].attend(&a, i/a.keyValueHeads, i%a.keyValueHeads, scores)
			}
		})
	})
}

// attend stores one key-value head of the newest token, which is in the given row of
// a, and computes the output of the query heads that share it.
func (c *Cache) attend(a *attention, row, shared int, scores *kernel.Mat) {
	width, last, slot := a.width, (c.length-1)/pageTokens, (c.length-1)%pageTokens
	keys := func(page int) kernel.Mat {
		return kernel.View(c.pages[page].Row(a.block*a.keyValueHeads+shared), width, pageTokens)
	}
	values := func(page int) kernel.Mat {
		return kernel.View(c.pages[page].Row(a.block*a.keyValueHeads + shared)[pageTokens*width:], pageTokens, width)
	}
	column := keys(last).Data[slot:]
	for i, x := range a.k.Row(row)[shared*width:][:width] {
		column[i*pageTokens] = x
	}
	copy(values(last).Row(slot), a.v.Row(row)[shared*width:])

	group := func(m kernel.Mat) kernel.Mat { return kernel.View(m.Row(row)[shared*a.group*width:], a.group, width) }
	q, out := group(a.q), group(a.out)
	scores.Resize(a.group, (last+1)*pageTokens)
	for page := range last + 1 {
		serial.MatMul(scores.Slice(0, page*pageTokens, a.group, pageTokens), q, keys(page))
	}
	for h := range a.group {
		softmax(scores.Row(h), c.length, a.scale)
	}
	clear(out.Data)
	for page := range last + 1 {
		n := min(pageTokens, c.length-page*pageTokens)
		serial.MatMulAdd(out, scores.Slice(0, page*pageTokens, a.group, n), values(page).SliceRows(0, n))
	}
}
