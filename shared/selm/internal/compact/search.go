package compact

import (
	"context"
	"math"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
)

// one runs the products that are already one thread's share of the work.
const one = kernel.Threads(1)

// These were tuned for the least θ on Wikipedia prose, with tiny and GPT-2.
const (
	// sharpness is that of the soft minimum over a token's rivals, per standard deviation of the bias.
	sharpness = 1.55
	// caution is taken off that minimum, in standard deviations.
	caution = 0.25
	// A field moves this share of the way to its new value in a step.
	damping = 0.9
	// onsagerShare of the Onsager term is applied. The rest holds the fields back.
	onsagerShare = 0.88
	// Reinforcement, the share of a field that is fed back into it, rises evenly to
	// this over an attempt. It drives each section to a decision.
	lastReinforcement = 1.28
	// No field exceeds maxField, so that a section can still change its mind.
	maxField = 40
	// leastVariance, as a share of the bias's variance at the start, keeps the last steps stable.
	leastVariance = 0.002
	// A token that fails a check has its target lead raised by this share of the gain.
	targetRaise = 0.04
	// An attempt after a failure starts from this share of that one's fields.
	keptFields = 0.3
	// When fewer tokens than this pull on θ, many of a section's values have the same
	// effect, and no field can decide among them. θ is then drawn from its
	// distribution at every step, which soon succeeds when the tokens are so few.
	fewTokens = 8
	// A token counts as pulling if it is this near to losing, in standard deviations.
	pullingSlack = 2.5
	// The rivals are chosen anew once the bias has taken rough shape, and then at this interval, in steps.
	firstRefresh, refreshEvery = 5, 16
)

// A search looks for a chunk's θ by approximate message passing. It keeps a
// distribution over each section's 256 values, and takes the bias at each
// position to be normal. In a step each token says which way its bias should
// move for it to beat its rivals, and each section weighs what they all say.
//
// The search works on the bias before its changes of sign, which its rivals
// apply to the codes instead. Its buffers are reused from chunk to chunk.
type search struct {
	rivals
	effort
	seed subspace.Seed
	// The likeliest θ is checked at every other step once the variance is below checkVariance.
	firstReinforcement, checkVariance float64
	// observer, if set, is told of every step.
	observer func(backend.Observation)
	// steps and failures count those of all attempts at the chunk.
	steps, failures int

	// features is scaled so that its product with θ is the bias.
	features kernel.Mat // 4S×T
	// An entry of θ is +1 or -1 with a probability in proportion to exp(±field).
	fields, means, evidence, scratch kernel.Mat // 4S×rank
	// odds has room for a number for each of a section's values.
	odds kernel.Mat
	// variance is the bias's, as a share of priorVariance, which it has when nothing is known of θ.
	variance, priorVariance float64

	// pulling counts the tokens that were in danger of losing at the last step.
	pulling int
	// pulls is the gradient, with respect to the bias, of each token's log-probability of winning.
	pulls, bias    kernel.Mat // rank×T
	slacks         kernel.Mat // K×T
	negatedTargets []float32  // T
	perToken       kernel.Mat // 3×T
	// transposed is a factor of a product, which is quickest if neither is a transposed view.
	transposed kernel.Mat
}

func (s *search) start(e effort, codes subspace.Codes, seed subspace.Seed, tokens []int32, logits kernel.Mat, threads kernel.Threads) {
	s.tokens, s.logits, s.codes, s.flips, s.threads = tokens, logits, codes, flips(seed), threads
	s.effort, s.seed, s.observer, s.steps, s.failures = e, seed, nil, 0, 0
	s.pulls.Resize(rank, len(tokens))
	s.bias.Resize(rank, len(tokens))
	s.odds.Resize(1, 2*sectionSize)
	s.perToken.Resize(3, len(tokens))
}

// suit sets the search up for a chunk that costs this many bits, and must come
// before any attempt. Prose costs under 0.4 of what uniform guesses would. In harder
// text a token has many rivals that are equally near, and the least θ is slow to
// find. So it gets more rivals, a larger θ, and a search that decides sooner.
func (s *search) suit(bits float64) {
	vocabBits := math.Log2(float64(s.logits.Cols))
	hardness := min(max(bits/(float64(len(s.tokens))*vocabBits)-0.4, 0)/0.6, 1)
	s.ratio *= 1 + 0.3*hardness
	s.firstReinforcement, s.checkVariance = 0.8+0.35*hardness, 0.2+0.2*hardness
	// On prose this is 8 for 256 tokens and 24 for 50,000. More make a step slower and θ no smaller.
	s.makeRoom(int(math.Round(max(2*math.Ceil(vocabBits)-8, 8+16*hardness))))
	s.slacks.Resize(s.count, len(s.tokens))
}

// attempt looks for a θ of size bytes at r's gain. If it finds one, it puts it in r and returns its bias.
func (s *search) attempt(ctx context.Context, r *envelope.Record, size int) []float32 {
	gain := gainOf(r.Gain)
	margin, scale := marginFor(gain), float32(gain/math.Sqrt(float64(size)))
	s.reset(size, gain)
	r.Theta = make([]byte, size)
	for step := 0; step <= s.maxSteps && ctx.Err() == nil; step++ {
		due := s.pulling < fewTokens || s.variance < s.checkVariance && step%2 == 0 || step == s.maxSteps
		var accepted []float32
		if due || s.observer != nil {
			s.decide(r.Theta)
			s.setBias(r.Theta)
		}
		if due && s.beatsRivals(margin, float32(targetRaise*gain)) {
			if bias := biasOf(s.seed, *r); s.leadAll(bias, margin) {
				accepted = bias
			} else {
				s.refresh(bias, margin)
			}
		}
		if s.observer != nil {
			s.observe(step, *r, accepted != nil)
		}
		if accepted != nil {
			return accepted
		}
		if step == s.maxSteps {
			break
		}
		s.transposed.Set(s.means.T())
		s.threads.MatMul(s.bias, s.transposed, s.features)
		if step%refreshEvery == firstRefresh {
			s.refresh(flipped(s.seed, s.bias, 1), margin)
		}
		curvature := s.updateTokens()
		s.updateSections(curvature*float64(scale*scale), s.firstReinforcement+(lastReinforcement-s.firstReinforcement)*float64(step)/float64(s.maxSteps))
		s.steps++
	}
	return nil
}

// reset starts an attempt. A larger θ has the same first features as a smaller
// one, so what the last attempt learnt is a good start.
func (s *search) reset(size int, gain float64) {
	n, rows, stream := len(s.tokens), size*featuresPerSection, features(s.seed)
	s.features.Resize(rows, n)
	for i := range rows {
		stream.Signs(s.features.Row(i), i)
	}
	kernel.Affine(s.features.Data, s.features.Data, float32(gain/math.Sqrt(float64(size))), 0)
	var kept []float32
	if s.failures > 0 {
		kept = slices.Clone(s.fields.Data)
	} else {
		clear(s.pulls.Data)
	}
	for _, m := range []*kernel.Mat{&s.fields, &s.means, &s.evidence, &s.scratch} {
		m.Resize(rows, rank)
		clear(m.Data)
	}
	if s.variance = 1 + leastVariance; kept != nil {
		kernel.Affine(s.fields.Data, kept, keptFields, 0)
		s.denoise()
	}
	s.priorVariance, s.pulling = gain*gain/rank, n
	s.negatedTargets = slices.Repeat([]float32{-marginFor(gain)}, n)
}

// updateTokens takes the mean bias in s.bias, and sets s.pulls. It returns the
// sum over the tokens of their log-probabilities' mean curvature.
func (s *search) updateTokens() (curvature float64) {
	// A token must not hear its own last pull again: this is its Onsager term.
	variance := s.variance * s.priorVariance
	deviation := math.Sqrt(variance)
	kernel.Axpy(s.bias.Data, s.pulls.Data, float32(-variance))

	// The rivals' weights are a softmax of how near they are.
	weights, top, total, square := s.slacks, s.perToken.Row(0), s.perToken.Row(1), s.perToken.Row(2)
	s.slack(weights, s.bias, s.negatedTargets)
	kernel.Affine(weights.Data, weights.Data, float32(-sharpness/deviation), 0)
	clear(s.perToken.Data)
	copy(top, weights.Row(0))
	for k := range s.count {
		kernel.PairMax(top, top, weights.Row(k))
	}
	for k := range s.count {
		kernel.Axpy(weights.Row(k), top, -1)
		kernel.ExpSum(weights.Row(k), 0)
		kernel.Axpy(total, weights.Row(k), 1)
	}
	s.blend(s.pulls, weights)
	s.pulls.ColumnDots(square, &s.pulls)

	// A token wins with probability Φ(z), where z is the soft minimum of its slacks.
	s.pulling = 0
	for t, sum := range total {
		z := max(-(float64(top[t])+math.Log(float64(sum)))/sharpness-caution, leastZ)
		if total[t] = 0; !(z < mostZ) {
			continue
		}
		if z < pullingSlack {
			s.pulling++
		}
		slope := slopeOfLogPhi(z)
		agreement := float64(square[t] / (sum * sum))
		curvature += slope * ((z+slope)*agreement + sharpness*(1-agreement))
		total[t] = float32(slope/deviation) / sum
	}
	for row := range slices.Chunk(s.pulls.Data, len(total)) {
		kernel.Mul(row, row, total)
	}
	return curvature / (rank * variance)
}

// updateSections moves the fields by the tokens' pulls, and sets the means and the variance.
func (s *search) updateSections(onsager, reinforcement float64) {
	s.transposed.Set(s.pulls.T())
	s.threads.MatMul(s.evidence, s.features, s.transposed)
	kernel.Affine(s.fields.Data, s.fields.Data, float32(1-damping+damping*reinforcement), 0)
	kernel.Axpy(s.fields.Data, s.evidence.Data, float32(damping))
	kernel.Axpy(s.fields.Data, s.means.Data, float32(damping*onsagerShare*onsager))
	s.denoise()
}

// denoise sets the means and the variance from the fields, which it clips.
func (s *search) denoise() {
	odds := s.odds.Data
	plus, minus, sections := odds[:sectionSize], odds[sectionSize:], len(s.fields.Data)/sectionSize
	for i := range sections {
		field := s.fields.Data[i*sectionSize:][:sectionSize]
		copy(plus, field)
		kernel.Affine(minus, field, -1, 0)
		if top := kernel.Max(odds); top > maxField {
			kernel.Affine(odds, odds, maxField/top, 0)
			copy(field, plus)
		}
		total := kernel.ExpSum(odds, 0)
		kernel.Axpy(plus, minus, -1)
		kernel.Affine(s.means.Data[i*sectionSize:][:sectionSize], plus, 1/total, 0)
	}
	s.variance = max(1-float64(kernel.Dot(s.means.Data, s.means.Data))/float64(sections), 0) + leastVariance
}

// decide sets each section's byte to its likeliest value, or draws one if few tokens pull.
func (s *search) decide(symbols []byte) {
	if s.pulling < fewTokens {
		s.draw(symbols)
		return
	}
	kernel.Mul(s.scratch.Data, s.fields.Data, s.fields.Data)
	for i := range symbols {
		squares := s.scratch.Data[i*sectionSize:][:sectionSize]
		at := max(slices.Index(squares, kernel.Max(squares)), 0)
		if symbols[i] = byte(at); s.fields.Data[i*sectionSize+at] < 0 {
			symbols[i] += sectionSize
		}
	}
}

// setBias sets s.bias to that of a θ.
func (s *search) setBias(symbols []byte) {
	clear(s.bias.Data)
	n := len(s.tokens)
	for i, symbol := range symbols {
		at, sign := entry(i, symbol)
		kernel.Axpy(s.bias.Data[at%rank*n:][:n], s.features.Data[at/rank*n:][:n], sign)
	}
}

// draw sets each section's byte to a sample of its distribution.
func (s *search) draw(symbols []byte) {
	weights := s.odds.Data
	random := s.seed.Stream(2 + s.steps) // the format uses streams 0 and 1
	for i := range symbols {
		field := s.fields.Data[i*sectionSize:][:sectionSize]
		copy(weights, field)
		kernel.Affine(weights[sectionSize:], field, -1, 0)
		left := kernel.ExpSum(weights, 0) * float32(random.Word(uint32(i))) / (1 << 32)
		for symbols[i] = 0; symbols[i] < math.MaxUint8 && left > weights[symbols[i]]; symbols[i]++ {
			left -= weights[symbols[i]]
		}
	}
}

// beatsRivals reports whether every token leads its rivals by margin under
// s.bias. It raises the target lead of each that does not.
func (s *search) beatsRivals(margin, raise float32) bool {
	worst := s.perToken.Row(0)
	s.leads(s.slacks, s.bias)
	kernel.Affine(s.slacks.Data, s.slacks.Data, -1, margin)
	copy(worst, s.slacks.Row(0))
	for k := range s.count {
		kernel.PairMax(worst, worst, s.slacks.Row(k))
	}
	all := true
	for t, shortfall := range worst {
		if !(shortfall <= 0) {
			s.negatedTargets[t] -= raise
			all = false
		}
	}
	return all
}

// observe reports the likeliest θ, whose bias is in s.bias. The margins are over
// the listed rivals, and the loss is the sum of what they lack.
func (s *search) observe(step int, r envelope.Record, accepted bool) {
	n := len(s.tokens)
	e := backend.Evaluation{Gradient: s.evidence.Data, Rivals: make([]int32, n), Margins: slices.Repeat([]float32{math.MaxFloat32}, n)}
	s.leads(s.slacks, s.bias)
	for t := range n {
		for k := range s.count {
			if lead := s.slacks.Row(k)[t]; lead < e.Margins[t] {
				e.Rivals[t], e.Margins[t] = s.list(t)[k].id(), lead
			}
		}
		e.Loss += max(marginFor(gainOf(r.Gain))-e.Margins[t], 0)
	}
	s.observer(backend.Observation{Step: step, Theta: Construction{}.Theta(envelope.Params{}, r), Evaluation: &e, Accepted: accepted})
}
