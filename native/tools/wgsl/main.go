// Command wgsl writes the complete source of every kernel to a folder, for .ci/shaders.
//
//	wgsl FOLDER
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"lmcipher/shaders"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "wgsl:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("name one folder")
	}
	for _, kernel := range shaders.All() {
		name := fmt.Sprintf("%s-%d.wgsl", kernel.Name, kernel.Size)
		if kernel.Sparse {
			name = "sparse-" + name
		}
		source, err := kernel.Source()
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(args[0], name), []byte(source), 0o666); err != nil {
			return err
		}
	}
	return nil
}
