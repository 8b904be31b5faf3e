package webgpu

import (
	"slices"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
)

// A stack is some of a model's tensors that have one shape, and lie in one buffer. A
// projection treats them all in one launch.
type stack struct {
	rows, cols int
	vector     bool
	// members has the tensors' indices. They lie pitch apart in base.
	members []int
	pitch   int
	base    buffer
	// These count the tensors in earlier stacks, and the rows of those.
	tensorsBefore, rowsBefore int
}

func (s *stack) weights() int { return s.rows * s.cols }

// weights are a model's tensors on the device, before any θ is applied.
type weights struct {
	stacks []*stack // the backbone
	// stackOf has the stack of each tensor of the backbone, and rows counts their rows.
	stackOf []*stack
	rows    int
	head    buffer // V×C
}

// newWeights lays out a model's tensors.
func newWeights(model *gpt.Model, options kernelOptions) *weights {
	w := new(weights)
	for index, t := range model.Backbone() {
		// The longest buffer for a stack, Fastfood's sums, has at most twice its padded length.
		room := options.bindingLimit / (2 * subspace.PowerOfTwo(max(t.Len(), alignment)))
		i := slices.IndexFunc(w.stacks, func(s *stack) bool {
			return s.rows == t.Rows && s.cols == t.Cols && s.vector == t.Vector && len(s.members) < room
		})
		if i < 0 {
			i, w.stacks = len(w.stacks), append(w.stacks, &stack{rows: t.Rows, cols: t.Cols, vector: t.Vector, pitch: options.fastfoodPitch(t.Len())})
		}
		w.stacks[i].members, w.stackOf = append(w.stacks[i].members, index), append(w.stackOf, w.stacks[i])
	}
	tensors := 0
	for _, s := range w.stacks {
		s.base, s.tensorsBefore, s.rowsBefore = newBuffer(forKernels, len(s.members)*s.pitch), tensors, w.rows
		tensors, w.rows = tensors+len(s.members), w.rows+len(s.members)*s.rows
	}
	if w.head = w.base(0); !model.Tied {
		w.head = newBuffer(forKernels, model.Vocab*model.Width)
	}
	return w
}

// locate returns the stack of a tensor of the backbone, and its position there.
func (w *weights) locate(index int) (s *stack, position int) {
	return w.stackOf[index], slices.Index(w.stackOf[index].members, index)
}

// base returns one of the model's tensors. An untied output layer comes after the backbone.
func (w *weights) base(index int) buffer {
	if index == len(w.stackOf) {
		return w.head
	}
	s, position := w.locate(index)
	return s.base.slice(position*s.pitch, s.weights())
}

// maxUploadFloats is how much is uploaded before a submission frees the driver's copy of it: 64 MiB.
const maxUploadFloats = 1 << 24

// uploadWeights ends each submission with a checksum, which shows that it took place.
func (b *Backend) uploadWeights() error {
	p := newProgram(b.gpu, b.kernelOptions)
	nothing := p.readback(p.unread)
	b.prepare(p)
	defer func() { b.release(p.owned) }()
	queued := 0
	for index, tensor := range b.model.Tensors {
		dst := b.weights.base(index)
		if dst.memory == nil && p.err == nil {
			p.fail(b.weightsMemory.grow(b.gpu, []*allocation{dst.allocation}))
		}
		write(p, dst, tensor.Floats())
		if queued += dst.size; queued >= maxUploadFloats || index == len(b.model.Tensors)-1 {
			if _, err := p.submit(nil, nothing); err != nil {
				return err
			}
			queued = 0
		}
	}
	return nil
}
