package compact

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/selm/internal/construction"
)

// An effort says how hard the encoder tries for a small θ.
type effort struct {
	// ratio is θ's first size over the estimate of the chunk's cross-entropy, and
	// growth the share by which it is enlarged after the first failure.
	ratio, growth float64
	maxSteps      int
}

type encoder struct {
	params envelope.Params
	effort
	// gain is 0 if each chunk is to have its own.
	gain float64

	codes    subspace.Codes
	searches sync.Pool
}

func (e *encoder) Params() envelope.Params { return e.params }
func (e *encoder) LeastSteps() int         { return 1 }

// tasksOf cuts a group of a message, which starts at offset, into chunks of tokens.
func tasksOf(model *gpt.Model, group []byte, offset int64, chunkTokens int) (tasks []backend.Task) {
	for tokens := range slices.Chunk(model.Tokenizer.Encode(group), chunkTokens) {
		tasks = append(tasks, backend.Task{Offset: offset, Texts: []backend.Text{{Prompt: []int32{model.Start}, Tokens: tokens}}})
		offset += int64(len(model.Tokenizer.Decode(tokens)))
	}
	return tasks
}

func (e *encoder) Memorise(ctx context.Context, job construction.Job, groups [][]byte) ([][]envelope.Record, error) {
	model := job.Backend.Model()
	if e.codes.Rows == 0 {
		e.codes = subspace.NewCodes(model.Vocab)
	}
	var tasks []backend.Task
	counts, offset := make([]int, len(groups)), job.Offset
	for i, group := range groups {
		some := tasksOf(model, group, offset, e.params.ChunkTokens)
		tasks, counts[i], offset = append(tasks, some...), len(some), offset+int64(len(group))
	}
	// A back end counts its batch in chunks of 64 tokens.
	var records []envelope.Record
	for batch := range slices.Chunk(tasks, max(job.Backend.Batch(false)*64/e.params.ChunkTokens, 1)) {
		some, err := e.fitBatch(ctx, job, job.FirstChunk+int64(len(records)), batch)
		if err != nil {
			return nil, err
		}
		records = append(records, some...)
	}
	grouped := make([][]envelope.Record, len(groups))
	for i, n := range counts {
		grouped[i], records = records[:n], records[n:]
	}
	return grouped, nil
}

// fitBatch returns the records of tasks, which are the message's chunks from number first on.
func (e *encoder) fitBatch(ctx context.Context, job construction.Job, first int64, tasks []backend.Task) ([]envelope.Record, error) {
	records, retries := make([]envelope.Record, len(tasks)), make([]int, len(tasks))
	results, err := job.Backend.FitBias(ctx, tasks, func(i int, logits kernel.Mat, threads kernel.Threads) (result backend.Result) {
		s, _ := e.searches.Get().(*search)
		if s == nil {
			s = new(search)
		}
		defer e.searches.Put(s)
		number := first + int64(i)
		s.start(e.effort, e.codes, job.Seed(uint64(number), 0), tasks[i].Texts[0].Tokens, logits, threads)
		if job.Trace != nil {
			s.observer = func(o backend.Observation) { job.Trace(number, s.failures, &tasks[i], o) }
		}
		records[i], result.Theta = e.fit(ctx, s)
		result.Steps, retries[i] = s.steps, s.failures
		return result
	})
	if err != nil {
		return nil, err
	}
	var work construction.Work
	defer func() { job.Report(work) }()
	for i, r := range results {
		tokens := tasks[i].Texts[0].Tokens
		length := len(job.Backend.Model().Tokenizer.Decode(tokens))
		work.Steps += int64(r.Steps)
		work.Retries += int64(retries[i])
		if r.Theta == nil {
			return nil, fmt.Errorf("%w: the %d bytes at offset %d were not memorised by the largest θ that the format allows", construction.ErrNoFit, length, tasks[i].Offset)
		}
		work.Chunks++
		work.Tokens += int64(len(tokens))
		work.Bytes += int64(length)
	}
	return records, nil
}

// fit tries ever larger θ until one recites the chunk. It returns that θ's
// record and bias, or a nil bias if none does.
func (e *encoder) fit(ctx context.Context, s *search) (envelope.Record, []float32) {
	r := envelope.Record{Length: len(s.tokens)}
	estimate := newEstimator(s.threads, s.logits, s.tokens)
	gain, bits := e.gain, 0.0
	if gain == 0 {
		gain, bits = estimate.bestGain()
	} else {
		bits = estimate.cost(gain)
	}
	if math.IsNaN(bits) {
		return r, nil
	}
	s.suit(bits)
	if bias := biasOf(s.seed, r); s.refresh(bias, marginFor(0)) {
		return r, bias // the model needs no help
	}
	largest := e.params.MaxThetaSize(r.Length)
	size := int(min(max(math.Ceil(s.ratio*bits/8), 1), float64(largest)))
	for growth := e.growth; ctx.Err() == nil; growth = min(1.5*growth, maxGrowth) {
		r.Gain = levelOf(gain)
		if bias := s.attempt(ctx, &r, size); bias != nil {
			return r, bias
		}
		if s.failures++; size == largest && (e.gain != 0 || r.Gain == math.MaxUint8) {
			break
		}
		size = min(int(math.Ceil(float64(size)*(1+growth))), largest)
		// Some token may be beyond the bias's reach. But a greater gain also drowns what
		// the model knows, so it is taken only if it costs no more, or θ has room to spare.
		if next := gain * (1 + growth); e.gain == 0 {
			if nextBits := estimate.cost(next); nextBits <= bits*(1+leastSaving) || spareRatio*nextBits <= 8*float64(size) || size == largest {
				gain, bits = next, nextBits
			}
		}
	}
	return r, nil
}

const (
	// maxGrowth is the greatest share by which θ is enlarged at once, and so the most by which it can overshoot.
	maxGrowth = 0.12
	// A θ has room to spare if it has this many times the bits that a chunk costs.
	spareRatio = 2.5
)
