package backend

import (
	"context"

	"lmcipher/shared/kernel"
)

// Fit searches for the task's θ, with evaluate giving the evaluation of a θ on one
// of the task's texts. It stops early, with no θ, if ctx ends.
func (t Task) Fit(ctx context.Context, optimiser Optimiser, evaluate func(theta []float32, text int) *Evaluation) Result {
	search, status := t.start(optimiser), Continue
	for status == Continue && ctx.Err() == nil {
		status = search.Advance(evaluate(search.Next()))
	}
	return resultOf(search, status)
}

func resultOf(s Search, final Status) Result {
	if theta, _ := s.Next(); final == Accept {
		return Result{theta, s.Steps()}
	}
	return Result{nil, s.Steps()}
}

// FitOnHost implements Backend.Fit for a back end that evaluates batches on a device
// and leaves the optimiser to the host. In each round it gives evaluate the indices
// of the tasks that are still running, with the θ and the text that each needs.
func FitOnHost(tasks []Task, optimiser Optimiser, evaluate func(running []int, thetas [][]float32, texts []int) ([]Evaluation, error)) ([]Result, error) {
	results, searches, running := make([]Result, len(tasks)), make([]Search, len(tasks)), make([]int, len(tasks))
	for i, task := range tasks {
		searches[i], running[i] = task.start(optimiser), i
	}
	for len(running) > 0 {
		thetas, texts := make([][]float32, len(running)), make([]int, len(running))
		for j, i := range running {
			thetas[j], texts[j] = searches[i].Next()
		}
		evaluations, err := evaluate(running, thetas, texts)
		if err != nil {
			return nil, err
		}
		statuses := make([]Status, len(running))
		kernel.AllThreads().Each(len(running), func(_, j int) { statuses[j] = searches[running[j]].Advance(&evaluations[j]) })
		going := running[:0]
		for j, i := range running {
			if statuses[j] == Continue {
				going = append(going, i)
			} else {
				results[i] = resultOf(searches[i], statuses[j])
			}
		}
		running = going
	}
	return results, nil
}
