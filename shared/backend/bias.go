package backend

import "lmcipher/shared/kernel"

// A BiasSearch is given the untuned model's logits for the task with this index,
// a row for each token of its text, and the threads that it may use. It may
// overwrite the logits, but not keep them. It returns a Result whose Theta is a
// Recital's Bias under which the model recites the text, or else nil.
//
// It is called concurrently for different tasks, and again for a task if a
// failed device's work is done anew.
type BiasSearch func(task int, logits kernel.Mat, threads kernel.Threads) Result

// Run is for a back end that has the logits of tasks first, first+1, … at once.
// It shares the threads out among their searches.
func (search BiasSearch) Run(first int, logits []kernel.Mat, threads kernel.Threads) []Result {
	results := make([]Result, len(logits))
	threads.Each(len(logits), func(_, i int) {
		results[i] = search(first+i, logits[i], max(threads/kernel.Threads(len(logits)), 1))
	})
	return results
}

// Predictions returns the rows of logits, one for each of t.Inputs, that predict t.Tokens.
func (t Text) Predictions(logits kernel.Mat) kernel.Mat {
	return logits.SliceRows(len(t.Prompt)-1, len(t.Tokens))
}
