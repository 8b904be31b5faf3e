package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"lmcipher/shared/decipher"
	"lmcipher/shared/ngram"
)

// A timeLimit is a context whose start can be moved, so that downloads do not count against it.
// The solver polls its Deadline. Done never closes, since no timer fires while wasm is busy.
type timeLimit struct {
	context.Context
	start time.Time
	limit time.Duration
}

func (s *timeLimit) Deadline() (time.Time, bool) { return s.start.Add(s.limit), s.limit > 0 }

// searched is the outcome of a search.
type searched struct {
	result  *decipher.Result
	seconds float64
	// models are those that were used, by their names.
	models map[string]*ngram.Model
	// untried lists the languages whose models could not be fetched, and loadErr is the first such failure.
	untried []string
	loadErr error
}

const (
	// Each helper holds its own copy of the text and of a model. A text of more than
	// longestShared bytes takes longer to read and lay out than to search.
	mostSearchHelpers = 8
	longestShared     = 64 << 10
)

// search is decipher.Solve with the worker's models, and with helpers if it is long. timeout is in seconds, and zero is none.
func (c *call) search(text []byte, o decipher.Options, timeout float64) (s searched, err error) {
	clock := &timeLimit{context.Background(), time.Now(), time.Duration(timeout * float64(time.Second))}
	s.models = map[string]*ngram.Model{}
	library := func(_ context.Context, language string) (*ngram.Model, error) {
		// A helper runs ahead of the leader, and would fetch languages that turn out not to be needed.
		if c.team.role == helper && language != cmp.Or(o.Language, "en") {
			return nil, errors.New("other languages are left to the leader")
		}
		asked := time.Now()
		model, err := c.model(language)
		if clock.start = clock.start.Add(time.Since(asked)); err != nil {
			if s.loadErr = cmp.Or(s.loadErr, err); !slices.Contains(s.untried, language) {
				s.untried = append(s.untried, language)
			}
			return nil, err
		}
		if s.models[model.Name] == nil {
			s.models[model.Name] = model
		}
		return model, nil
	}
	// The exact search is one long step, which helpers could only repeat.
	if c.team.role != alone && !o.Exact && len(text) <= longestShared {
		o.Share = func(step string, do func() any) []byte { return c.share(clock, step, do) }
		if c.team.role == leader {
			c.team.offer = &offer{c.request, mostSearchHelpers}
		} else {
			clock.limit = 0 // a step that was cut short must not reach the leader
		}
	}
	s.result, err = decipher.Solve(clock, text, library, o)
	s.seconds = time.Since(clock.start).Seconds()
	return s, err
}
