package webgpu

import (
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
)

// A job is one chunk's part in a batch: a text to evaluate at a θ, or a round of Adam.
type job struct {
	space subspace.Space
	texts []backend.Text
	hinge float32
	theta []float32
	// cancelled is the Err of its caller's context.
	cancelled func() error
	// evaluation is the result, unless adam is set.
	evaluation backend.Evaluation
	adam       *adamRun
}

func jobOf(t backend.Task, text int, theta []float32) *job {
	return &job{space: t.Space, texts: t.Texts[text:][:1], hinge: t.Hinge, theta: theta}
}

func (j *job) shape() shape {
	s := shapeOf(toEvaluate, j.space, len(j.texts[0].Prompt))
	if s.head.Dim() > 0 {
		s.hinge = j.hinge
	}
	if j.adam != nil {
		s.adam = j.adam.settings
	}
	s.texts = len(j.texts)
	for _, t := range j.texts {
		s.capacity = max(s.capacity, t.Positions())
	}
	return s
}

// A stepInput is a batch of jobs, as they are uploaded.
type stepInput struct {
	packedSpaces
	packedTexts
}

func (b *Backend) inputOf(s shape, jobs []*job) stepInput {
	return stepInput{
		b.weights.packSpaces(s, len(jobs), func(i int) (subspace.Space, []float32) { return jobs[i].space, jobs[i].theta }),
		packTexts(s, len(jobs), func(i int) []backend.Text { return jobs[i].texts }),
	}
}

// A stepProgram evaluates jobs of one shape, and can run an optimiser on them.
type stepProgram struct {
	*network
	reader   textReader
	scores   buffer // S×T×4: loss, margin, rival
	gradient buffer // S×dim
	// These are indices of launches. Those before evaluationEnd evaluate θ, and those from
	// there to updateEnd are the optimiser's step. With a frozen backbone, those before
	// headStart do not depend on θ.
	headStart, evaluationEnd, updateEnd int
	// readEvaluations has the scores, the gradient, and whatever else its optimiser needs.
	readEvaluations readback

	quantisedParts
	adamParts
}

func (b *Backend) newStepProgram(s shape) *stepProgram {
	m := b.newNetwork(s)
	st := &stepProgram{network: m, reader: m.readTexts(), scores: m.alloc(m.rows(), 4), gradient: m.alloc(s.chunks, s.dim)}
	m.zero(st.gradient)
	if s.quantised.Grid > 0 {
		m.zero(m.theta)
	}
	m.project()
	m.forward()
	var t *trainer
	if m.train {
		t = newTrainer(m)
	}
	if s.head.Dim() > 0 {
		st.hingeLoss(t)
	} else {
		m.eachRow("cross_entropy", m.rows(), 1, m.model.Vocab, params{m.model.Vocab, m.pitch()},
			byItem(m.logits, m.pitch(), 0).moving(2*m.logits.size), whole(st.scores), whole(st.reader.targets), whole(st.reader.lossWeights))
		t.logitsBackward()
	}
	if t != nil {
		t.backward(st.gradient)
	}
	switch st.evaluationEnd = m.mark(); {
	case s.quantised.Grid > 0:
		st.recordQuantised()
	case s.adam != adamSettings{}:
		st.recordAdam()
	default:
		st.readEvaluations = m.readback(st.scores, st.gradient)
	}
	return st
}

// hingeLoss records the head's loss and gradient, and for a trainer the gradient of the backbone's output.
func (st *stepProgram) hingeLoss(t *trainer) {
	h, hp, targets := st.head, newHeadPass(st.network), st.reader.targets
	violators, dBitLogits := st.alloc(st.rows()), st.alloc(st.rows(), h.Rank)
	hp.addHiddenStates()
	st.headStart = st.mark()
	hp.computeBitLogits()
	hingeStart := st.mark()
	st.eachRow("hinge", st.rows(), 1, st.model.Vocab, params{st.model.Vocab, st.pitch(), h.Rank, st.n, st.hinge},
		whole(st.scores), whole(violators), whole(dBitLogits), byItem(st.logits, st.pitch(), 0), whole(hp.bitLogits), whole(targets), whole(st.reader.searches))
	for i := hingeStart; i < st.mark(); i++ {
		st.launches[i].skipsWork = true // that of the searches that have ended
	}
	st.matmul(product{c: hp.matrix(st.gradient), a: hp.byRank(dBitLogits).t(), b: hp.featuresView(), m: h.Rank, n: h.Features, k: st.n, outers: st.chunks})
	if t == nil {
		return
	}
	width := t.model.Width
	t.zero(t.dHidden)
	t.embed(t.dHidden, t.outputLayer(), violators, t.n, 1, true)
	t.embed(t.dHidden, t.outputLayer(), targets, t.n, -1, true)
	t.dNormalised = t.alloc(t.rows(), width)
	t.matmul(product{c: t.view(t.dNormalised, width), a: hp.byRank(dBitLogits), b: hp.adapter(), m: t.n, n: width, k: h.Rank, outers: t.chunks})
}

func (st *stepProgram) load(in stepInput) {
	st.projection.load(in.packedSpaces)
	st.reader.load(st.program, in.packedTexts)
}

// evaluateBatch sets the evaluations of jobs of one shape.
func (b *Backend) evaluateBatch(s shape, jobs []*job) error {
	in := b.inputOf(s, jobs)
	var read [][]uint32
	if err := withProgram(b, s, func(st *stepProgram) (err error) {
		st.load(in)
		read, err = st.submit(st.launches[:st.evaluationEnd], st.readEvaluations)
		return err
	}); err != nil {
		return err
	}
	for i, j := range jobs {
		j.evaluation = s.evaluationOf(read, i, j.texts[0])
	}
	return nil
}

// evaluationOf unpacks a chunk's part of what readEvaluations has read.
func (s shape) evaluationOf(read [][]uint32, chunk int, text backend.Text) backend.Evaluation {
	scores := cast[[4]float32](read[0])[chunk*s.capacity:][:s.capacity]
	e := backend.Evaluation{Gradient: cast[float32](read[1][chunk*s.dim:][:s.dim])}
	for _, score := range scores {
		e.Loss += score[0]
	}
	for _, score := range scores[len(text.Prompt)-1 : text.Positions()-text.Padding] {
		e.Margins, e.Rivals = append(e.Margins, score[1]), append(e.Rivals, int32(score[2]))
	}
	return e
}
