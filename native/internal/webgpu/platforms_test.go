package webgpu

import (
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func goOutput(t *testing.T, args ...string) string {
	out, err := exec.CommandContext(t.Context(), "go", args...).Output()
	if err != nil {
		t.Fatalf("go %v: %v", args, err)
	}
	return strings.TrimSpace(string(out))
}

// Importing wgpu on a platform for which it ships no library would fail at the link.
func TestWgpuIsImportedOnlyWhereItHasALibrary(t *testing.T) {
	const module = "github.com/cogentcore/webgpu"
	folder := goOutput(t, "list", "-m", "-f", "{{.Dir}}", module)
	if folder == "" {
		t.Skip("the module has not been downloaded")
	}
	for platform := range strings.FieldsSeq(goOutput(t, "tool", "dist", "list")) {
		context := build.Default
		context.GOOS, context.GOARCH, _ = strings.Cut(platform, "/")
		context.CgoEnabled = true
		p, err := context.ImportDir(".", 0)
		if err != nil {
			t.Fatal(err)
		}
		_, err = os.Stat(filepath.Join(folder, "wgpu/lib", platform, "libwgpu_native.a"))
		want := err == nil && strings.HasSuffix(platform, "64") // 32-bit Android has a library, but is left out
		if imported := slices.Contains(p.Imports, module+"/wgpu"); imported != want || slices.Contains(p.GoFiles, "absent.go") == want {
			t.Errorf("%s: wgpu should be imported: %v, but the files are %v", platform, want, p.GoFiles)
		}
	}
}
