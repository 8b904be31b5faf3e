// Package shaders holds the WGSL compute kernels of the WebGPU back end.
//
// A kernel's binding 0 is its parameters. Unless it is a matrix product, these
// begin with first and count: the items that this dispatch covers. A buffer with
// a part for each item is bound from item first on, which lets a job exceed the
// size of a binding. Chunks with weights or coordinates of their own are lanes,
// and a lane is the y of a workgroup's id.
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
