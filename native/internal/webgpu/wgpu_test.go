//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"testing"

	"github.com/cogentcore/webgpu/wgpu"
)

func TestOnlyARealGPUOutsideDirect3DGetsTheTiledKernels(t *testing.T) {
	for info, want := range map[wgpu.AdapterInfo]bool{
		{AdapterType: wgpu.AdapterTypeDiscreteGPU, BackendType: wgpu.BackendTypeVulkan}:  true,
		{AdapterType: wgpu.AdapterTypeIntegratedGPU, BackendType: wgpu.BackendTypeMetal}: true,
		{AdapterType: wgpu.AdapterTypeDiscreteGPU, BackendType: wgpu.BackendTypeD3D12}:   false,
		{AdapterType: wgpu.AdapterTypeCPU, BackendType: wgpu.BackendTypeVulkan}:          false,
	} {
		var g gpu
		if g.describe(info); g.options().tiled != want {
			t.Errorf("%v on %v: tiled should be %v", info.AdapterType, info.BackendType, want)
		}
	}
}

func TestOnlyDirect3DKeepsTheDefaultLimits(t *testing.T) {
	offered := wgpu.Limits{MaxStorageBufferBindingSize: 1<<31 - 1, MaxBufferSize: 1 << 40}
	for api, binding := range map[wgpu.BackendType]int{wgpu.BackendTypeVulkan: largeBindings, wgpu.BackendTypeMetal: largeBindings, wgpu.BackendTypeD3D12: leastBindings} {
		var g gpu
		if asked := g.chooseLimits(api, offered); (asked == nil) != (binding == leastBindings) || g.maxBinding != binding || g.maxBuffer != 2*binding {
			t.Errorf("%v: asked for %+v, with bindings of %d floats and buffers of %d", api, asked, g.maxBinding, g.maxBuffer)
		}
	}
}
