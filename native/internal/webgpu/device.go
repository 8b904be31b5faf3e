//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"sync"
	"time"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"

	"lmcipher/shaders"
)

// A gpu is the process's one device. All use of it must be inside a call of do.
type gpu struct {
	name     string
	software bool
	// maxBinding and maxBuffer are the device's limits, in floats.
	maxBinding, maxBuffer int

	mu        sync.Mutex
	lost      error
	device    *wgpu.Device
	queue     queue
	pipelines map[kernelName]pipeline
	// serial is the serial number of the latest submission.
	serial uint32
}

// A queue is the part of wgpu.Queue that is used. Tests replace it to inject faults.
type queue interface {
	Submit(...*wgpu.CommandBuffer) wgpu.SubmissionIndex
	WriteBuffer(buffer *wgpu.Buffer, offset uint64, data []byte) error
}

// A kernelName is a file of package shaders, and the value of its constant SIZE,
// which sets the workgroup's size.
type kernelName struct {
	file string
	size int
}

type pipeline struct {
	*wgpu.ComputePipeline
	layout *wgpu.BindGroupLayout
}

var sharedGPU = sync.OnceValues(func() (*gpu, error) {
	g := &gpu{pipelines: map[kernelName]pipeline{}}
	return g, g.do(g.open)
})

// Probe names the device that New would use, and says whether it is a real GPU.
func Probe() (device string, gpu bool, err error) {
	g, err := sharedGPU()
	if err != nil {
		return "", false, err
	}
	return g.name, !g.software, nil
}

func (g *gpu) open() error {
	wgpu.SetLogLevel(wgpu.LogLevelOff)
	// Outside a desktop session, Mesa's layer that selects a device prints errors. It is not needed.
	if os.Getenv("XDG_RUNTIME_DIR") == "" && os.Getenv("MESA_VK_DEVICE_SELECT") == "" {
		_ = os.Setenv("NODEVICE_SELECT", "1")
	}
	// With OpenGL among the back ends, a machine with no driver aborts here.
	instance := wgpu.CreateInstance(&wgpu.InstanceDescriptor{Backends: wgpu.InstanceBackendPrimary})
	adapter, err := instance.RequestAdapter(&wgpu.RequestAdapterOptions{PowerPreference: wgpu.PowerPreferenceHighPerformance})
	if err != nil {
		return errors.New("no Vulkan, Metal or Direct3D 12 driver was found")
	}
	info, offered := adapter.GetInfo(), adapter.GetLimits().Limits
	g.name = fmt.Sprintf("%s (%v)", info.DriverDescription, info.BackendType)
	g.software = info.AdapterType != wgpu.AdapterTypeDiscreteGPU && info.AdapterType != wgpu.AdapterTypeIntegratedGPU

	// Asking for all of the adapter's own limits fails at random.
	limits := wgpu.DefaultLimits()
	limits.MaxStorageBufferBindingSize = min(offered.MaxStorageBufferBindingSize, 1<<30)
	limits.MaxBufferSize = min(offered.MaxBufferSize, 1<<31)
	g.maxBinding, g.maxBuffer = int(limits.MaxStorageBufferBindingSize/4), int(limits.MaxBufferSize/4)
	if g.device, err = adapter.RequestDevice(&wgpu.DeviceDescriptor{RequiredLimits: &wgpu.RequiredLimits{Limits: limits}}); err != nil {
		return fmt.Errorf("%s: %w", g.name, err)
	}
	g.queue = g.device.GetQueue()
	return nil
}

var errLost = errors.New("the GPU ran out of memory or was lost; try --backend cpu")

// do runs work with the device to itself. The native library aborts the process
// when memory runs out or the device is lost. do turns that into an error, and
// returns the same error from then on.
func (g *gpu) do(work func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.lost != nil {
		return g.lost
	}
	aborted, disarm := catchAbort()
	defer disarm()
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-aborted:
		g.lost = errLost
		return g.lost
	}
}

// pipeline compiles a kernel on its first use.
func (g *gpu) pipeline(name kernelName) (pipeline, error) {
	if p, ok := g.pipelines[name]; ok {
		return p, nil
	}
	source, err := shaders.Source(name.file, name.size)
	if err != nil {
		return pipeline{}, err
	}
	module, err := g.device.CreateShaderModule(&wgpu.ShaderModuleDescriptor{Label: name.file, WGSLDescriptor: &wgpu.ShaderModuleWGSLDescriptor{Code: source}})
	if err != nil {
		return pipeline{}, err
	}
	defer module.Release()
	compute, err := g.device.CreateComputePipeline(&wgpu.ComputePipelineDescriptor{
		Label: name.file, Compute: wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: "main"},
	})
	if err != nil {
		return pipeline{}, err
	}
	g.pipelines[name] = pipeline{compute, compute.GetBindGroupLayout(0)}
	return g.pipelines[name], nil
}

// wait returns when the queue is empty. The library's own wait gives up
// silently after a time, which a large step on a slow device can exceed.
func (g *gpu) wait() {
	for start := time.Now(); !g.device.Poll(false, nil); {
		time.Sleep(min(time.Since(start)/16, 20*time.Millisecond))
	}
}

// read copies out the first n floats of a mappable buffer. The queue must be empty.
func (g *gpu) read(staging *wgpu.Buffer, n int) ([]float32, error) {
	// MapAsync keeps a pointer that the garbage collector cannot see, so no collection may run until Poll returns.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	status := wgpu.BufferMapAsyncStatusUnknown
	if err := staging.MapAsync(wgpu.MapModeRead, 0, uint64(4*n), func(s wgpu.BufferMapAsyncStatus) { status = s }); err != nil {
		return nil, err
	}
	if g.device.Poll(true, nil); status != wgpu.BufferMapAsyncStatusSuccess {
		return nil, errLost
	}
	values := make([]float32, n)
	copy(bytesOf(values), staging.GetMappedRange(0, uint(4*n)))
	return values, staging.Unmap()
}

func bytesOf[T float32 | int32 | uint32](x []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 4*len(x))
}
