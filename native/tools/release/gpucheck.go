package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// maxGPUCheckBytes keeps the archive small enough to send to a rented machine, or to attach to a message.
const maxGPUCheckBytes = 15e6

// gpuCheckScripts maps names in the archive to files of the repository.
var gpuCheckScripts = [][2]string{
	{"check.py", "native/tools/peers/gpu_check.py"},
	{"compare.py", "native/tools/peers/compare.py"},
	{"plain_gpt2.py", "native/tools/peers/plain_gpt2.py"},
}

// vulkanLoaders are libraries, with their Debian packages, that an image made for
// CUDA usually lacks. NVIDIA's Vulkan driver does not start without libEGL.
var vulkanLoaders = [][2]string{{"libvulkan.so.1", "libvulkan1"}, {"libEGL.so.1", "libegl1"}, {"libGLdispatch.so.0", "libglvnd0"}}

// writeGPUCheck writes the archive that checks a back end on another Linux machine
// with this one's architecture. That is libtorch if a version of PyTorch is given,
// and otherwise WebGPU.
func writeGPUCheck(pytorch string) error {
	i := slices.IndexFunc(allTargets, func(t target) bool { return t.isHost() && t.os == "linux" })
	if i < 0 {
		return fmt.Errorf("the GPU check is built on Linux for amd64 or arm64, and this is %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	t, backend, name := allTargets[i], "webgpu", "gpu-check-webgpu"
	if err := t.checkCompiler(); err != nil {
		return err
	}
	var files []file
	var err error
	if pytorch != "" {
		pytorch, _, _ = strings.Cut(pytorch, "+")
		backend, name, t.tags = "torch", "gpu-check-torch-"+pytorch, "torch"
	} else if files, err = loaderFiles(t); err != nil {
		return err
	}

	scratch, err := os.MkdirTemp("", "lmcipher-gpu-check")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	program, overlay := filepath.Join(scratch, t.program()), filepath.Join(scratch, "overlay.json")
	if err := writeOverlayWithoutLanguages(overlay); err != nil {
		return err
	}
	if err := t.build(program, "-overlay="+overlay); err != nil {
		return err
	}
	_, date, err := versionAndDate(program)
	if err != nil {
		return err
	}
	licences, err := notices(t.toolchain(), command, nil)
	if err != nil {
		return err
	}
	settings, _ := json.Marshal(map[string]string{"backend": backend, "pytorch": pytorch}) // strings always marshal
	files = append(files, file{"licenses.txt", licences, false}, file{"settings.json", settings, false})
	for _, pair := range append([][2]string{{t.program(), program}}, gpuCheckScripts...) {
		data, err := os.ReadFile(pair[1])
		if err != nil {
			return err
		}
		files = append(files, file{pair[0], data, pair[0] == t.program() || pair[0] == "check.py"})
	}

	var archive bytes.Buffer
	if err := writeTar(&archive, name, files, date); err != nil {
		return err
	}
	if archive.Len() >= maxGPUCheckBytes {
		return fmt.Errorf("the archive would take %.1f MB, and must stay under %g", float64(archive.Len())/1e6, maxGPUCheckBytes/1e6)
	}
	if err := os.MkdirAll(dist, 0o777); err != nil {
		return err
	}
	return file{name: name + ".tar.gz", data: archive.Bytes()}.save(dist)
}

// writeOverlayWithoutLanguages writes a file for "go build -overlay" that empties
// the embedded n-gram models. Only the solver uses them, and they are most of the program's size.
func writeOverlayWithoutLanguages(path string) error {
	empty, replace := path+".empty", map[string]string{}
	models, _ := filepath.Glob("shared/models/*/*.ngram") // fails only on a malformed pattern
	for _, model := range models {
		replace[model] = empty
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	return errors.Join(err, os.WriteFile(empty, nil, 0o666), os.WriteFile(path, overlay, 0o666))
}

// loaderFiles returns this machine's vulkanLoaders, and their licences.
func loaderFiles(t target) (files []file, err error) {
	for _, loader := range vulkanLoaders {
		library, debianPackage := loader[0], loader[1]
		compiler := strings.Fields(t.compiler())
		path, findErr := exec.Command(compiler[0], append(compiler[1:], "-print-file-name="+library)...).Output()
		data, readErr := os.ReadFile(string(bytes.TrimSpace(path)))
		licence, licenceErr := os.ReadFile(filepath.Join("/usr/share/doc", debianPackage, "copyright"))
		if err := errors.Join(findErr, readErr, licenceErr); err != nil {
			return nil, fmt.Errorf("the archive carries %s from Debian or Ubuntu: apt-get install %s\n%w", library, debianPackage, err)
		}
		files = append(files, file{"loaders/" + library, data, false}, file{"loaders/" + debianPackage + ".copyright", licence, false})
	}
	return files, nil
}
