// Package shaders holds the WGSL compute kernels of the WebGPU back end.
//
// A kernel's binding 0 is its parameters. Each kernel but the matrix products,
// attention and the Hadamard passes works on a list of items, and its opening comment
// says what an item is. Its parameters begin with first and count, the range of items
// that this dispatch covers. A buffer that has a part for each item is bound from item
// first on, so that a job can be larger than the device's limit on a binding.
//
// Several chunks of a message run in one dispatch, each with its own θ and perhaps
// its own weights. The y of a workgroup's id is the chunk's index, and a parameter
// NAME_stride is how far apart the chunks lie in the buffer NAME.
//
// Threads pass values to each other only in workgroup memory. wgpu does not declare storage
// buffers coherent to Vulkan (gfx-rs/wgpu#9221), so a GPU need not show one thread another's
// write to them, even after a storageBarrier.
package shaders

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

//go:embed *.wgsl include/*.wgsl
var files embed.FS

// A Kernel is a file, and the values of its constants.
type Kernel struct {
	Name string
	// Size is SIZE, which sets the workgroup's size.
	Size int
	// Sparse is SPARSE, which the matrix products have.
	Sparse bool
}

// All lists every kernel that the back end may ask for.
func All() (kernels []Kernel) {
	paths, _ := fs.Glob(files, "*.wgsl") // fails only on a malformed pattern
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".wgsl")
		for _, size := range sizes(name) {
			kernels = append(kernels, Kernel{name, size, false})
			if strings.HasPrefix(name, "matmul") {
				kernels = append(kernels, Kernel{name, size, true})
			}
		}
	}
	return kernels
}

func sizes(name string) []int {
	switch name {
	case "adam_update", "cross_entropy", "hinge", "next_token", "norm", "norm_backward", "quantised_update":
		return []int{32, 64, 256} // a workgroup takes a row, of any length
	case "attend", "attend_backward_keys", "attend_backward_queries", "attend_next", "matmul_direct":
		return []int{64}
	case "fastfood_gather", "fastfood_scatter", "hadamard":
		return []int{16, 256}
	case "matmul_tiled":
		return []int{8, 16}
	}
	return []int{256}
}

// Source returns the kernel's WGSL, with its constants defined and each line
// "// include NAME" replaced by that file. It refuses a kernel that All does not
// list, so that a check of those covers all that can run.
func (k Kernel) Source() (string, error) {
	if !slices.Contains(All(), k) {
		return "", fmt.Errorf("there is no kernel %+v", k)
	}
	source, err := expand(k.Name + ".wgsl")
	return fmt.Sprintf("const SIZE = %du;\nconst SPARSE = %v;\n%s", k.Size, k.Sparse, source), err
}

func expand(path string) (string, error) {
	text, err := files.ReadFile(path)
	if err != nil {
		return "", err
	}
	var source strings.Builder
	for line := range strings.Lines(string(text)) {
		if included, ok := strings.CutPrefix(line, "// include "); ok {
			if line, err = expand("include/" + strings.TrimSpace(included)); err != nil {
				return "", err
			}
		}
		source.WriteString(line)
	}
	return source.String(), nil
}
