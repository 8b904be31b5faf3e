//go:build torch

package torch

import (
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
)

// texts are the first text of each task of a batch. Padding comes last, where no
// other position attends to it.
type texts struct {
	inputs  tensor.Tensor // B×T
	targets tensor.Tensor // B×T×1: what each position should predict
	counted tensor.Tensor // B×T: 1 where a position counts in the loss, and otherwise 0
}

func uploadTexts(tasks []backend.Task, x extent) texts {
	// A task's row has the span of positions that count, and then its tokens.
	var rows []int32
	for _, task := range tasks {
		text, first := task.Texts[0], 0
		if task.Space.Head.Dim() > 0 {
			first = len(text.Prompt) - 1
		}
		span, padding := []int32{int32(first), int32(text.Positions())}, make([]int32, x.positions-text.Positions())
		rows = append(rows, slices.Concat(span, text.Prompt, text.Tokens, padding)...)
	}
	all := tensor.As[int64](tensor.Upload(rows, len(tasks), len(rows)/len(tasks)))
	before := func(column int) tensor.Tensor {
		return tensor.As[float32](tensor.Range[int64](x.positions).Less(all.Narrow(1, column, 1)))
	}
	return texts{all.Narrow(1, 2, x.positions), all.Narrow(1, 3, x.positions).Reshape(-1, x.positions, 1), before(1).Sub(before(0))}
}
