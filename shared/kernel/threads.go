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
	var wg sync.WaitGroup
	for p := range parts {
		wg.Go(func() { do(n*p/parts, n*(p+1)/parts) })
	}
	wg.Wait()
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
