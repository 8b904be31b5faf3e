//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/cogentcore/webgpu/wgpu"

	"lmcipher/shaders"
)

// A wgpuDriver implements driver on the native library.
type wgpuDriver struct {
	device    *wgpu.Device
	queue     *wgpu.Queue
	pipelines map[shaders.Kernel]pipeline
	// pausedCollector is what the garbage collector's settings were, while it is paused.
	pausedCollector atomic.Pointer[collectorSettings]
}

type collectorSettings struct {
	percent     int
	memoryLimit int64
}

type pipeline struct {
	*wgpu.ComputePipeline
	layout *wgpu.BindGroupLayout
}

func openGPU() (*gpu, error) {
	d := &wgpuDriver{pipelines: map[shaders.Kernel]pipeline{}}
	g := &gpu{driver: d}
	return g, g.do(func() error { return d.open(g) })
}

// open gets a device, and describes it in g.
func (d *wgpuDriver) open(g *gpu) error {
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
	info := adapter.GetInfo()
	g.describe(info)
	limits := g.chooseLimits(info.BackendType, adapter.GetLimits().Limits)
	if d.device, err = adapter.RequestDevice(&wgpu.DeviceDescriptor{RequiredLimits: limits}); err != nil {
		return fmt.Errorf("%s: %w", g.name, err)
	}
	d.queue = d.device.GetQueue()
	return nil
}

func (g *gpu) describe(info wgpu.AdapterInfo) {
	g.name = fmt.Sprintf("%s (%v)", info.DriverDescription, info.BackendType)
	g.software = info.AdapterType != wgpu.AdapterTypeDiscreteGPU && info.AdapterType != wgpu.AdapterTypeIntegratedGPU
	g.slowCompiler = info.BackendType == wgpu.BackendTypeD3D12
}

// chooseLimits sets g's limits, and returns those to ask of the adapter, or nil for WebGPU's defaults.
func (g *gpu) chooseLimits(api wgpu.BackendType, offered wgpu.Limits) *wgpu.RequiredLimits {
	// With any limits, the Go binding also sends a maxNonSamplerBindings that it has not
	// initialised. Only Direct3D uses that, as the size of its heap of descriptors.
	if api == wgpu.BackendTypeD3D12 {
		g.maxBinding, g.maxBuffer = 128<<20/4, 256<<20/4
		return nil
	}
	// Asking for all that is offered fails at random, since its MaxPushConstantSize is not initialised either.
	limits := wgpu.DefaultLimits()
	limits.MaxStorageBufferBindingSize = min(offered.MaxStorageBufferBindingSize, 1<<30)
	limits.MaxBufferSize = min(offered.MaxBufferSize, 1<<31)
	g.maxBinding, g.maxBuffer = int(limits.MaxStorageBufferBindingSize/4), int(limits.MaxBufferSize/4)
	return &wgpu.RequiredLimits{Limits: limits}
}

// guard is needed because the library aborts the process when memory runs out or the device is lost.
func (d *wgpuDriver) guard(work func() error) error {
	aborted, disarm := catchAbort()
	defer disarm()
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-aborted:
		d.resumeCollector() // work never returns, so its deferred calls do not run
		return errLost
	}
}

// pauseCollector stops garbage collection until resumeCollector is called.
func (d *wgpuDriver) pauseCollector() {
	d.pausedCollector.Store(&collectorSettings{debug.SetGCPercent(-1), debug.SetMemoryLimit(math.MaxInt64)})
}

func (d *wgpuDriver) resumeCollector() {
	if before := d.pausedCollector.Swap(nil); before != nil {
		debug.SetMemoryLimit(before.memoryLimit)
		debug.SetGCPercent(before.percent)
	}
}

type wgpuBuffer struct{ *wgpu.Buffer }

func (b wgpuBuffer) release() {
	b.Destroy()
	b.Release()
}

func handleOf(b buffer) *wgpu.Buffer { return b.memory.(wgpuBuffer).Buffer }

func (d *wgpuDriver) newBuffer(use usage, floats int) (resource, error) {
	flags := [...]wgpu.BufferUsage{
		forKernels: wgpu.BufferUsageStorage | wgpu.BufferUsageCopySrc,
		forParams:  wgpu.BufferUsageUniform,
		forStaging: wgpu.BufferUsageMapRead,
	}[use]
	handle, err := d.device.CreateBuffer(&wgpu.BufferDescriptor{Usage: flags | wgpu.BufferUsageCopyDst, Size: uint64(4 * floats)})
	return wgpuBuffer{handle}, err
}

func (d *wgpuDriver) write(dst buffer, data []byte) error {
	return d.queue.WriteBuffer(handleOf(dst), uint64(4*dst.offset), data)
}

// pipeline compiles a kernel on its first use.
func (d *wgpuDriver) pipeline(kernel shaders.Kernel) (pipeline, error) {
	if p, ok := d.pipelines[kernel]; ok {
		return p, nil
	}
	source, err := kernel.Source()
	if err != nil {
		return pipeline{}, err
	}
	module, err := d.device.CreateShaderModule(&wgpu.ShaderModuleDescriptor{Label: kernel.Name, WGSLDescriptor: &wgpu.ShaderModuleWGSLDescriptor{Code: source}})
	if err != nil {
		return pipeline{}, err
	}
	defer module.Release()
	compute, err := d.device.CreateComputePipeline(&wgpu.ComputePipelineDescriptor{
		Label: kernel.Name, Compute: wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: "main"},
	})
	if err != nil {
		return pipeline{}, err
	}
	d.pipelines[kernel] = pipeline{compute, compute.GetBindGroupLayout(0)}
	return d.pipelines[kernel], nil
}

type boundKernel struct {
	pipeline *wgpu.ComputePipeline
	group    *wgpu.BindGroup
}

func (k boundKernel) release() { k.group.Release() }

func (d *wgpuDriver) bind(kernel shaders.Kernel, bindings []buffer) (resource, error) {
	p, err := d.pipeline(kernel)
	if err != nil {
		return nil, err
	}
	entries := make([]wgpu.BindGroupEntry, len(bindings))
	for i, b := range bindings {
		entries[i] = wgpu.BindGroupEntry{Binding: uint32(i), Buffer: handleOf(b), Offset: uint64(4 * b.offset), Size: uint64(4 * b.size)}
	}
	group, err := d.device.CreateBindGroup(&wgpu.BindGroupDescriptor{Label: kernel.Name, Layout: p.layout, Entries: entries})
	return boundKernel{p.ComputePipeline, group}, err
}

func (d *wgpuDriver) submit(launches []launch, results []buffer, staging buffer) (submission, error) {
	commands, err := d.encode(launches, results, staging)
	if err != nil {
		return 0, err
	}
	defer commands.Release()
	return submission(d.queue.Submit(commands)), nil
}

func (d *wgpuDriver) encode(launches []launch, results []buffer, staging buffer) (*wgpu.CommandBuffer, error) {
	encoder, err := d.device.CreateCommandEncoder(nil)
	if err != nil {
		return nil, err
	}
	defer encoder.Release()
	pass := encoder.BeginComputePass(nil)
	for _, l := range launches {
		k := l.bound.(boundKernel)
		pass.SetPipeline(k.pipeline)
		pass.SetBindGroup(0, k.group, nil)
		pass.DispatchWorkgroups(uint32(l.groups[0]), uint32(l.groups[1]), uint32(l.groups[2]))
	}
	err = pass.End()
	pass.Release()
	at := 0
	for _, r := range results {
		err = cmp.Or(err, encoder.CopyBufferToBuffer(handleOf(r), uint64(4*r.offset), handleOf(staging), uint64(4*at), uint64(4*r.size)))
		at += r.size
	}
	if err != nil {
		return nil, err
	}
	return encoder.Finish(nil)
}

func (d *wgpuDriver) wait(s submission) {
	d.device.Poll(true, &wgpu.WrappedSubmissionIndex{Queue: d.queue, SubmissionIndex: wgpu.SubmissionIndex(s)})
}

func (d *wgpuDriver) poll() {
	for start := time.Now(); !d.device.Poll(false, nil); {
		time.Sleep(min(time.Since(start)/16, 20*time.Millisecond))
	}
}

func (d *wgpuDriver) read(staging buffer, data []byte) error {
	// MapAsync keeps a pointer that the garbage collector cannot see, so no collection may run until Poll returns.
	d.pauseCollector()
	defer d.resumeCollector()
	handle, status := handleOf(staging), wgpu.BufferMapAsyncStatusUnknown
	if err := handle.MapAsync(wgpu.MapModeRead, 0, uint64(len(data)), func(s wgpu.BufferMapAsyncStatus) { status = s }); err != nil {
		return err
	}
	if d.device.Poll(true, nil); status != wgpu.BufferMapAsyncStatusSuccess {
		return errLost
	}
	copy(data, handle.GetMappedRange(0, uint(len(data))))
	return handle.Unmap()
}

func (*wgpuDriver) now() time.Time { return time.Now() }
