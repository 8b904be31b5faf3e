package backend

// An Observation is one evaluation in the search for a task's θ. Its slices are
// valid only until the task's observer returns.
type Observation struct {
	// Step counts the optimiser's earlier steps, and Text is the index of the
	// task's text that was evaluated.
	Step, Text int
	Theta      []float32
	*Evaluation
	// Accepted is set if Theta is the search's result.
	Accepted bool
}

// start begins the search for t's θ, and has it report to t's observer.
func (t Task) start(optimiser Optimiser) Search {
	search := optimiser.Start(t)
	if t.Observer == nil {
		return search
	}
	return &observedSearch{Search: search, observer: t.Observer}
}

type observedSearch struct {
	Search
	observer func(Observation)
	// evaluated is a copy of θ, which Advance changes in place.
	evaluated []float32
}

func (s *observedSearch) Advance(e *Evaluation) Status {
	theta, text := s.Next()
	s.evaluated = append(s.evaluated[:0], theta...)
	step := s.Steps()
	status := s.Search.Advance(e)
	s.observer(Observation{Step: step, Text: text, Theta: s.evaluated, Evaluation: e, Accepted: status == Accept})
	return status
}
