// Command wgsl writes the complete source of every kernel to a folder, for .ci/shaders.
// It runs in the repository's root.
//
//	wgsl FOLDER
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"lmcipher/shaders"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "wgsl:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	paths, _ := filepath.Glob("shaders/*.wgsl") // fails only on a malformed pattern
	if len(args) != 1 || len(paths) == 0 {
		return errors.New("name one folder, and run in the repository's root")
	}
	const size = 16 // every kernel takes this one
	for _, path := range paths {
		name := filepath.Base(path)
		source, err := shaders.Source(strings.TrimSuffix(name, ".wgsl"), size)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(args[0], name), []byte(source), 0o666); err != nil {
			return err
		}
	}
	return nil
}
