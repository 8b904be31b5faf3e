package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const (
	command      = "./native/cmd/lmcipher"
	dist         = "dist"
	checksumFile = "SHA256SUMS"
)

// manualFiles are patterns for the repository's documents that go into every archive.
var manualFiles = []string{"README.md", "CHANGELOG.md", "LICENSE*", "docs/*.md", "docs/figures/*"}

// archiveName matches what pack names its archives.
var archiveName = regexp.MustCompile(`^lmcipher-.+-\w+-\w+\.(tar\.gz|zip)$`)

// writeDist replaces the archives in dist, once all of the new ones are built.
func writeDist(targets []target) error {
	scratch, err := os.MkdirTemp("", "lmcipher-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var archives []file
	for _, t := range targets {
		fmt.Fprintln(os.Stderr, "building", t)
		archive, err := pack(t, filepath.Join(scratch, t.program()))
		if err != nil {
			return err
		}
		archives = append(archives, archive)
	}
	return replaceArchives(dist, archives)
}

// replaceArchives deletes the folder's old archives and checksums, and writes the
// new ones. It leaves any other file alone.
func replaceArchives(folder string, archives []file) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name == checksumFile || archiveName.MatchString(name) {
			if err := os.Remove(filepath.Join(folder, name)); err != nil {
				return err
			}
		}
	}
	var list bytes.Buffer
	for _, archive := range archives {
		if err := archive.save(folder); err != nil {
			return err
		}
		fmt.Fprintf(&list, "%x  %s\n", sha256.Sum256(archive.data), archive.name)
	}
	return os.WriteFile(filepath.Join(folder, checksumFile), list.Bytes(), 0o666)
}

// pack builds t's program at path, and returns its archive.
func pack(t target, path string) (file, error) {
	t.tags = "site"
	if err := t.build(path); err != nil {
		return file{}, err
	}
	version, date, err := versionAndDate(path)
	if err != nil {
		return file{}, err
	}
	files, err := contents(t, path)
	if err != nil {
		return file{}, err
	}
	folder := fmt.Sprintf("lmcipher-%s-%s-%s", version, t.os, t.arch)
	write, extension := writeTar, ".tar.gz"
	if t.os == "windows" {
		write, extension = writeZip, ".zip"
	}
	var archive bytes.Buffer
	err = write(&archive, folder, files, date)
	return file{name: folder + extension, data: archive.Bytes()}, err
}

// versionAndDate returns the version that the program will report, and its commit's date.
func versionAndDate(program string) (version string, date time.Time, err error) {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return "", date, err
	}
	date = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // the earliest date that zip can store, for a tree without git
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			date, err = time.Parse(time.RFC3339, setting.Value)
		}
	}
	return strings.Trim(info.Main.Version, "()"), date, err
}

// contents returns the files of t's archive, given the path of its program.
func contents(t target, program string) ([]file, error) {
	binary, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	ours, err := notices(t.toolchain(), command, nil)
	if err != nil {
		return nil, err
	}
	site, err := os.ReadFile("site/dist/licenses.txt")
	if err != nil {
		return nil, err
	}
	files := []file{{t.program(), binary, true}, {"licenses.txt", ours, false}, {"licenses-site.txt", site, false}}
	for _, pattern := range manualFiles {
		paths, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files = append(files, file{filepath.ToSlash(path), data, false})
		}
	}
	return files, nil
}
