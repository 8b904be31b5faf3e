package compact

import (
	"math"
	"slices"

	"lmcipher/shared/kernel"
)

// A scored is a token's id below a score, encoded so that greater scores are greater
// integers. Comparing those takes no branch, which would be mispredicted half the time.
type scored uint64

func newScored(id int, score float32) scored {
	bits := math.Float32bits(score)
	return scored(bits^(uint32(int32(bits)>>31)|1<<31))<<32 | scored(id)
}

func (s scored) id() int32 { return int32(s) }

func (s scored) score() float32 {
	bits := uint32(s >> 32)
	return math.Float32frombits(bits ^ (uint32(int32(^bits)>>31) | 1<<31))
}

// A topList has the tokens with the greatest scores so far, the best first.
type topList []scored

// reset fills the list with a score that any other beats.
func (l topList) reset() {
	for i := range l {
		l[i] = newScored(0, -math.MaxFloat32)
	}
}

// Scores are taken in blocks of side runs, each of side scores.
const side = 16

// admit offers the list the scores of the tokens from id first on.
func (l topList) admit(scores []float32, first int) {
	for block := range slices.Chunk(scores, side*side) {
		if kernel.Max(block) > l[len(l)-1].score() {
			l.admitBlock(block, first)
		}
		first += len(block)
	}
}

// admitBlock takes the block's best that is left, until the list has no room for it.
func (l topList) admitBlock(block []float32, first int) {
	var runs [side][side]scored
	var bests [side]scored
	for i, score := range block {
		runs[i/side%side][i%side] = newScored(first+i, score)
	}
	for i := range runs {
		bests[i] = greatest(&runs[i])
	}
	// A newcomer moves up from the first empty place, or if there is none, from the last.
	free := slices.Index(l, l[len(l)-1])
	for best := greatest(&bests); best > l[len(l)-1]; best = greatest(&bests) {
		at := free
		for ; at > 0 && l[at-1] < best; at-- {
			l[at] = l[at-1]
		}
		l[at], free = best, min(free+1, len(l)-1)
		i := uint(int(best.id()) - first)
		run := &runs[i/side%side]
		run[i%side] = 0
		bests[i/side%side] = greatest(run)
	}
}

// greatest is kept out of line, since the compiler takes branches to a result that becomes an index.
//
//go:noinline
func greatest(x *[side]scored) scored {
	return max(max(max(x[0], x[1], x[2], x[3]), max(x[4], x[5], x[6], x[7])), max(max(x[8], x[9], x[10], x[11]), max(x[12], x[13], x[14], x[15])))
}
