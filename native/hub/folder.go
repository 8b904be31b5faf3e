package hub

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/edsrzf/mmap-go"

	"lmcipher/shared/gpt"
)

// A locator returns the path of one of a model's files.
type locator func(name string) (string, error)

func inFolder(dir string) locator {
	return func(name string) (string, error) { return filepath.Join(dir, name), nil }
}

// read returns what Client.load does, for the files that locate finds. They are
// mapped into memory, which spares a copy of the weights.
func read(locate locator, enough func(*gpt.Model) bool) (models []*Model, loadErr error) {
	type file struct {
		data mmap.MMap
		err  error
	}
	files := map[string]file{}
	defer func() {
		for _, f := range files {
			if f.data != nil {
				_ = f.data.Unmap()
			}
		}
	}()
	folder := func(name string) ([]byte, error) {
		f, ok := files[name]
		if !ok {
			var path string
			if path, f.err = locate(name); f.err == nil {
				f.data, f.err = mapFile(path)
			}
			files[name] = f
		}
		return f.data, f.err
	}
	for model, err := range gpt.Readings(folder) {
		if err != nil {
			loadErr = err
		} else {
			models = append(models, &Model{Model: model})
		}
		if enough(model) {
			break
		}
	}
	return models, loadErr
}

func mapFile(path string) (mmap.MMap, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() == 0 {
		return nil, err // an empty file cannot be mapped
	}
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, nil
}
