package webgpu

import (
	"cmp"
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// quantisedParts are what a stepProgram needs to run backend.Quantised on a head.
type quantisedParts struct {
	// readResults has the searches, and each θ's packed levels. The launches from
	// updateEnd to packEnd pack them.
	readResults readback
	packEnd     int
}

// levelWords returns the words that a chunk's packed levels take.
func (s shape) levelWords() int { return ceilDiv(s.dim, 4*(8/int(s.quantised.Grid))) }

// recordQuantised records one step of the optimiser, and the reading of its results.
func (st *stepProgram) recordQuantised() {
	q, h, searches := st.quantised, st.head, st.reader.searches
	firstStep, latentLimit := q.Constants()
	topLevel := float32(int(1)<<q.Grid - 1)
	state, levels := st.alloc(st.chunks, st.dim, 2), st.alloc(st.chunks, st.levelWords())
	st.each("search_status", st.chunks, 1, params{st.n, q.Margin, q.MaxSteps}, whole(searches), whole(st.scores), whole(st.reader.targets))
	st.eachRow("quantised_update", h.Rank, st.chunks, h.Features, params{h.Features, st.dim, topLevel, q.Momentum, q.Rate, q.Floor, firstStep, latentLimit},
		whole(st.theta), whole(state).moving(2*state.size), whole(st.gradient), whole(searches))
	st.updateEnd = st.mark()
	st.each("pack_levels", st.levelWords(), st.chunks, params{st.dim, st.levelWords(), int(q.Grid), topLevel}, whole(levels), whole(st.theta))
	st.packEnd = st.mark()
	st.readResults, st.readEvaluations = st.readback(searches, levels), st.readback(st.scores, st.gradient, st.theta, searches)
}

// fitHeads runs the whole of the quantised optimiser on the device, for tasks with a frozen backbone.
func (b *Backend) fitHeads(ctx context.Context, tasks []backend.Task, q backend.Quantised) ([]backend.Result, error) {
	results := make([]backend.Result, len(tasks))
	unpack := levelUnpacker(q.Grid)
	describe := func(i int) shape {
		s := jobOf(tasks[i], 0, nil).shape()
		s.quantised = q
		return s
	}
	return results, b.inBatches(len(tasks), describe, func(s shape, indices []int) error {
		batch, jobs := pick(tasks, indices), make([]*job, len(indices))
		for i, t := range batch {
			jobs[i] = jobOf(t, 0, nil)
		}
		in := b.inputOf(s, jobs)
		var read [][]uint32
		if err := withProgram(b, s, func(st *stepProgram) (err error) {
			st.load(in)
			read, err = st.searchHeads(ctx, batch)
			return err
		}); err != nil {
			return err
		}
		searches, words := cast[search](read[0]), s.levelWords()
		kernel.AllThreads().For(len(batch), 2*s.dim, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				r := &results[indices[i]]
				if r.Steps = int(searches[i].steps); searches[i].is(backend.Accept) {
					r.Theta = unpack(cast[byte](read[1][i*words:][:words]))[:s.dim]
				}
			}
		})
		return nil
	})
}

// levelUnpacker returns a function that turns what pack_levels.wgsl wrote into coordinates.
func levelUnpacker(grid backend.Grid) func(packed []byte) []float32 {
	perByte := 8 / int(grid)
	var coordinates [256][8]float32 // of each byte
	for b := range coordinates {
		for i := range perByte {
			coordinates[b][i] = grid.Value(uint8(b >> (i * int(grid)) & (1<<grid - 1)))
		}
	}
	return func(packed []byte) []float32 {
		// A copy of fixed size is quickest, and the next overwrites what was too much.
		theta := make([]float32, len(packed)*perByte+8)
		for i, b := range packed {
			*(*[8]float32)(theta[i*perByte:]) = coordinates[b]
		}
		return theta
	}
}

// stepsPerRound is how many steps of the optimiser run before the host reads the
// statuses. A chunk usually takes 8 to 16, so few steps or round trips are wasted.
const stepsPerRound = 8

// searchHeads runs the loaded tasks' searches to their ends, and returns readResults.
func (st *stepProgram) searchHeads(ctx context.Context, tasks []backend.Task) (read [][]uint32, err error) {
	observed := slices.ContainsFunc(tasks, func(t backend.Task) bool { return t.Observer != nil })
	for from := 0; ; from = st.headStart {
		if observed {
			read, err = st.observedStep(tasks, from)
		} else {
			steps := slices.Repeat(st.launches[st.headStart:st.updateEnd], stepsPerRound)
			read, err = st.submit(slices.Concat(st.launches[from:st.headStart], steps, st.launches[st.updateEnd:st.packEnd]), st.readResults)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(cast[search](read[0]), func(s search) bool { return s.is(backend.Continue) }) {
			return read, nil
		}
	}
}

// observedStep runs one step from the given launch on, tells the tasks' observers of
// it, and returns readResults.
func (st *stepProgram) observedStep(tasks []backend.Task, from int) ([][]uint32, error) {
	before, err := st.submit(st.launches[from:st.evaluationEnd], st.readEvaluations)
	if err != nil {
		return nil, err
	}
	after, err := st.submit(st.launches[st.evaluationEnd:st.packEnd], st.readResults)
	if err != nil {
		return nil, err
	}
	for i, t := range tasks {
		if s := cast[search](before[3])[i]; t.Observer != nil && s.is(backend.Continue) {
			t.Observer(backend.Observation{
				Step: int(s.steps), Theta: cast[float32](before[2][i*st.dim:][:st.dim]), Evaluation: new(st.evaluationOf(before, i, t.Texts[0])),
				Accepted: cast[search](after[0])[i].is(backend.Accept),
			})
		}
	}
	return after, nil
}
