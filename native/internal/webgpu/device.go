package webgpu

import (
	"errors"
	"sync"
	"time"
	"unsafe"

	"lmcipher/shaders"
)

// A driver is all that the back end asks of a device. wgpu.go has the real one. Tests
// wrap it to inject faults, and replace it to count what is asked.
type driver interface {
	newBuffer(use usage, floats int) (resource, error)
	// write queues an upload for the next submission.
	write(dst buffer, data []byte) error
	// bind returns a kernel that is ready to run on the buffers.
	bind(kernel shaders.Kernel, bindings []buffer) (resource, error)
	// submit queues launches, and then copies of results, one after another, to staging.
	submit(launches []launch, results []buffer, staging buffer) (submission, error)
	// wait blocks until a submission has ended, which must be within five seconds.
	// After that wgpu takes it for ended, and frees what it is still using.
	wait(submission)
	// poll returns when all submissions have ended, however long they take.
	poll()
	// read copies out the start of a staging buffer. All submissions must have ended.
	read(staging buffer, data []byte) error
	// guard runs work, and returns errLost if the driver gives up meanwhile.
	guard(work func() error) error
	now() time.Time
}

// A resource is a driver's buffer or bound kernel.
type resource interface{ release() }

// A submission is a driver's number for commands that it has queued.
type submission uint64

var errLost = errors.New("the GPU ran out of memory or was lost; try --backend cpu")

// A gpu is the process's one device. All use of its driver must be inside a call of do.
type gpu struct {
	name     string
	software bool
	// slowCompiler is set for Direct3D, which wgpu uses where a GPU has no Vulkan driver. Its compiler takes
	// many seconds over the statement that clears a large workgroup array (gfx-rs/wgpu#4592).
	slowCompiler bool
	// maxBinding and maxBuffer are the device's limits, in floats.
	maxBinding, maxBuffer int

	mu     sync.Mutex
	driver driver
	lost   bool
	pace   pace
	// serial is the serial number of the latest checksum.
	serial uint32
}

var sharedGPU = sync.OnceValues(openGPU)

// Probe names the device that New would use, and says whether it is a real GPU that is worth choosing.
func Probe() (device string, gpu bool, err error) {
	g, err := sharedGPU()
	if err != nil {
		return "", false, err
	}
	return g.name, g.fast(), nil
}

// fast reports whether the kernels that use much workgroup memory compile and run quickly.
func (g *gpu) fast() bool { return !g.software && !g.slowCompiler }

// do runs work with the device to itself. Once the device is lost, it only returns errLost.
func (g *gpu) do(work func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.lost {
		return errLost
	}
	err := g.driver.guard(work)
	g.lost = errors.Is(err, errLost)
	return err
}

// release frees resources. It first submits any uploads, since destroying a buffer with
// one pending would make the next submission abort.
func (g *gpu) release(resources []resource) {
	if len(resources) == 0 {
		return
	}
	if flush, err := g.driver.submit(nil, nil, buffer{}); err == nil {
		g.driver.wait(flush)
	}
	for _, r := range resources {
		r.release()
	}
}

// cast views the memory of x as values of another type. Both must hold only numbers.
func cast[To, From any](x []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(x))), uintptr(len(x))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}
