package gpt

import "lmcipher/shared/kernel"

// A Layer is one step of a model. A back end runs a model by walking Weights.Graph
// forward, and backward for gradients, with a case for each Kind. It needs to know
// nothing else of the architecture.
//
// Layers pass their results through numbered slots. A slot holds a matrix with a
// row for each token and Weights.Slots[slot] columns. Each block of a model reuses
// the same slots, so a back end that needs a layer's inputs for the backward pass
// gives a new buffer to every layer that Replaces its slot.
type Layer struct {
	Kind string
	// In lists the slots that the layer reads, and Out is the one that it writes.
	In  []int
	Out int
	// Adds says that the result is added to what Out holds.
	Adds bool
	// InputShared says that later layers also use what In[0] holds. The backward pass
	// then adds to that slot's gradient, where otherwise it sets it. Only Linear and
	// Norm layers share their input.
	InputShared bool

	// Weight and Bias are indices into Weights.Tensors. Bias is 0 if there is none.
	Weight, Bias int
	// Transposed says that a Linear layer's weight has a row for each output.
	Transposed bool
	// Centred says that a Norm layer subtracts the mean: it is LayerNorm, not RMSNorm.
	Centred bool
	// Columns says where in their slots an Attention layer's three inputs start.
	Columns [3]int
	// Scale multiplies an Attention layer's scores.
	Scale float32
}

// The kinds of Layer.
const (
	// TokenEmbedding gives each token its row of Weight. It is the first layer.
	TokenEmbedding = "token embedding"
	// PositionEmbedding adds to each token the row of Weight for its position.
	PositionEmbedding = "position embedding"
	// Norm cuts rows into groups as long as Weight, divides each group by the root of
	// its mean square plus Config.Epsilon, multiplies by Weight and adds Bias. The
	// last layer is a Norm over whole rows.
	Norm = "norm"
	// Linear is In·Weight + Bias.
	Linear = "linear"
	// Rotary turns each head of Out in place, by Config.RotaryTable.
	Rotary = "rotary"
	// Attention takes queries, keys and values of Config.HeadShape, and lets each
	// token attend to those up to itself. Neighbouring heads share keys and values.
	Attention = "attention"
	// Activation applies Config.Activation to In[0], and multiplies by In[1] if there is one.
	Activation = "activation"
)

// Replaces reports whether the layer ignores what Out held before.
func (l Layer) Replaces() bool { return !l.Adds && l.Kind != Rotary }

// A builder collects an architecture's slots, tensors and layers.
type builder struct {
	*Weights
	// layerNorm gives norms centring and a bias. inputMajor gives a linear layer's
	// weight a row for each input, as GPT-2 stores it.
	layerNorm, inputMajor bool
}

// describe returns the graph of c, and its tensors' names and shapes with no values.
func describe(c Config) *Weights {
	b := &builder{Weights: &Weights{Config: c}}
	architectures[c.Type].describe(b)
	if !c.Tied {
		b.matrix(headName, c.Vocab, c.Width)
	}
	usedLater := make([]bool, len(b.Slots))
	for i := len(b.Graph) - 1; i >= 0; i-- {
		l := &b.Graph[i]
		usedLater[l.Out] = !l.Replaces()
		l.InputShared = len(l.In) > 0 && usedLater[l.In[0]]
		for _, slot := range l.In {
			usedLater[slot] = true
		}
	}
	return b.Weights
}

const headName = "lm_head"

func (b *builder) slot(width int) int {
	b.Slots = append(b.Slots, width)
	return len(b.Slots) - 1
}

// add appends a layer. The result is valid until the next is added.
func (b *builder) add(l Layer) *Layer {
	b.Graph = append(b.Graph, l)
	return &b.Graph[len(b.Graph)-1]
}

func (b *builder) tensor(t Tensor) int {
	b.Tensors = append(b.Tensors, t)
	return len(b.Tensors) - 1
}

func (b *builder) matrix(layer string, rows, cols int) int {
	return b.tensor(Tensor{Mat: kernel.Mat{Rows: rows, Cols: cols}, Name: layer + ".weight"})
}

func (b *builder) vector(name string, n int) int {
	return b.tensor(Tensor{Mat: kernel.Mat{Rows: 1, Cols: n}, Name: name, Vector: true})
}

// norm normalises each group of width columns.
func (b *builder) norm(name string, out, in, width int) {
	l := b.add(Layer{Kind: Norm, Out: out, In: []int{in}, Weight: b.vector(name+".weight", width), Centred: b.layerNorm})
	if b.layerNorm {
		l.Bias = b.vector(name+".bias", width)
	}
}

func (b *builder) linear(name string, out, in int, bias bool) *Layer {
	rows, cols := b.Slots[out], b.Slots[in]
	if b.inputMajor {
		rows, cols = cols, rows
	}
	l := b.add(Layer{Kind: Linear, Out: out, In: []int{in}, Weight: b.matrix(name, rows, cols), Transposed: !b.inputMajor})
	if bias {
		l.Bias = b.vector(name+".bias", b.Slots[out])
	}
	return l
}
