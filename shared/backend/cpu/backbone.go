package cpu

import (
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// tunedBackbone returns the objective of a task that tunes the backbone.
func (w *worker) tunedBackbone(task backend.Task, ampleMargin float32) objective {
	if w.grad == nil {
		w.grad = gpt.NewWeights(w.model.Config)
	}
	loss := w.crossEntropy(task)
	if task.Space.Head.Dim() > 0 {
		loss = w.hinge(task, ampleMargin)
	}
	return func(theta []float32, text int) *backend.Evaluation {
		inputs := task.Texts[text].Inputs()
		out := w.pass.Forward(w.weights(task.Space, theta), [][]int32{inputs})
		e, dOut := loss(theta, task.Texts[text], out)
		w.pass.Backward(w.grad, dOut)
		_, dBackbone := task.Space.Split(e.Gradient)
		task.Space.Backbone.Transpose(w.threads, dBackbone, w.grad.Backbone())
		for _, token := range inputs {
			clear(w.grad.Token.Row(int(token))) // Backward adds to these rows
		}
		return e
	}
}

// An outputLoss computes a loss from the backbone's output. It returns the evaluation,
// without the backbone's part of the gradient, and the gradient of that output.
type outputLoss func(theta []float32, text backend.Text, out gpt.Output) (*backend.Evaluation, gpt.Output)

func (w *worker) hinge(task backend.Task, ampleMargin float32) outputLoss {
	h := &w.heads[0]
	h.start(task, w.model.Width, ampleMargin)
	return func(theta []float32, text backend.Text, out gpt.Output) (*backend.Evaluation, gpt.Output) {
		first, n := len(text.Prompt)-1, len(text.Tokens)
		h.setHiddenStates(out.Normalised.SliceRows(first, n), w.logitsOf(out.Hidden.SliceRows(first, n), true))
		e := h.evaluate(theta, 0)
		for _, d := range []*kernel.Mat{&w.dOutput.Hidden, &w.dOutput.Normalised} {
			d.Resize(out.Hidden.Rows, out.Hidden.Cols)
			clear(d.Data)
		}
		h.backward(w.dOutput.Hidden.SliceRows(first, n), w.dOutput.Normalised.SliceRows(first, n), w.model.Head, theta)
		return e, w.dOutput
	}
}

func (w *worker) crossEntropy(task backend.Task) outputLoss {
	e := &backend.Evaluation{Gradient: make([]float32, task.Space.Dim)}
	return func(_ []float32, text backend.Text, out gpt.Output) (*backend.Evaluation, gpt.Output) {
		w.model.Logits(w.threads, &w.logits, out.Hidden)
		e.Margins, e.Rivals = e.Margins[:0], e.Rivals[:0]
		for t, token := range text.Tokens[:len(text.Tokens)-text.Padding] {
			row := w.logits.Row(len(text.Prompt) - 1 + t)
			own := row[token]
			row[token] = negativeInfinity
			best := kernel.Max(row)
			e.Margins, e.Rivals = append(e.Margins, own-best), append(e.Rivals, int32(slices.Index(row, best)))
			row[token] = own
		}
		e.Loss = float32(w.pass.CrossEntropy(w.logits, slices.Concat(text.Prompt[1:], text.Tokens)))
		return e, w.pass.LogitsBackward(w.model.Head, w.logits)
	}
}
