package backend

import "lmcipher/shared/kernel"

// FitOnHost is Fit for a back end that evaluates on a device and leaves the
// optimiser to the host. Each round it gives evaluate the tasks that are still
// running, by their indices, with the θ and the text that each wants.
func FitOnHost(tasks []Task, optimiser Optimiser, evaluate func(running []int, thetas [][]float32, texts []int) ([]Evaluation, error)) ([]Result, error) {
	results, searches, running := make([]Result, len(tasks)), make([]Search, len(tasks)), make([]int, len(tasks))
	for i, task := range tasks {
		searches[i], running[i] = task.Start(optimiser), i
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
				results[i] = End(searches[i], statuses[j])
			}
		}
		running = going
	}
	return results, nil
}
