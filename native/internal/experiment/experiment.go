// Package experiment runs a study as a long job: seeded, parallel, resumable and
// shardable, with its results in a folder that docs/experiments.md describes.
// The studies themselves are in selmstudy and decipherstudy, and draw with figure.
package experiment

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A Run is where and how an experiment is carried out. Only Seed bears on its results.
type Run struct {
	Dir  string
	Seed uint64
	// The trials are divided into Shards parts, and this run does part Shard,
	// counted from 1. With no Shards it does them all.
	Shard, Shards int

	// MayReplace is asked before a report, table or plot is written over a file
	// that differs from it, and refuses with an error.
	MayReplace func(path string) error
	// Notice is told what the user should know, a line at a time.
	Notice func(string)
	// Progress is called as a stage begins. What it returns is told the number of
	// trials done, and then -1 at the end.
	Progress func(stage string, trials int) func(done int)
}

// Random returns a generator that depends only on the seed and on what it is for.
func (r Run) Random(purpose string) *rand.ChaCha8 {
	return rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %s", r.Seed, purpose)))
}

// A Trial is the unit of work that is saved. Its key names it within the
// experiment, and its result depends on nothing but the settings and the key.
type Trial struct {
	Key string
	Do  func(ctx context.Context, worker int) (result any, err error)
}

// Pending returns the trials of this shard that have no result yet.
func (f *Folder) Pending(trials []Trial) (left []Trial) {
	for _, t := range trials {
		// Assigning them in rotation could give one shard all the slow variant's trials.
		if _, done := f.results[t.Key]; !done && (f.Shards == 0 || f.Random("shard "+t.Key).Uint64()%uint64(f.Shards) == uint64(f.Shard-1)) {
			left = append(left, t)
		}
	}
	return left
}

// RunTrials runs the pending trials, and saves each result as it comes.
func (f *Folder) RunTrials(ctx context.Context, stage string, workers int, trials []Trial) error {
	trials = f.Pending(trials)
	if len(trials) == 0 {
		return nil
	}
	report := f.Progress(stage, len(trials))
	defer report(-1)
	var next atomic.Int64
	var mu sync.Mutex
	done := 0
	group, ctx := errgroup.WithContext(ctx)
	for worker := range min(workers, len(trials)) {
		group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(trials)); i = next.Add(1) - 1 {
				result, err := trials[i].Do(ctx, worker)
				if err != nil {
					return err
				}
				mu.Lock()
				err = f.record(trials[i].Key, result)
				done++
				report(done)
				mu.Unlock()
				if err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// StopsAsShard reports whether this run is only a shard, and so writes no report.
// If so it tells the user what to do next.
func (f *Folder) StopsAsShard() bool {
	if f.Shards > 0 {
		f.Notice(fmt.Sprintf("shard %d/%d is done; when all are, run the command without --shard for the report", f.Shard, f.Shards))
	}
	return f.Shards > 0
}

// Collect returns the results of trials that are all done, in order.
func Collect[T any](f *Folder, trials []Trial) ([]T, error) {
	results := make([]T, len(trials))
	for i, t := range trials {
		if err := json.Unmarshal(f.results[t.Key], &results[i]); err != nil {
			return nil, fmt.Errorf("the saved result of %s: %w", t.Key, err)
		}
	}
	return results, nil
}
