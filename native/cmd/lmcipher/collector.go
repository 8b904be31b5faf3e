package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// A dependency links in the heap profiler, whose sampling then slows a short job. Nothing reads it.
func init() { runtime.MemProfileRate = 0 }

// ballast counts as part of the heap, but is never written, and so takes no memory. Go has no
// other way to set a least heap, without which a small job spends much of its time collecting.
var ballast []byte //nolint:unused // it only has to stay reachable

// tuneCollector lets garbage grow to 30% of the heap plus 15 MB. A large heap is a few
// huge arrays with no pointers: collecting is cheap, and letting it double is not.
func tuneCollector(cmd *cobra.Command) {
	if os.Getenv("GOGC") != "" {
		return
	}
	if cmd.Name() != "solve" { // it sets a higher percentage, and a limit that ballast would count against
		ballast = make([]byte, 48<<20)
	}
	debug.SetGCPercent(30)
}
