package webgpu

import (
	"slices"
	"time"

	"lmcipher/shaders"
)

const (
	// submissionTime is how long a submission should take. A system resets a GPU that
	// does not answer for about two seconds, and its screen stands still meanwhile.
	submissionTime = 50 * time.Millisecond
	// firstWorkLimit takes about that long on a very slow device.
	firstWorkLimit = 1 << 28
	// maxLaunchFlops bounds a single product, which no submission can cut. It is a
	// sixth of a second at 100 GFLOPS.
	maxLaunchFlops = 1 << 34
)

// workOf estimates the time that launches take, as the flops that would take as long.
func workOf(launches ...launch) (work int) {
	const perFloatMoved, perLaunch = 32, 1 << 20
	for _, l := range launches {
		work += l.flops + perFloatMoved*l.moved + perLaunch
	}
	return work
}

// A pace is what has been measured of a device's speed.
type pace struct {
	// measured is the work that takes submissionTime, or 0 at first.
	measured int
	// ran lists the kernels that have been submitted.
	ran map[shaders.Kernel]bool
}

// limit returns the most work for one submission.
func (p *pace) limit() int {
	if p.measured == 0 {
		return firstWorkLimit
	}
	return p.measured
}

// observe lowers the limit at once if launches took too long, and otherwise raises it with
// care: only by the work that was surely done. A short submission is mostly latency, so
// it never lowers the limit.
func (p *pace) observe(launches []launch, took time.Duration) {
	work := 0
	for _, l := range launches {
		if took > submissionTime || !l.skipsWork {
			work += workOf(l)
		}
	}
	affordable := float64(work) * float64(submissionTime) / float64(max(took, 1))
	if took > submissionTime {
		p.measured = max(int(affordable), 1)
	} else {
		p.measured = max(p.limit(), int(min(affordable, 4*float64(work))))
	}
}

// cut returns how many of the launches, at least one, go in the next submission.
func (p *pace) cut(launches []launch) int {
	work := 0
	for i := range launches {
		if work += workOf(launches[i]); work > p.limit() && i > 0 {
			return i
		}
	}
	return len(launches)
}

// mayTakeSeconds reports whether a software adapter may spend that long on launches. It
// compiles a kernel when it first runs it, one launch can be far over the limit, and its
// speed depends on what else the processor is doing.
func (p *pace) mayTakeSeconds(launches []launch) bool {
	if p.ran == nil {
		p.ran = map[shaders.Kernel]bool{}
	}
	known := len(p.ran)
	for _, l := range launches {
		p.ran[l.kernel] = true
	}
	return len(p.ran) > known || workOf(launches...) > min(2*p.limit(), firstWorkLimit)
}

// run submits launches, and the copying of results to staging, and waits for them. It cuts
// them into submissions of about submissionTime, ends each but the last with the launch
// count, and returns their number. It queues each while the one before is running.
func (g *gpu) run(launches []launch, count launch, results []buffer, staging buffer) (submissions int, err error) {
	var running submission
	var runningLaunches []launch
	started := g.driver.now()
	finish := func(wait func(submission)) {
		if runningLaunches != nil {
			wait(running)
			ended := g.driver.now()
			g.pace.observe(runningLaunches, ended.Sub(started))
			runningLaunches, started = nil, ended
		}
	}
	defer finish(g.driver.wait)
	for ; len(launches) > 0; submissions++ {
		n := g.pace.cut(launches)
		some, copies := launches[:n], results
		if launches = launches[n:]; len(launches) > 0 {
			some, copies = append(slices.Clip(some), count), nil
		}
		next, err := g.driver.submit(some, copies, staging)
		if err != nil {
			return submissions, err
		}
		slow := g.software && g.pace.mayTakeSeconds(some)
		finish(g.driver.wait)
		if running, runningLaunches = next, some; slow {
			finish(func(submission) { g.driver.poll() })
		}
	}
	return submissions, nil
}
