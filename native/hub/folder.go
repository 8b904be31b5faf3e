package hub

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"lmcipher/shared/gpt"
)

// A locator returns the path of one of a model's files.
type locator func(name string) (string, error)

func inFolder(dir string) locator {
	return func(name string) (string, error) { return filepath.Join(dir, name), nil }
}

// Open implements fs.FS.
func (locate locator) Open(name string) (fs.File, error) {
	path, err := locate(name)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// remembered returns a locator that asks for each file only once, since that may
// mean checking or downloading it.
func (locate locator) remembered() locator {
	asked := map[string]func() (string, error){}
	return func(name string) (string, error) {
		if asked[name] == nil {
			asked[name] = sync.OnceValues(func() (string, error) { return locate(name) })
		}
		return asked[name]()
	}
}

// read returns what Client.load does, for the files that locate finds.
func read(locate locator, enough func(*gpt.Model) bool) (models []*Model, loadErr error) {
	for model, err := range gpt.Readings(locate.remembered()) {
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
