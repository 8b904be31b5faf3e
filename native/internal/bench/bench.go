// Package bench times training steps, decoding and the cipher on a back end.
package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
)

// A Result is the median time of one job.
type Result struct {
	Name    string  `json:"name"`
	About   string  `json:"about"`
	Seconds float64 `json:"seconds"`
	Tokens  int     `json:"tokens"`
	// Bytes is the message's length, or 0 for a job that has none.
	Bytes int `json:"bytes,omitempty"`
}

func (r Result) String() string {
	s := fmt.Sprintf("%-52s %8.3f s %10.1f tokens/s", r.About, r.Seconds, float64(r.Tokens)/r.Seconds)
	if r.Bytes > 0 {
		s += fmt.Sprintf(" %8.1f KB/s", float64(r.Bytes)/1000/r.Seconds)
	}
	return s
}

// A Bench is what to time.
type Bench struct {
	// Open makes the back end. OnCPU adds a forward and backward pass of package gpt alone.
	Open  func(*gpt.Model) (backend.Backend, error)
	OnCPU bool
	// Config sizes the model on which training steps and decoding are timed. One of
	// GPT-2's architecture gets seeded weights; any other must be that of Model.
	Config gpt.Config
	// Model encrypts and decrypts Message, or if that is nil one of a size that suits it.
	Model   *gpt.Model
	Message []byte
	// Report is given each result as it is measured.
	Report func(Result)
}

// Run times every job.
func (b Bench) Run(ctx context.Context) error {
	if err := b.steps(ctx); err != nil {
		return err
	}
	return b.cipher(ctx)
}

// time reports the median of five runs, or of fewer if they are slow. A first
// run that compiles kernels and fills caches is not counted, unless it is the only one.
func (b Bench) time(r Result, run func() error) error {
	var times []float64
	for start := time.Now(); len(times) < 6 && time.Since(start) < 20*time.Second; {
		lap := time.Now()
		if err := run(); err != nil {
			return err
		}
		times = append(times, time.Since(lap).Seconds())
	}
	times = times[min(1, len(times)-1):]
	slices.Sort(times)
	r.Seconds = times[len(times)/2]
	b.Report(r)
	return nil
}
