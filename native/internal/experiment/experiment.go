// Package experiment runs the studies of the SELM paper, and of Ravi and Knight's
// on decipherment, as long jobs: seeded, parallel, resumable and shardable. Each
// writes its tables and plots to a results folder,
// which docs/experiments.md describes.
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
	// The trials are dealt into Shards hands, and this run plays hand Shard,
	// counted from 1. With no Shards it plays them all.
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

// random returns a generator that depends only on the seed and on what it is for.
func (r Run) random(purpose string) *rand.ChaCha8 {
	return rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %s", r.Seed, purpose)))
}

// A trial is the unit of work that is saved. Its key names it within the
// experiment, and its result depends on nothing but the settings and the key.
type trial struct {
	key string
	do  func(ctx context.Context, worker int) (result any, err error)
}

// pending returns the trials of this shard that have no result yet.
func (f *folder) pending(trials []trial) (left []trial) {
	for _, t := range trials {
		// Dealing in turn could give one shard all the slow variant's trials.
		if _, done := f.results[t.key]; !done && (f.Shards == 0 || f.random("shard "+t.key).Uint64()%uint64(f.Shards) == uint64(f.Shard-1)) {
			left = append(left, t)
		}
	}
	return left
}

// play runs the pending trials, and saves each result as it comes.
func (f *folder) play(ctx context.Context, stage string, workers int, trials []trial) error {
	trials = f.pending(trials)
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
				result, err := trials[i].do(ctx, worker)
				if err != nil {
					return err
				}
				mu.Lock()
				err = f.record(trials[i].key, result)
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

// shardEnds says what to do next, if this run was only a shard.
func (f *folder) shardEnds() bool {
	if f.Shards > 0 {
		f.Notice(fmt.Sprintf("shard %d/%d is done; when all are, run the command without --shard for the report", f.Shard, f.Shards))
	}
	return f.Shards > 0
}

// collect returns the results of trials that are all done, in order.
func collect[T any](f *folder, trials []trial) ([]T, error) {
	results := make([]T, len(trials))
	for i, t := range trials {
		if err := json.Unmarshal(f.results[t.key], &results[i]); err != nil {
			return nil, fmt.Errorf("the saved result of %s: %w", t.key, err)
		}
	}
	return results, nil
}
