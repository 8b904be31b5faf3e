// Command release packs lmcipher for people who will not build it. It runs in
// the repository's root, where build.sh calls it.
//
//	release check [OS/ARCH...]       say what this machine lacks for the archives
//	release archives [OS/ARCH...]    replace dist/; site/dist must be built
//	release gpu-check [VERSION]      write the GPU check to dist/; with PyTorch's version, run it under with-libtorch.sh
//	release site-notices FOLDER...   print the site's licenses.txt, given its npm packages
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case "check":
			_, err := chooseTargets(args[1:])
			return err
		case "archives":
			targets, err := chooseTargets(args[1:])
			if err != nil {
				return err
			}
			return writeDist(targets)
		case "gpu-check":
			return writeGPUCheck(strings.Join(args[1:], ""))
		case "site-notices":
			text, err := notices(toolchain{command: "wasm/go.sh"}, "./wasm/browser", args[1:])
			if err != nil {
				return err
			}
			_, err = os.Stdout.Write(text)
			return err
		}
	}
	return errors.New("the first argument must be check, archives, gpu-check or site-notices")
}

// A toolchain is a go command, and the environment variables that choose its target platform.
type toolchain struct {
	command string
	env     []string
}

func (t toolchain) output(args ...string) (string, error) {
	cmd := exec.Command(t.command, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), t.env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", t.command, strings.Join(args, " "), err)
	}
	return string(bytes.TrimSpace(out)), nil
}
