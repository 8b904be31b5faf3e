package selmstudy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
)

// stepTime times a step of the paper's method on text.
func stepTime(ctx context.Context, b backend.Backend, dim int, text []byte) (time.Duration, error) {
	var started [3]time.Time
	o := selm.Options{
		Variant: envelope.Original, Dim: dim, Set: map[string]float64{"max-steps": 2},
		Trace: func(s selm.Step) {
			if started[s.Step].IsZero() {
				started[s.Step] = time.Now()
			}
		},
	}
	if _, err := selm.Encrypt(ctx, io.Discard, bytes.NewReader(text), envelope.NewKey(), b, o); err != nil && !errors.Is(err, selm.ErrNoFit) {
		return 0, err
	}
	return max(started[2].Sub(started[1]), 0), nil // the first step also builds the projection
}

// roughDuration puts d seconds in the largest unit of which it has two or more.
func roughDuration(d float64) string {
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"months", 30 * 86400}, {"days", 86400}, {"hours", 3600}, {"minutes", 60}} {
		if d >= 2*unit.seconds {
			return fmt.Sprintf("%.0f %s", d/unit.seconds, unit.name)
		}
	}
	return fmt.Sprintf("%.0f seconds", max(d, 2))
}
