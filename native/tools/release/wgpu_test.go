//go:build cgo

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A new release of the module may bring other crates, whose licences must then be read.
func TestEveryRustCrateHasANotice(t *testing.T) {
	t.Chdir("../../..")
	linux := allTargets[0].toolchain()
	data, err := notices(linux, command, nil)
	if err != nil {
		t.Fatal(err)
	}
	section := func(name string) string {
		_, text, _ := strings.Cut(string(data), "\n== "+name+" ==\n")
		text, _, _ = strings.Cut(text, "\n== ")
		return text
	}
	if !strings.Contains(section("github.com/golang/glog"), "Apache License") {
		t.Error("the notice refers to a text that is not there")
	}
	named := regexp.MustCompile(`\w+`).FindAllString(strings.ReplaceAll(section("wgpu-native"), "-", "_"), -1)

	folder, err := linux.output("list", "-m", "-f", "{{.Dir}}", webgpuModule)
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range allTargets {
		if target.triple == "" {
			continue
		}
		library, err := os.ReadFile(filepath.Join(folder, "wgpu/lib", target.String(), "libwgpu_native.a"))
		if err != nil {
			t.Fatal(err)
		}
		// The table of long names is the archive's member "//". Each member's header ends in "`\n".
		_, table, _ := bytes.Cut(library, []byte("//              "))
		table = bytes.SplitN(table, []byte("`\n"), 3)[1]
		crates := regexp.MustCompile(`(\w+)(?:-[0-9a-f]{16})?\.[\w.-]+\.rcgu\.o/\n`).FindAllSubmatch(table, -1)
		if len(crates) < 50 {
			t.Fatalf("%s: found only %d objects", target, len(crates))
		}
		for _, crate := range crates {
			if !slices.Contains(named, string(crate[1])) {
				t.Fatalf("%s: wgpu.txt does not name %s", target, crate[1])
			}
		}
	}
}
