package solvecmd

import (
	"os"
	"runtime"
	"runtime/debug"
)

// putOffCollecting slows the garbage collector, unless the user has set its pace. Unlike
// a GPT's, the n-gram models' memory is full of pointers, which makes collecting costly.
func putOffCollecting(onePuzzle bool) {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The first collection comes at that percentage of 4 MB. Most puzzles are solved by then:
	// much of their heap is reserved for a model's tables, and is never touched.
	const firstPercent, laterPercent = 1500, 200
	debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
	if onePuzzle {
		debug.SetMemoryLimit(300 << 20)
	}
}
