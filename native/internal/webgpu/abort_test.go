//go:build cgo && (((linux || darwin) && (amd64 || arm64)) || (windows && amd64))

package webgpu

import (
	"errors"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"
)

// The library aborts on a failed submission, as it does when the device is lost.
// That leaves it unusable, so the test runs in a process of its own.
func TestAnAbortBecomesAnError(t *testing.T) {
	g := device(t)
	if os.Getenv("LMCIPHER_TEST_ABORT") == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "LMCIPHER_TEST_ABORT=1")
		if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "wgpuQueueSubmit") {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	err := g.do(func() error {
		p := newProgram(g, kernelOptions{bindingLimit: 1 << 20})
		x := p.alloc(100)
		p.zero(x)
		prepareAlone(t, p)
		d := g.driver.(*wgpuDriver)
		commands, err := d.encode(p.launches, nil, buffer{})
		if err != nil {
			return err
		}
		handleOf(x).Destroy()
		d.pauseCollector() // as during a read-back
		d.queue.Submit(commands)
		return nil
	})
	if again := g.do(func() error { return nil }); !errors.Is(err, errLost) || !errors.Is(again, errLost) {
		t.Errorf("got %v, and then %v", err, again)
	}
	if debug.SetGCPercent(100) < 0 {
		t.Error("garbage is no longer collected")
	}
}
