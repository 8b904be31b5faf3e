//go:build torch

package torch

import (
	"lmcipher/native/internal/torch/internal/device"
	"lmcipher/native/internal/torch/internal/tensor"
)

// settings hold all that differs between the CPU and a GPU, so that the tests can
// run a GPU's operations on either.
type settings struct {
	// budget is roughly the floats that one batch may take, and backboneBudget the
	// same for chunks that have weights of their own.
	budget, backboneBudget int
	// block is the most elements that are put together to share an operation. The CPU
	// is quickest with what fits its cache, and a GPU with the fewest operations.
	block int
	// A Walsh-Hadamard transform is done as products with matrices of about 1<<radixBits
	// rows. Larger ones save passes over memory, but cost more arithmetic.
	radixBits int
	// sortedSums is set where tensor.AddRows would not repeat its rounding.
	sortedSums bool
}

var cpuSettings = settings{budget: 64 << 20, backboneBudget: 64 << 20, block: 1 << 18, radixBits: 3}

// gpuSettings gives a batch 1 GB, or if it tunes the backbone a quarter of the GPU's
// bytes of memory. Going by what is free would make a run's rounding depend on other programs.
func gpuSettings(memory int) settings {
	const budget, floatBytes = 256 << 20, 4
	return settings{budget: budget, backboneBudget: max(budget, memory/4/floatBytes), block: 1 << 25, radixBits: 5, sortedSums: true}
}

func deviceSettings() settings {
	if !tensor.OnGPU() {
		return cpuSettings
	}
	_, memory := device.GPU()
	return gpuSettings(memory)
}
