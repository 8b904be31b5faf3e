package construction

import (
	"context"
	"fmt"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
)

// FixedSize is the Encoder of the constructions whose θ has a size that depends
// only on the chunk's length. It cuts a message at fixed byte offsets, has the
// back end fit each chunk, and tries a chunk that fails again with the next seed.
type FixedSize struct {
	Layout    envelope.Params
	Optimiser backend.Optimiser
	// Attempts subspaces are tried for a chunk before the message is refused.
	Attempts int
	// EarliestStep is the first at which the optimiser can accept a θ that is not 0.
	EarliestStep int
	// Task returns the work for a chunk of n bytes that has these tokens. It and Pack
	// are called concurrently.
	Task func(seed subspace.Seed, tokens []int32, n int) backend.Task
	// Check, if set, refuses tokens that no θ could make the model recite.
	Check func(tokens []int32) error
	// Pack returns θ as it is stored.
	Pack func(theta []float32) []byte
}

// FixedSizeGroupsAtOnce is Construction.GroupsAtOnce for the users of FixedSize.
func FixedSizeGroupsAtOnce(p envelope.Params, b backend.Backend) int {
	const mostCoordinates = 1 << 24 // 64 MiB of float32
	chunks := min(b.Batch(p.Tune == envelope.TuneAll), mostCoordinates/p.Dim(p.ChunkBytes))
	return max(chunks/p.GroupChunks, 1)
}

// Params implements Encoder.
func (e FixedSize) Params() envelope.Params { return e.Layout }

// LeastSteps implements Encoder.
func (e FixedSize) LeastSteps() int { return e.EarliestStep }

// Memorise implements Encoder.
func (e FixedSize) Memorise(ctx context.Context, job Job, groups [][]byte) ([][]envelope.Record, error) {
	var chunks [][]byte
	for _, group := range groups {
		chunks = slices.AppendSeq(chunks, slices.Chunk(group, e.Layout.ChunkBytes))
	}
	for i := 0; i < len(chunks) && e.Check != nil; i++ {
		if err := e.Check(job.Backend.Model().Tokenizer.Encode(chunks[i])); err != nil {
			return nil, err
		}
	}
	records, err := e.fit(ctx, job, chunks)
	if err != nil {
		return nil, err
	}
	grouped := make([][]envelope.Record, len(groups))
	copy(grouped, slices.Collect(slices.Chunk(records, e.Layout.GroupChunks)))
	return grouped, nil
}

// task returns the work for the job's i-th chunk, and the number of its tokens.
func (e FixedSize) task(job Job, i int, attempt uint8, chunk []byte) (backend.Task, int) {
	number, tokens := job.FirstChunk+int64(i), job.Backend.Model().Tokenizer.Encode(chunk)
	t := e.Task(job.Seed(uint64(number), attempt), tokens, len(chunk))
	t.ID, t.Offset = i, job.Offset+int64(i*e.Layout.ChunkBytes)
	if job.Trace != nil {
		t.Observer = func(o backend.Observation) { job.Trace(number, int(attempt), &t, o) }
	}
	return t, len(tokens)
}

func (e FixedSize) fit(ctx context.Context, job Job, chunks [][]byte) ([]envelope.Record, error) {
	records, tokens, queue := make([]envelope.Record, len(chunks)), make([]int, len(chunks)), make([]int, len(chunks))
	for i := range queue {
		queue[i] = i
	}
	fullBatch := job.Backend.Batch(e.Layout.Tune == envelope.TuneAll)
	for batch := fullBatch; len(queue) > 0; {
		tasks := make([]backend.Task, min(batch, len(queue)))
		eachChunk(len(tasks), func(j int) {
			i := queue[j]
			tasks[j], tokens[i] = e.task(job, i, records[i].Attempt, chunks[i])
		})
		results, err := job.Backend.Fit(ctx, tasks, e.Optimiser)
		if err != nil {
			return nil, err
		}
		eachChunk(len(results), func(j int) {
			if i, theta := tasks[j].ID, results[j].Theta; theta != nil {
				records[i].Length, records[i].Theta = len(chunks[i]), e.Pack(theta)
			}
		})

		var failed []int
		var work Work
		for j, r := range results {
			i := tasks[j].ID
			work.Steps += int64(r.Steps)
			if r.Theta != nil {
				work.Chunks++
				work.Bytes += int64(len(chunks[i]))
				work.Tokens += int64(tokens[i])
				continue
			}
			work.Retries++
			records[i].Attempt++
			if int(records[i].Attempt) == e.Attempts {
				job.Report(work)
				return nil, fmt.Errorf("%w: the %d bytes at offset %d were not memorised in %d dimensions (attempt %d of %[5]d ended at step %d)",
					ErrNoFit, len(chunks[i]), tasks[j].Offset, tasks[j].Space.Dim, e.Attempts, r.Steps)
			}
			failed = append(failed, i)
		}
		// Retries go first, and in smaller batches while all fail, so that a
		// hopeless message is refused after the work of a few chunks.
		batch = fullBatch
		if len(failed) == len(tasks) {
			batch = max(len(tasks)/4, 1)
		}
		queue = append(failed, queue[len(tasks):]...)
		job.Report(work)
	}
	return records, nil
}
