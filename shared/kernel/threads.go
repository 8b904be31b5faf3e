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
	if !j.done() {
		poll(j.done)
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

func (j *job) done() bool { return int(j.finished.Load()) == j.parts }

// Decoding a token takes hundreds of products of some microseconds each, which is
// less than waking a sleeping thread takes. So a thread that runs out of work polls
// before it sleeps: up to 1<<maxPollsLog times, which is some tens of microseconds.
// On a busy machine the thread that it waits for is often not running, so each
// failure halves that, down to 1<<minPollsLog, until the next success.
const minPollsLog, maxPollsLog = 9, 15

var failedPolls atomic.Int32

// poll reports whether ready became true while it waited.
func poll(ready func() bool) bool {
	failures := failedPolls.Load()
	for range 1 << (maxPollsLog - failures) {
		if ready() {
			if failures > 0 {
				failedPolls.Store(0)
			}
			return true
		}
	}
	failedPolls.Store(min(failures+1, maxPollsLog-minPollsLog))
	return false
}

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
		for !poll(func() bool { return len(handoff) > 0 && receive(&j) }) {
			if claimHelper() { // otherwise a job is on its way
				return
			}
			runtime.Gosched()
		}
	}
}

// receive takes a job from handoff, if there is one.
func receive(j **job) bool {
	select {
	case *j = <-handoff:
		return true
	default:
		return false
	}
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
