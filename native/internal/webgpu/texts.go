package webgpu

import (
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// A search is the Search of shaders/include/search.wgsl: the state of an optimiser on one chunk.
type search struct {
	status, steps, text uint32
	texts, at, checking uint32
	penalty             float32
	_                   [5]uint32 // only the device uses these
}

var searchWords = len(cast[uint32](make([]search, 1)))

func (s search) is(status backend.Status) bool { return backend.Status(s.status) == status }

// textHeader is the words before a text's tokens: see shaders/include/texts.wgsl.
const textHeader = 3

// textWords returns the room for a text.
func (s shape) textWords() int { return textHeader + s.capacity + 1 }

// packedTexts are a batch's texts and searches, as they are uploaded.
type packedTexts struct {
	texts    []int32
	searches []search
}

// packTexts lays out n chunks, each with a search at its start. The shape's other chunks
// have no text, and have given up.
func packTexts(s shape, n int, textsOf func(chunk int) []backend.Text) packedTexts {
	c := packedTexts{make([]int32, s.chunks*s.texts*s.textWords()), slices.Repeat([]search{{status: uint32(backend.GiveUp)}}, s.chunks)}
	clear(c.searches[:n])
	kernel.AllThreads().For(n, s.texts*s.capacity, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for j, t := range textsOf(i) {
				dst := c.texts[(i*s.texts+j)*s.textWords():]
				dst[0], dst[1], dst[2] = int32(len(t.Prompt)-1), int32(t.Positions()-t.Padding), int32(t.Positions())
				copy(dst[textHeader:], t.Prompt)
				copy(dst[textHeader+len(t.Prompt):], t.Tokens)
			}
		}
	})
	return c
}

// A textReader gives a network whole texts.
type textReader struct {
	texts, searches      buffer
	targets, lossWeights buffer // S×T: the right next token or -1, and its weight in the mean loss
}

// readTexts records setting the network's inputs from the text that each chunk's search needs next.
func (m *network) readTexts() textReader {
	r := textReader{m.alloc(m.chunks, m.texts, m.textWords()), m.alloc(m.chunks, searchWords), m.alloc(m.rows()), m.alloc(m.rows())}
	m.each("read_text", m.n, m.chunks, params{m.n, m.texts, m.head.Dim() == 0},
		whole(m.tokens), whole(m.positions), whole(r.targets), whole(r.lossWeights), whole(r.texts).moving(m.rows()), whole(r.searches))
	return r
}

func (r textReader) load(p *program, c packedTexts) {
	write(p, r.texts, c.texts)
	write(p, r.searches, c.searches)
}
