package kernel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads is the number of goroutines that one operation may use. Results never
// depend on it.
type Threads int

// AllThreads returns as many threads as the Go runtime runs at once.
func AllThreads() Threads { return Threads(runtime.GOMAXPROCS(0)) }

// minShare is the least work, in multiply-adds, that repays waking a thread.
const minShare = 1 << 17

// For cuts [0, n) into runs, calls do on each in parallel, and waits for them.
// cost is roughly the multiply-adds that one item takes.
func (t Threads) For(n, cost int, do func(lo, hi int)) {
	parts := int(min(int64(t), int64(n), int64(n)*int64(cost)/minShare))
	if parts <= 1 {
		do(0, n)
		return
	}
	j := &job{n: n, parts: parts, do: do}
	j.unfinished.Add(parts)
	for range parts - 1 {
		if claimHelper() {
			handoff <- j
		} else {
			go help(j)
		}
	}
	j.work()
	for i := 0; i < spinPolls && int(j.finished.Load()) < parts; i++ { //nolint:revive // polling is all that it does
	}
	j.unfinished.Wait()
}

// A job is one call of For. Whichever thread is free takes its next part.
type job struct {
	n, parts          int
	do                func(lo, hi int)
	started, finished atomic.Int32
	unfinished        sync.WaitGroup
}

func (j *job) work() {
	for p := int(j.started.Add(1)) - 1; p < j.parts; p = int(j.started.Add(1)) - 1 {
		j.do(j.n*p/j.parts, j.n*(p+1)/j.parts)
		j.unfinished.Done()
		j.finished.Add(1)
	}
}

// Decoding a token takes hundreds of products of some microseconds each, which is
// less than waking a sleeping thread takes. So a thread that runs out of work polls
// for more before it sleeps: spinPolls times, or for some tens of microseconds.
const spinPolls = 1 << 16

var (
	// idleHelpers counts the goroutines that are polling handoff, less the jobs on
	// their way to them.
	idleHelpers atomic.Int32
	handoff     = make(chan *job, 256)
)

// claimHelper takes one from idleHelpers, unless there is none.
func claimHelper() bool {
	for n := idleHelpers.Load(); n > 0; n = idleHelpers.Load() {
		if idleHelpers.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// help works on j, and then on any jobs that follow soon after.
func help(j *job) {
	for {
		j.work()
		idleHelpers.Add(1)
		for j = nextJob(); j == nil; j = nextJob() {
			if claimHelper() { // otherwise a job is on its way
				return
			}
			runtime.Gosched()
		}
	}
}

// nextJob polls for a job, and returns nil if none comes.
func nextJob() *job {
	for range spinPolls {
		if len(handoff) > 0 {
			select {
			case j := <-handoff:
				return j
			default:
			}
		}
	}
	return nil
}

// Each calls do for every i in [0, n), handing the next to whichever worker is
// free, and waits. It suits items of unequal cost. Workers are numbered from 0.
func (t Threads) Each(n int, do func(worker, i int)) {
	var next atomic.Int64
	t.For(min(max(int(t), 1), n), minShare, func(worker, _ int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(worker, i)
		}
	})
}
