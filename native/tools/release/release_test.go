package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMissingCompilerIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("CC_FOR_linux_arm64", "")
	t.Setenv("CC_FOR_windows_amd64", "")
	_, err := chooseTargets(nil)
	for _, want := range []string{"linux/amd64 needs", "linux/arm64 needs", "libc6-dev", "CC_FOR_linux_arm64", "gcc-mingw-w64"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not say %q", err, want)
		}
	}
	if got, err := chooseTargets([]string{"windows/arm64", "windows/arm64"}); err != nil || len(got) != 1 {
		t.Errorf("a target with no C in it gave %v, %v", got, err)
	}
	if _, err := chooseTargets([]string{"macos"}); err == nil || !strings.Contains(err.Error(), "darwin/arm64") {
		t.Errorf("an unknown target gave %v", err)
	}
}

func TestOnlyOldArchivesAreReplaced(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"lmcipher-v0.1.0-linux-amd64.tar.gz", "lmcipher-notes.txt"} {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := replaceArchives(folder, []file{{name: "lmcipher-v0.2.0-windows-arm64.zip", data: []byte("abc")}}); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	names, _ := filepath.Glob("*")
	if want := []string{"SHA256SUMS", "lmcipher-notes.txt", "lmcipher-v0.2.0-windows-arm64.zip"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
	list, _ := os.ReadFile("SHA256SUMS")
	// The digest of "abc" is FIPS 180's.
	if want := "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  lmcipher-v0.2.0-windows-arm64.zip\n"; string(list) != want {
		t.Errorf("got %q", list)
	}
}

func TestNoticesCoverWhatIsLinked(t *testing.T) {
	t.Chdir("../../..")
	data, err := notices(target{os: "windows", arch: "arm64"}.toolchain(), command, nil)
	if err != nil {
		t.Fatal(err)
	}
	text := string(data)
	for _, want := range []string{
		"ELTeC", "== Go ==", "== github.com/inconshreveable/mousetrap ==", // the last is linked on Windows alone
		"SIL OPEN FONT LICENSE", "Bigelow & Holmes Inc", "The FreeType Project LICENSE", "Cephes-LICENSE",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
	for _, unlinked := range []string{"== wgpu-native ==", "== MinGW-w64 ==", "== pgregory.net/rapid ==", "== github.com/sugarme/gotch =="} {
		if strings.Contains(text, unlinked) {
			t.Errorf("%q is there, but is not linked", unlinked)
		}
	}
}

func TestPackageWithNoLicenceIsRefused(t *testing.T) {
	if _, err := licences(t.TempDir(), ""); err == nil || !strings.Contains(err.Error(), "has no licence file") {
		t.Errorf("got %v", err)
	}
}
