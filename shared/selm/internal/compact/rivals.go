package compact

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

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

	count int      // K
	lists []scored // a topList for each token, T×K
	// A token's lead over its k-th rival under a bias b, before its changes of sign, is
	// gaps[k] + directions[k]·b. The length of that direction is the distance between their codes.
	gaps, inverseDistances kernel.Mat // K×T
	directions             kernel.Mat // K·rank×T

	// own has the tokens' codes, and signs their changes of sign. difference is room to work in.
	own, signs, difference kernel.Mat // T×rank
}

// makeRoom makes room for count rivals of each token.
func (r *rivals) makeRoom(count int) {
	n := len(r.tokens)
	r.count = min(count, r.logits.Cols-1)
	r.gaps.Resize(r.count, n)
	r.inverseDistances.Resize(r.count, n)
	r.directions.Resize(r.count*rank, n)
	r.lists = slices.Grow(r.lists[:0], n*r.count)[:n*r.count]
	for _, m := range []*kernel.Mat{&r.own, &r.signs, &r.difference} {
		m.Resize(n, rank)
	}
	r.flips.Signs(r.signs.Data, 0)
	for t, token := range r.tokens {
		r.codes.Signs(r.own.Row(t), token)
	}
}

func (r *rivals) list(t int) topList { return r.lists[t*r.count:][:r.count] }

// The vocabulary is scanned in tiles of logits that stay in the processor's cache.
const tileTokens, tileVocab = 64, 1024

var tiles = sync.Pool{New: func() any { return new(kernel.Mat) }}

// scan shows visit, in parallel for different tokens t, every other token's logit under a
// bias (T×rank), in parts from id first on. visit returns the greatest of them. scan
// reports whether every token leads all others by margin.
func (r *rivals) scan(bias []float32, margin float32, visit func(t int, logits []float32, first int) float32) bool {
	n, vocab := len(r.tokens), r.logits.Cols
	var behind atomic.Bool
	r.threads.Each((n+tileTokens-1)/tileTokens, func(_, part int) {
		first := part * tileTokens
		rows := min(tileTokens, n-first)
		tile := tiles.Get().(*kernel.Mat)
		defer tiles.Put(tile)
		var own [tileTokens]float32
		for i, token := range r.tokens[first:][:rows] {
			own[i] = r.logits.Row(first + i)[token] + kernel.Dot(r.own.Row(first+i), bias[(first+i)*rank:])
		}
		for from := 0; from < vocab; from += tileVocab {
			cols := min(tileVocab, vocab-from)
			tile.Set(r.logits.Slice(first, from, rows, cols))
			one.MatMulAdd(*tile, kernel.View(bias[first*rank:], rows, rank), r.codes.Slice(0, from, rank, cols))
			for i, token := range r.tokens[first:][:rows] {
				logits := tile.Data[i*cols:][:cols]
				if at := int(token) - from; at >= 0 && at < cols {
					logits[at] = -math.MaxFloat32
				}
				if !(own[i]-visit(first+i, logits, from) >= margin) {
					behind.Store(true)
				}
			}
		}
	})
	return !behind.Load()
}

// leadAll reports whether every token leads the whole vocabulary by margin under a bias (T×rank).
func (r *rivals) leadAll(bias []float32, margin float32) bool {
	return r.scan(bias, margin, func(_ int, logits []float32, _ int) float32 { return kernel.Max(logits) })
}

// refresh is leadAll, and also chooses each token's rivals under that bias.
func (r *rivals) refresh(bias []float32, margin float32) bool {
	topList(r.lists).reset()
	all := r.scan(bias, margin, func(t int, logits []float32, first int) float32 {
		r.list(t).admit(logits, first)
		return r.list(t)[0].score()
	})
	for k := range r.count {
		r.describe(k)
	}
	return all
}

// inverseDistanceOf is indexed by the number of signs in which two codes differ.
var inverseDistanceOf = func() (table [rank + 1]float32) {
	for i := range table {
		table[i] = float32(0.5 / math.Sqrt(float64(i)))
	}
	return table
}()

// describe computes the gaps, distances and directions of every token's k-th rival.
func (r *rivals) describe(k int) {
	gaps, inverseDistances, difference := r.gaps.Row(k), r.inverseDistances.Row(k), r.difference.Data
	for t, token := range r.tokens {
		rival, logits := r.lists[t*r.count+k].id(), r.logits.Data[t*r.logits.Stride:]
		gaps[t] = logits[token] - logits[rival]
		inverseDistances[t] = inverseDistanceOf[bits.OnesCount32(r.codes.Of(token)^r.codes.Of(rival))]
		r.codes.Signs(difference[t*rank:], rival)
	}
	kernel.Affine(difference, difference, -1, 0)
	kernel.Axpy(difference, r.own.Data, 1)
	kernel.Mul(difference, difference, r.signs.Data)
	directions := r.directions.SliceRows(k*rank, rank)
	directions.Set(r.difference.T()) // in place, since it has the room
}

// leads sets dst (K×T) to each token's lead over each rival under a bias (rank×T).
func (r *rivals) leads(dst, bias kernel.Mat) {
	copy(dst.Data, r.gaps.Data)
	for k := range r.count {
		directions := r.directions.SliceRows(k*rank, rank)
		directions.ColumnDots(dst.Row(k), &bias)
	}
}

// slack sets dst (K×T) to how far a bias (rank×T) could move, towards each
// rival's side, before the token's lead over that rival fell below its target.
func (r *rivals) slack(dst, bias kernel.Mat, negatedTargets []float32) {
	r.leads(dst, bias)
	for row := range slices.Chunk(dst.Data, dst.Cols) {
		kernel.Axpy(row, negatedTargets, 1)
	}
	kernel.Mul(dst.Data, dst.Data, r.inverseDistances.Data)
}

// blend sets dst (rank×T) to the sum of the directions, each at unit length and times its
// weight (K×T). It overwrites the weights.
func (r *rivals) blend(dst, weights kernel.Mat) {
	clear(dst.Data)
	kernel.Mul(weights.Data, weights.Data, r.inverseDistances.Data)
	// entry has one entry of each direction.
	n := len(r.tokens)
	entry := kernel.Mat{Rows: r.count, Cols: n, Stride: rank * n}
	for j := range rank {
		entry.Data = r.directions.Data[j*n:]
		entry.ColumnDots(dst.Data[j*n:], &weights)
	}
}
