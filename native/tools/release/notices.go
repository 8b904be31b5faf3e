package main

import (
	"bytes"
	_ "embed" // for wgpuNotice and mingwNotice
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	credits      = "docs/credits.md"
	englishModel = "shared/models/en" // its training text asks for a notice
	webgpuModule = "github.com/cogentcore/webgpu"
)

// wgpuNotice covers the Rust code that webgpuModule ships compiled, with no notice.
//
//go:embed wgpu.txt
var wgpuNotice string

// mingwNotice covers the C runtime that is linked with it on Windows.
//
//go:embed mingw.txt
var mingwNotice string

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// nestedNotices has patterns for the notices that a module keeps below its top folder.
var nestedNotices = map[string]string{
	"github.com/golang/freetype": "licenses/ftl.txt", // of its two licences, not the GPL
	"golang.org/x/image":         "font/gofont/ttfs/README",
	"gonum.org/v1/gonum":         "THIRD_PARTY_LICENSES/*",
}

// notices returns the credits and the English model's notice, then the licences of all that
// the toolchain compiles into pkg, then those of the npm packages in the given folders.
func notices(t toolchain, pkg string, npmFolders []string) ([]byte, error) {
	head, err := os.ReadFile(credits)
	if err != nil {
		return nil, err
	}
	// Go's own licence is read from x/sys, which has the same text, because packagers move it out of GOROOT.
	goLicence, err := t.output("list", "-m", "-f", "{{.Dir}}", "golang.org/x/sys")
	if err != nil {
		return nil, err
	}
	listed, err := t.output("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", pkg)
	if err != nil {
		return nil, err
	}
	modules := slices.Compact(slices.Sorted(strings.SplitSeq(listed, "\n")))

	out := bytes.NewBuffer(head)
	section := func(name, text string) { fmt.Fprintf(out, "\n== %s ==\n\n%s\n", name, strings.Trim(text, "\r\n")) }
	english, err := licences(englishModel, "")
	if err != nil {
		return nil, err
	}
	section("The English n-gram model", english)
	for _, module := range slices.Insert(modules, 0, "Go "+goLicence) {
		name, folder, _ := strings.Cut(module, " ")
		text, err := licences(folder, nestedNotices[name])
		if err != nil {
			return nil, err
		}
		section(name, text)
		if name == webgpuModule {
			section("wgpu-native", wgpuNotice)
			if slices.Contains(t.env, "GOOS=windows") {
				section("MinGW-w64", mingwNotice)
			}
		}
	}
	for _, folder := range npmFolders {
		_, name, _ := strings.Cut(filepath.ToSlash(folder), "/node_modules/")
		text, err := licences(folder, "")
		if err != nil {
			return nil, err
		}
		section(name, text)
	}
	return out.Bytes(), nil
}

// licences joins the notices at the top of folder, and the files that match pattern.
func licences(folder, pattern string) (string, error) {
	files := os.DirFS(folder)
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return "", err
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && noticeName.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return "", fmt.Errorf("%s has no licence file", folder)
	}
	if pattern != "" {
		more, _ := fs.Glob(files, pattern) // fails only on a malformed pattern
		if len(more) == 0 {
			return "", fmt.Errorf("%s no longer has %s", folder, pattern)
		}
		names = append(names, more...)
	}
	var text strings.Builder
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return "", err
		}
		if len(names) > 1 {
			fmt.Fprintf(&text, "-- %s --\n\n", name)
		}
		fmt.Fprintf(&text, "%s\n\n", bytes.TrimRight(data, "\r\n"))
	}
	return text.String(), nil
}
