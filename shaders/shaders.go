// Package shaders holds the WGSL compute kernels of the WebGPU back end.
//
// A kernel's binding 0 is its parameters. Each kernel but the matrix products works
// on a list of items, and its opening comment says what an item is. Its parameters
// begin with first and count, the range of items that this dispatch covers. A buffer
// that has a part for each item is bound from item first on, so that a job can be
// larger than the device's limit on a binding.
//
// Several chunks of a message run in one dispatch, each with its own θ and perhaps
// its own weights. The y of a workgroup's id is the chunk's index, and a parameter
// NAME_stride is how far apart the chunks lie in the buffer NAME.
package shaders

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed *.wgsl include/*.wgsl
var files embed.FS

// Source returns a kernel, with the constant SIZE defined and each line
// "// include NAME" replaced by that file.
func Source(name string, size int) (string, error) {
	source, err := expand(name + ".wgsl")
	return fmt.Sprintf("const SIZE = %du;\n%s", size, source), err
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
