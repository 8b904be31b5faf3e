//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// runCheckScript runs the archive's script beside a shell script that stands in
// for lmcipher. It returns the report, and whether the script succeeded.
func runCheckScript(t *testing.T, settings, program string, args ...string) (report string, passed bool) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	script, err := os.ReadFile("../peers/gpu_check.py")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for name, text := range map[string]string{
		"check.py": string(script), "settings.json": settings, "lmcipher": "#!/bin/sh\n" + program,
		"compare.py": "import sys; print('compared', open(sys.argv[2]).read())",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "report")
	output, runErr := exec.CommandContext(t.Context(), "python3", append([]string{filepath.Join(folder, "check.py"), "--report", path}, args...)...).CombinedOutput()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(text), runErr == nil
}

func TestTheGPUCheckReportsHowEachStepEnded(t *testing.T) {
	const webgpu = `{"backend": "webgpu"}`
	for name, c := range map[string]struct {
		settings, program string
		args, want        []string
		passed            bool
	}{
		"a sound GPU": {
			settings: webgpu, program: `[ $1 = bench ] && echo timings || echo webgpu Card`,
			want: []string{"compared timings", "conformance: passed", "comparison: passed"}, passed: true,
		},
		"a software device": {
			settings: webgpu, program: `echo 'webgpu llvmpipe (not a GPU)'`, want: []string{"NOT A GPU"}, passed: true,
		},
		"a driver with no manifest": {
			settings: webgpu, program: `grep -qs libEGL_nvidia "$VK_DRIVER_FILES" && echo webgpu Card || { echo 'webgpu absent: none'; exit 1; }`,
			want: []string{"libEGL_nvidia.so.0: webgpu Card", "conformance: passed"}, passed: true,
		},
		"no device": {
			settings: webgpu, program: `echo 'webgpu absent: no driver'; exit 1`, want: []string{"no driver", "device: FAILED"},
		},
		"a failed case": {
			settings: webgpu, program: `echo webgpu Card; [ "$2" != --check ]`, want: []string{"conformance: FAILED with status 1", "bench: passed"},
		},
		"a hang": {
			settings: webgpu, program: `echo webgpu Card; [ $1 != bench ] || sleep 600`, args: []string{"--timeout", "1"},
			want: []string{"bench: FAILED: stopped at --timeout"},
		},
		"another PyTorch": {settings: `{"backend": "torch", "pytorch": "0.0.1"}`, want: []string{"setup: FAILED: this"}},
	} {
		t.Run(name, func(t *testing.T) {
			report, passed := runCheckScript(t, c.settings, c.program, c.args...)
			for _, want := range c.want {
				if !strings.Contains(report, want) || passed != c.passed {
					t.Errorf("passed: %v; want %q in\n%s", passed, want, report)
				}
			}
		})
	}
}
