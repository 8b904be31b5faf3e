package webgpu

import (
	"context"
	"math"
	"slices"

	"lmcipher/shared/backend"
)

// Adam runs on the device in rounds, each up to the next check of the margins. Between
// rounds its state is on the host, so that a batch can drop the searches that have ended
// and take in those of other calls.

// maxEvaluationsPerRound bounds a round, and so the epochs that it can begin.
const maxEvaluationsPerRound, knownEpochs = 32, maxEvaluationsPerRound + 1

// These are the values of p.regulariser in shaders/adam_update.wgsl.
const noRegulariser, normTarget, normalShape = 0, 1, 2

// adamSettings are those of an Adam whose regulariser, if it has one, has a kernel.
type adamSettings struct {
	backend.Adam // with no Regulariser
	regulariser  int
	// target is the regulariser's α or σ.
	target float32
}

// A builtInRegulariser is that of one of the paper's variants.
type builtInRegulariser interface {
	DeviceKernel() (variant string, target float64)
}

// settingsOf reports whether a can run on the device.
func settingsOf(a backend.Adam) (s adamSettings, ok bool) {
	if r, ok := a.Regulariser.(builtInRegulariser); ok {
		variant, target := r.DeviceKernel()
		s.regulariser, s.target = map[string]int{"l2": normTarget, "dist": normalShape}[variant], float32(target)
	}
	ok = a.Regulariser == nil || s.regulariser != noRegulariser
	s.Adam, s.Regulariser = a, nil
	return s, ok
}

// An adamRun is Adam's state for one job, but for θ.
type adamRun struct {
	settings adamSettings
	search   search
	moments  []float32 // dim×3, as in shaders/adam_update.wgsl
	// orders has the order of the texts in each of the epochs from firstEpoch on.
	orders     [][]int
	firstEpoch int
	nextOrder  func() []int
	// If observed is set, a round is one evaluation, which is left in observation.
	observed    bool
	observation backend.Observation
}

func newAdamJob(t backend.Task, settings adamSettings) *job {
	run := &adamRun{settings: settings, moments: make([]float32, 3*t.Space.Dim), nextOrder: settings.Orders(len(t.Texts)), observed: t.Observer != nil}
	run.search = search{texts: uint32(len(t.Texts)), text: uint32(run.order(0)[0])}
	if settings.Warmup == 0 {
		run.search.checking = 1
	}
	return &job{space: t.Space, texts: t.Texts, theta: make([]float32, t.Space.Dim), adam: run}
}

// order returns the order of the texts in the current epoch or a later one.
func (r *adamRun) order(epoch int) []int {
	r.orders, r.firstEpoch = r.orders[int(r.search.steps)-r.firstEpoch:], int(r.search.steps)
	for epoch >= r.firstEpoch+len(r.orders) {
		r.orders = append(r.orders, r.nextOrder())
	}
	return r.orders[epoch-r.firstEpoch]
}

// untilChecked returns the evaluations up to the end of the first check that follows an update.
func (r *adamRun) untilChecked() int {
	a, s := r.settings, r.search
	checkedEpoch := min(roundUp(max(int(s.steps)+1, a.Warmup), a.CheckEvery), a.MaxEpochs)
	return max((checkedEpoch-int(s.steps)+1)*int(s.texts)-int(s.at), 1)
}

// fitWithAdam runs Adam on the device, for tasks with a tuned backbone and no head.
func (b *Backend) fitWithAdam(ctx context.Context, tasks []backend.Task, settings adamSettings) ([]backend.Result, error) {
	results, jobs, running := make([]backend.Result, len(tasks)), make([]*job, len(tasks)), make([]int, len(tasks))
	for i, t := range tasks {
		jobs[i], running[i] = newAdamJob(t, settings), i
	}
	for len(running) > 0 {
		if err := b.runJobs(ctx, pick(jobs, running)); err != nil {
			return nil, err
		}
		running = slices.DeleteFunc(running, func(i int) (ended bool) {
			run := jobs[i].adam
			if run.observed {
				tasks[i].Observer(run.observation)
			}
			if results[i].Steps = int(run.search.steps); run.search.is(backend.Accept) {
				results[i].Theta = slices.Clone(jobs[i].theta)
			}
			return !run.search.is(backend.Continue)
		})
	}
	return results, nil
}

// adamParts are what a stepProgram needs to run Adam.
type adamParts struct {
	moments buffer // S×dim×3
	orders  buffer // S×knownEpochs×texts
}

// recordAdam records what Adam does with an evaluation, and the reading of its state.
func (st *stepProgram) recordAdam() {
	a, searches := st.adam, st.reader.searches
	st.moments, st.orders = st.alloc(st.chunks, st.dim, 3), st.alloc(st.chunks, knownEpochs, st.texts)
	st.each("adam_status", st.chunks, 1, params{st.n, st.texts, knownEpochs, a.Margin, a.Batch, a.Warmup, a.CheckEvery, a.MaxEpochs},
		whole(searches), whole(st.scores), whole(st.reader.texts), whole(st.orders))
	shapeTerms := st.unread
	if a.regulariser == normalShape {
		shapeTerms = st.alloc(st.chunks, st.dim, 2)
		st.each("normal_shape", st.dim, st.chunks, params{st.dim, a.target}, whole(shapeTerms), whole(st.sortTheta()), whole(st.theta))
	}
	beta1, beta2, epsilon := a.Constants()
	st.eachRow("adam_update", st.chunks, 1, st.dim, params{
		st.dim, float32(a.Rate), float32(a.DecayEpochs), float32(a.Clip), a.Batch, a.regulariser, a.target, float32(a.Lambda), a.Warmup,
		float32(1 - beta1), float32(math.Log(beta1)), float32(1 - beta2), float32(math.Log(beta2)), float32(epsilon),
	}, whole(st.theta).moving(2*st.theta.size), whole(st.moments).moving(2*st.moments.size), whole(searches), whole(st.gradient), whole(shapeTerms))
	st.updateEnd = st.mark()
	st.readEvaluations = st.readback(st.scores, st.gradient, st.theta, searches, st.moments)
}

// sortTheta records sorting each chunk's coordinates, and returns their indices in that order.
func (st *stepProgram) sortTheta() buffer {
	sorted, spare := st.alloc(st.chunks, st.dim), st.alloc(st.chunks, st.dim)
	for run := 1; run < max(st.dim, 2); run *= 2 {
		st.each("merge", st.dim, st.chunks, params{st.dim, run}, whole(spare), whole(sorted), whole(st.theta))
		sorted, spare = spare, sorted
	}
	return sorted
}

// adamRound takes jobs of one shape through a round.
func (b *Backend) adamRound(s shape, jobs []*job) error {
	in, orders, evaluations := b.inputOf(s, jobs), make([]uint32, len(jobs)*knownEpochs*s.texts), 0
	moments := make([]float32, 0, len(jobs)*3*s.dim)
	for i, j := range jobs {
		run := j.adam
		in.searches[i], moments, evaluations = run.search, append(moments, run.moments...), max(evaluations, run.untilChecked())
		for epoch := int(run.search.steps); epoch < int(run.search.steps)+knownEpochs; epoch++ {
			for at, text := range run.order(epoch) {
				orders[(i*knownEpochs+epoch%knownEpochs)*s.texts+at] = uint32(text)
			}
		}
	}
	if slices.ContainsFunc(jobs, func(j *job) bool { return j.adam.observed }) {
		evaluations = 1
	}
	var read [][]uint32
	if err := withProgram(b, s, func(st *stepProgram) (err error) {
		st.load(in)
		write(st.program, st.moments, moments)
		write(st.program, st.orders, orders)
		// A round cannot be cancelled, so it should end within about a second.
		step := st.launches[:st.updateEnd]
		affordable := max(20*b.pace.limit()/workOf(step...), 1)
		read, err = st.submit(slices.Repeat(step, min(evaluations, maxEvaluationsPerRound, affordable)), st.readEvaluations)
		return err
	}); err != nil {
		return err
	}
	for i, j := range jobs {
		run, after := j.adam, cast[search](read[3])[i]
		if run.observed {
			e := s.evaluationOf(read, i, j.texts[run.search.text])
			e.Penalty = float64(after.penalty)
			run.observation = backend.Observation{Step: int(run.search.steps), Text: int(run.search.text), Theta: j.theta, Evaluation: &e, Accepted: after.is(backend.Accept)}
		}
		j.theta, run.search, run.moments = cast[float32](read[2][i*s.dim:][:s.dim]), after, cast[float32](read[4][3*i*s.dim:][:3*s.dim])
	}
	return nil
}
