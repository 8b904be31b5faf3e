package selmcmd

import (
	"bufio"
	"encoding/json"
	"math"
	"sync"
	"time"

	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/shared/selm"
)

// A trace writes each step as a line of JSON.
type trace struct {
	mu     sync.Mutex
	out    fileio.Output
	buffer *bufio.Writer
	start  time.Time
}

func newTrace(out fileio.Output) *trace {
	return &trace{out: out, buffer: bufio.NewWriter(out), start: time.Now()}
}

func (t *trace) step(s selm.Step) {
	// JSON has no NaN or infinity, which a run that diverges gives.
	finite := func(x float64) any {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil
		}
		return x
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = json.NewEncoder(t.buffer).Encode(map[string]any{ // the buffer keeps an error for close
		"chunk": s.Chunk, "attempt": s.Attempt, "step": s.Step, "window": s.Window, "wrong": s.Wrong,
		"loss": finite(s.Loss), "penalty": finite(s.Penalty), "margin": finite(s.Margin),
		"norm": finite(s.Norm), "gradientNorm": finite(s.GradientNorm), "seconds": time.Since(t.start).Seconds(),
	})
}

func (t *trace) close() error {
	if err := t.buffer.Flush(); err != nil {
		return err
	}
	return t.out.Commit()
}
