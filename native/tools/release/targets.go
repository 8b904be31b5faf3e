package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// A target is a platform that has an archive.
type target struct {
	os, arch string
	// triple names the C compiler that links WebGPU. Without one the build is CPU-only.
	triple string
	// packages are Debian's that have that compiler, for a machine of another platform.
	packages string
	// tags are Go's build tags, separated by commas.
	tags string
}

var allTargets = []target{
	{os: "linux", arch: "amd64", triple: "x86_64-linux-gnu", packages: "gcc-x86-64-linux-gnu libc6-dev-amd64-cross"},
	{os: "linux", arch: "arm64", triple: "aarch64-linux-gnu", packages: "gcc-aarch64-linux-gnu libc6-dev-arm64-cross"},
	{os: "darwin", arch: "amd64"},
	{os: "darwin", arch: "arm64"},
	{os: "windows", arch: "amd64", triple: "x86_64-w64-mingw32", packages: "gcc-mingw-w64-x86-64-win32"},
	{os: "windows", arch: "arm64"},
}

func (t target) String() string { return t.os + "/" + t.arch }

// chooseTargets returns the named targets, or all if none is named. It refuses
// those that it cannot build whole, so that no archive lacks the WebGPU that it should have.
func chooseTargets(names []string) ([]target, error) {
	for _, name := range names {
		if !slices.ContainsFunc(allTargets, func(t target) bool { return t.String() == name }) {
			return nil, fmt.Errorf("%q is not one of the targets %v", name, allTargets)
		}
	}
	var chosen []target
	var missing []error
	for _, t := range allTargets {
		if len(names) == 0 || slices.Contains(names, t.String()) {
			chosen = append(chosen, t)
			missing = append(missing, t.checkCompiler())
		}
	}
	if err := errors.Join(missing...); err != nil {
		return nil, fmt.Errorf("%w\nor name only other targets, as in: ./build.sh dist darwin/arm64 windows/arm64", err)
	}
	return chosen, nil
}

func (t target) isHost() bool { return t.os == runtime.GOOS && t.arch == runtime.GOARCH }

func (t target) compilerVariable() string { return "CC_FOR_" + t.os + "_" + t.arch }

func (t target) compiler() string {
	usual := t.triple + "-gcc"
	if t.isHost() {
		usual = "gcc"
	}
	return cmp.Or(strings.TrimSpace(os.Getenv(t.compilerVariable())), usual)
}

func (t target) checkCompiler() error {
	if t.triple == "" {
		return nil
	}
	program := strings.Fields(t.compiler())[0]
	if _, err := exec.LookPath(program); err == nil {
		return nil
	}
	packages := t.packages
	if t.isHost() {
		packages = "gcc libc6-dev"
	}
	return fmt.Errorf("%s needs the C compiler %s for WebGPU: on Debian, apt-get install %s; %s can name another",
		t, program, packages, t.compilerVariable())
}

// toolchain compiles for the architecture's oldest processors, whatever the builder's
// own settings. That costs no speed, since the kernels choose their instructions when they run.
func (t target) toolchain() toolchain {
	env := []string{"GOOS=" + t.os, "GOARCH=" + t.arch, "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=" + os.Getenv("GOFLAGS") + " -tags=" + t.tags}
	if t.triple == "" {
		return toolchain{"go", append(env, "CGO_ENABLED=0")}
	}
	return toolchain{"go", append(env, "CGO_ENABLED=1", "CC="+t.compiler())}
}

func (t target) program() string {
	if t.os == "windows" {
		return "lmcipher.exe"
	}
	return "lmcipher"
}

var cLinkerFlags = map[string]string{
	// hypot.c lets the program run on an older glibc. libgcc stays a shared
	// library, because the static one would require the newer glibc again.
	"linux": "-fno-builtin -x c native/tools/release/glibc/hypot.c -x none -lm",
	// The program needs none of the compiler's DLLs, and does not record when it was built.
	"windows": "-static -Wl,--no-insert-timestamp",
}

// build compiles the command to output, with any further flags for go build.
func (t target) build(output string, flags ...string) error {
	linker := "-s -w"
	if t.triple != "" {
		// Go's build id would depend on the path of wgpu's library, so the archive would not be reproducible.
		linker += " -buildid= -extldflags '" + cLinkerFlags[t.os] + "'"
	}
	_, err := t.toolchain().output(slices.Concat([]string{"build", "-trimpath", "-buildvcs=auto", "-ldflags=" + linker, "-o", output}, flags, []string{command})...)
	return err
}
