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
			scratch := attentionScratches.Get().(*attentionScratch)
			defer attentionScratches.Put(scratch)
			for i := lo; i < hi; i++ {
				caches[i/a.keyValueHeads].attend(&a, i/a.keyValueHeads, i%a.keyValueHeads, &scratch.scores)
			}
		})
	})
}

// attend stores one key-value head of the newest token, which is in the given row of
// a, and computes the output of the query heads that share it.
func (c *Cache) attend(a *attention, row, shared int, scratch *kernel.Mat) {
	width, pages, slot := a.width, c.pages[:(c.length-1)/pageTokens+1], (c.length-1)%pageTokens
	keysAt := (a.block*a.keyValueHeads + shared) * 2 * pageTokens * width
	valuesAt := keysAt + pageTokens*width
	head := func(m *kernel.Mat, index int) []float32 { return m.Data[row*m.Stride+index*width:][:width] }
	newest := pages[len(pages)-1].Data
	for i, x := range head(&a.k, shared) {
		newest[keysAt+i*pageTokens+slot] = x
	}
	copy(newest[valuesAt+slot*width:], head(&a.v, shared))

	scratch.Resize(1, padded(c.length))
	scores, keys, values := scratch.Data, kernel.Mat{Rows: width, Stride: pageTokens}, kernel.Mat{Cols: width, Stride: width}
	for h := shared * a.group; h < (shared+1)*a.group; h++ {
		query, out := head(&a.q, h), head(&a.out, h)
		clear(scores)
		for i := range pages {
			keys.Data, keys.Cols = pages[i].Data[keysAt:], min(pageTokens, len(scores)-i*pageTokens)
			keys.Combine(scores[i*pageTokens:], query)
		}
		kernel.Softmax(scores, c.length, a.scale)
		clear(out)
		for i := range pages {
			values.Data, values.Rows = pages[i].Data[valuesAt:], min(pageTokens, c.length-i*pageTokens)
			values.Combine(out, scores[i*pageTokens:])
		}
	}
}
