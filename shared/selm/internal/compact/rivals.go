package compact

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// rivals holds, for each of a chunk's tokens, the K other tokens that came
// nearest to it under a recent bias. A step of the search looks only at these.
// What it reads has a column for each token, so that its loops run on vectors.
type rivals struct {
	tokens  []int32
	logits  kernel.Mat // T×V, with no bias
	codes   subspace.Codes
	flips   subspace.Stream
	threads kernel.Threads

	count int     // K
	ids   []int32 // T×K
	// A token's lead over its k-th rival under a bias b, before its changes of sign, is
	// (gaps[k] + directions[k]·b) / inverseDistances[k], where the distance is that
	// between their codes and the direction is a unit vector.
	gaps, inverseDistances kernel.Mat // K×T
	directions             kernel.Mat // K·rank×T
	// listed is the rival that each of those was last computed for, or -1.
	listed []int32 // T×K
	// biased has each rival's logit under the latest bias.
	biased []float32 // T×K
}

// makeRoom empties the lists, and makes room for count rivals of each token.
func (r *rivals) makeRoom(count int) {
	tokens := r.tokens
	r.count = min(count, r.logits.Cols-1)
	r.gaps.Resize(r.count, len(tokens))
	r.inverseDistances.Resize(r.count, len(tokens))
	r.directions.Resize(r.count*rank, len(tokens))
	r.listed = slices.Repeat([]int32{-1}, len(tokens)*r.count)
	r.ids, r.biased = slices.Clone(r.listed), make([]float32, len(r.listed))
}

const (
	// The vocabulary is scanned in tiles of logits that stay in the processor's cache.
	tileTokens, tileVocab = 64, 1024
	// A run of this many logits is passed over if its greatest is too small to matter.
	runLength = 32
)

// refresh chooses each token's rivals from the whole vocabulary under a bias
// (T×rank). It returns the number of tokens that do not lead all others by margin.
func (r *rivals) refresh(bias []float32, margin float32) (wrong int) {
	n, vocab := len(r.tokens), r.logits.Cols
	leads := make([]float32, n)
	r.threads.Each((n+tileTokens-1)/tileTokens, func(_, part int) {
		first := part * tileTokens
		rows := min(tileTokens, n-first)
		floors := make([]float32, rows)
		for i := range rows {
			leads[first+i], floors[i] = r.rescore(first+i, bias[(first+i)*rank:][:rank])
		}
		tile := tiles.Get().(*kernel.Mat)
		defer tiles.Put(tile)
		for from := 0; from < vocab; from += tileVocab {
			cols := min(tileVocab, vocab-from)
			tile.Set(r.logits.Slice(first, from, rows, cols))
			one.MatMulAdd(*tile, kernel.View(bias[first*rank:], rows, rank), r.codes.Slice(0, from, rank, cols))
			for i := range rows {
				floors[i] = r.admit(first+i, tile.Row(i), int32(from), floors[i])
			}
		}
		for t := first; t < first+rows; t++ {
			leads[t] -= slices.Max(r.biased[t*r.count:][:r.count])
			r.describe(t)
		}
	})
	for _, lead := range leads {
		if !(lead >= margin) {
			wrong++
		}
	}
	return wrong
}

var tiles = sync.Pool{New: func() any { return new(kernel.Mat) }}

// rescore applies a bias to token t and its rivals. It returns the token's own logit, and the least of theirs.
func (r *rivals) rescore(t int, bias []float32) (own, floor float32) {
	logits := r.logits.Row(t)
	var signs [rank]float32
	biased := func(id int32) float32 {
		if id < 0 {
			return -math.MaxFloat32
		}
		subspace.Stream{}.Signs(signs[:], int(id))
		return logits[id] + kernel.Dot(signs[:], bias)
	}
	scores := r.biased[t*r.count:][:r.count]
	for k, id := range r.ids[t*r.count:][:r.count] {
		scores[k] = biased(id)
	}
	return biased(r.tokens[t]), slices.Min(scores)
}

// admit makes a rival of each token from id first on whose biased logit is above
// floor, that of token t's weakest rival. It returns the new floor.
func (r *rivals) admit(t int, logits []float32, first int32, floor float32) float32 {
	ids, scores := r.ids[t*r.count:][:r.count], r.biased[t*r.count:][:r.count]
	hide := func(id int32) {
		if i := int(id - first); i >= 0 && i < len(logits) {
			logits[i] = -math.MaxFloat32
		}
	}
	hide(r.tokens[t])
	for _, id := range ids {
		hide(id)
	}
	if !(kernel.Max(logits) > floor) {
		return floor
	}
	weakest := slices.Index(scores, floor)
	for from := 0; from < len(logits); from += runLength {
		run := logits[from:min(from+runLength, len(logits))]
		if !(kernel.Max(run) > floor) {
			continue
		}
		for i, logit := range run {
			if logit > floor {
				ids[weakest], scores[weakest], floor = first+int32(from+i), logit, logit
				for k, score := range scores {
					if score < floor {
						weakest, floor = k, score
					}
				}
			}
		}
	}
	return floor
}

// describe computes the gaps and directions of token t's new rivals.
func (r *rivals) describe(t int) {
	flip := r.flips.Word(uint32(t))
	logits, own, n := r.logits.Row(t), r.codes.Of(r.tokens[t])^flip, len(r.tokens)
	for k, id := range r.ids[t*r.count:][:r.count] {
		if r.listed[t*r.count+k] == id {
			continue
		}
		r.listed[t*r.count+k] = id
		other := r.codes.Of(id) ^ flip
		size := 1 / float32(math.Sqrt(float64(bits.OnesCount32(own^other))))
		r.inverseDistances.Data[k*n+t] = size / 2
		r.gaps.Data[k*n+t] = (logits[r.tokens[t]] - logits[id]) * size / 2
		direction := r.directions.Data[k*rank*n+t:]
		for j := range rank {
			direction[j*n] = size * float32(int32(other>>j&1)-int32(own>>j&1))
		}
	}
}

// slack sets dst (K×T) to how far a bias (rank×T) could move, towards each
// rival's side, before the token's lead over that rival fell below its target.
func (r *rivals) slack(dst, bias kernel.Mat, negatedTargets []float32) {
	for k := range r.count {
		row := dst.Row(k)
		kernel.MulAdd(row, r.inverseDistances.Row(k), negatedTargets, r.gaps.Row(k))
		for j := range rank {
			kernel.MulAdd(row, r.directions.Row(k*rank+j), bias.Row(j), row)
		}
	}
}

// blend sets dst (rank×T) to the sum of the directions, each times its weight (K×T).
func (r *rivals) blend(dst, weights kernel.Mat) {
	clear(dst.Data)
	for k := range r.count {
		for j := range rank {
			kernel.MulAdd(dst.Row(j), r.directions.Row(k*rank+j), weights.Row(k), dst.Row(j))
		}
	}
}
