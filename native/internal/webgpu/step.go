//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"cmp"
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
)

// A job is one text to evaluate at one θ.
type job struct {
	space subspace.Space
	text  backend.Text
	hinge float32
	theta []float32
	// observer is the task's, and may be nil.
	observer func(backend.Observation)
}

// A stepProgram is the program that evaluates jobs of one shape.
type stepProgram struct {
	*network
	space *projection

	targets, lossWeights buffer // S×T: the right next token or -1, and its weight in the mean loss
	scores               buffer // S×T×4: loss, margin, rival
	gradient             buffer // S×dim
	// These are indices of launches. Those before evaluationEnd evaluate θ, and those from
	// there to updateEnd are the optimiser's step. With a frozen backbone, those before
	// headStart do not depend on θ.
	headStart, evaluationEnd, updateEnd int

	readEvaluations, readSearches, readThetas, readObservations readback

	searches buffer // S×3: a Search of shaders/include/search.wgsl
	state    buffer // S×dim×2, for the optimiser on the device
}

func (b *Backend) newStepProgram(s shape) *stepProgram {
	m, space := b.newNetwork(s, s.capacity, s.kind != frozen)
	st := &stepProgram{network: m, space: space}
	rows := m.rows()
	st.targets, st.lossWeights, st.scores = m.alloc(rows), m.alloc(rows), m.alloc(rows, 4)
	st.gradient, st.searches = m.alloc(s.chunks, s.dim), m.alloc(s.chunks, 3)

	m.zero(st.gradient)
	m.zero(st.searches)
	space.project()
	m.forward(0)
	var t *trainer
	if s.kind != frozen {
		t = newTrainer(m)
	}
	if s.head.Dim() > 0 {
		st.hinge(t)
	} else {
		m.eachRow("cross_entropy", rows, 1, m.Vocab, params{m.Vocab, pitch(m.Config)},
			byItem(m.logits, pitch(m.Config), 0), whole(st.scores), whole(st.targets), whole(st.lossWeights))
		t.logitsBackward()
	}
	if t != nil {
		t.backward()
		space.transpose(st.gradient, t.grads)
	}
	st.evaluationEnd = m.mark()
	if s.optimiser.Grid > 0 {
		st.update()
	}
	st.updateEnd = m.mark()
	st.readEvaluations, st.readSearches, st.readThetas = m.readback(st.scores, st.gradient), m.readback(st.searches), m.readback(space.theta)
	st.readObservations = m.readback(st.scores, st.gradient, space.theta, st.searches)
	m.bind()
	return st
}

// hinge records the head's loss and gradient, and for a trainer the gradient of the backbone's output.
func (st *stepProgram) hinge(t *trainer) {
	h, v := st.space.head, newHeadPass(st.network, st.space)
	violators, dBitLogits := st.alloc(st.rows()), st.alloc(st.rows(), h.Rank)
	v.generate()
	v.addHiddenStates()
	st.headStart = st.mark()
	v.computeBitLogits()
	st.eachRow("hinge", st.rows(), 1, st.Vocab, params{st.Vocab, pitch(st.Config), h.Rank, st.n, st.space.hinge},
		whole(st.scores), whole(violators), whole(dBitLogits), byItem(st.logits, pitch(st.Config), 0), whole(v.bitLogits), whole(st.targets), whole(st.searches))
	st.matmul(product{c: v.matrix(st.gradient), a: v.byRank(dBitLogits).t(), b: v.featuresView(), m: h.Rank, n: h.Features, k: st.n, outers: st.chunks})
	if t == nil {
		return
	}
	t.zero(t.dHidden)
	t.embed(t.dHidden, t.head, t.Vocab, false, violators, 1, true)
	t.embed(t.dHidden, t.head, t.Vocab, false, st.targets, -1, true)
	t.dNormalised = t.alloc(t.rows(), t.Width)
	t.matmul(product{c: t.view(t.dNormalised, t.Width), a: v.byRank(dBitLogits), b: v.adapter(), m: t.n, n: t.Width, k: h.Rank, outers: t.chunks})
}

// update records one step of the quantised optimiser.
func (st *stepProgram) update() {
	q, h := st.space.optimiser, st.space.head
	firstStep, latentLimit := q.Constants()
	st.state = st.alloc(st.chunks, st.space.dim, 2)
	st.each("search_status", st.chunks, 1, params{st.n, q.Margin, float32(q.MaxSteps)}, whole(st.searches), whole(st.scores), whole(st.targets))
	st.eachRow("quantised_update", h.Rank, st.chunks, h.Features, params{
		h.Features, st.space.dim, float32(int(1)<<q.Grid - 1), q.Momentum, q.Rate, q.Floor, firstStep, latentLimit,
	}, whole(st.space.theta), whole(st.state), whole(st.gradient), whole(st.searches))
}

// load uploads a job to each of the first chunks. Rows and chunks that are not in
// use read token 0 and have no target.
func (st *stepProgram) load(jobs []job) {
	rows := st.rows()
	tokens, positions, targets, lossWeights := make([]int32, rows), make([]int32, rows), slices.Repeat([]int32{-1}, rows), make([]float32, rows)
	for i, j := range jobs {
		at, inputs := i*st.n, j.text.Inputs()
		copy(tokens[at:], inputs)
		copy(targets[at+len(j.text.Prompt)-1:], j.text.Tokens)
		if st.space.head.Dim() == 0 {
			copy(targets[at:], j.text.Prompt[1:])
		}
		for t := range inputs {
			positions[at+t], lossWeights[at+t] = int32(t), 1/float32(len(inputs))
		}
	}
	write(&st.arena, st.tokens, tokens)
	write(&st.arena, st.positions, positions)
	write(&st.arena, st.targets, targets)
	write(&st.arena, st.lossWeights, lossWeights)
	st.space.load(len(jobs), func(i int) (subspace.Space, []float32) { return jobs[i].space, jobs[i].theta })
}

func (st *stepProgram) evaluate(jobs []job) ([]backend.Evaluation, error) {
	st.load(jobs)
	read, err := st.submit(st.launches[:st.evaluationEnd], st.readEvaluations)
	if err != nil {
		return nil, err
	}
	return st.evaluations(jobs, read[0], read[1]), nil
}

// evaluations unpacks the scores and gradients that were read from the device.
func (st *stepProgram) evaluations(jobs []job, allScores, gradients []float32) []backend.Evaluation {
	out := make([]backend.Evaluation, len(jobs))
	for i, j := range jobs {
		e, scores := &out[i], allScores[4*i*st.n:][:4*st.n]
		e.Gradient = gradients[i*st.space.dim:][:st.space.dim]
		for t := range st.n {
			e.Loss += scores[4*t]
		}
		for t := range len(j.text.Tokens) - j.text.Padding {
			score := scores[4*(len(j.text.Prompt)-1+t):]
			e.Margins, e.Rivals = append(e.Margins, score[1]), append(e.Rivals, int32(score[2]))
		}
	}
	return out
}

// stepsPerSubmission is how many steps of the optimiser run before the host reads the
// statuses. A chunk usually takes 8 to 16, so few steps or round trips are wasted.
const stepsPerSubmission = 8

// fit runs the whole optimisation of a head on the device.
func (st *stepProgram) fit(ctx context.Context, jobs []job) ([]backend.Result, error) {
	st.load(jobs)
	out := make([]backend.Result, len(jobs))
	observed := slices.ContainsFunc(jobs, func(j job) bool { return j.observer != nil })
	var searches []float32
	for from, running := 0, true; running; from = st.headStart {
		var read [][]float32
		var err error
		if observed {
			read, err = st.observedStep(jobs, from)
		} else {
			read, err = st.submit(slices.Concat(st.launches[from:st.headStart], slices.Repeat(st.launches[st.headStart:st.updateEnd], stepsPerSubmission)), st.readSearches)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		searches, running = read[0], false
		for i := range jobs {
			running = running || backend.Status(searches[3*i]) == backend.Continue
		}
	}
	read, err := st.submit(nil, st.readThetas)
	if err != nil {
		return nil, err
	}
	grid := st.space.optimiser.Grid
	for i := range out {
		if out[i].Steps = int(searches[3*i+1]); backend.Status(searches[3*i]) == backend.Accept {
			out[i].Theta = read[0][i*st.space.dim:][:st.space.dim]
			// The device may round its division differently, and leaves unused coordinates at 0, off the grid.
			for j, x := range out[i].Theta {
				out[i].Theta[j] = grid.Value(grid.Level(x))
			}
		}
	}
	return out, nil
}

// observedStep runs one step of the optimiser on the device, from the given
// launch on, and tells the jobs' observers of it. It reads back st.searches.
func (st *stepProgram) observedStep(jobs []job, from int) ([][]float32, error) {
	before, err := st.submit(st.launches[from:st.evaluationEnd], st.readObservations)
	if err != nil {
		return nil, err
	}
	after, err := st.submit(st.launches[st.evaluationEnd:st.updateEnd], st.readSearches)
	if err != nil {
		return nil, err
	}
	for i, e := range st.evaluations(jobs, before[0], before[1]) {
		if search := before[3][3*i:]; jobs[i].observer != nil && backend.Status(search[0]) == backend.Continue {
			jobs[i].observer(backend.Observation{
				Step: int(search[1]), Theta: before[2][i*st.space.dim:][:st.space.dim], Evaluation: &e,
				Accepted: backend.Status(after[0][3*i]) == backend.Accept,
			})
		}
	}
	return after, nil
}
