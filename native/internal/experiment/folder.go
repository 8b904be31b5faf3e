package experiment

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lmcipher/native/internal/safefile"
)

const settingsFile = "settings.json"

// A folder is an experiment's results on disk. Each process appends to a log
// of its own, so shards need no locks and a kill can only tear a log's last
// line. Results are keyed, so one that was computed twice counts once.
type folder struct {
	Run
	// stamp starts the name of each log, and ties it to the settings.
	stamp   string
	results map[string]json.RawMessage
	log     *os.File
}

type logLine struct {
	Key    string          `json:"key"`
	Result json.RawMessage `json:"result"`
}

// open starts or resumes the experiment that settings describes. If the folder
// holds anything else it is left untouched.
func (f *folder) open(settings map[string]any) error {
	program, err := version()
	if err != nil {
		return err
	}
	settings["seed"], settings["version"] = f.Seed, program
	want, err := json.MarshalIndent(settings, "", " ")
	if err != nil {
		return err
	}
	f.stamp, f.results = fmt.Sprintf("%.6x-", sha256.Sum256(want)), map[string]json.RawMessage{}
	// Listing comes first, so that what another shard writes meanwhile is not taken for a stranger's.
	entries, err := os.ReadDir(f.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	switch have, err := os.ReadFile(filepath.Join(f.Dir, settingsFile)); {
	case err == nil:
		if name := firstDifference(have, want); name == "version" {
			return fmt.Errorf("%s was started by another version of lmcipher, which its %s names; go on with that one, or name another folder with -o", f.Dir, settingsFile)
		} else if name != "" {
			return fmt.Errorf("%s holds results from other settings (%q differs); name another folder with -o", f.Dir, name)
		}
		return f.readLogs()
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }):
		return fmt.Errorf("%s is not empty, and holds no experiment; name another folder with -o", f.Dir)
	}
	return f.write(settingsFile, append(want, '\n'))
}

// firstDifference returns the name of a field in which two JSON objects differ, or "".
func firstDifference(have, want []byte) string {
	var a, b map[string]json.RawMessage
	if json.Unmarshal(have, &a) != nil || json.Unmarshal(want, &b) != nil {
		return settingsFile
	}
	for _, name := range slices.Concat([]string{"experiment", "version", "seed", "trials", "length"}, slices.Sorted(maps.Keys(b)), slices.Sorted(maps.Keys(a))) {
		var x, y bytes.Buffer
		_, _ = json.Compact(&x, a[name]), json.Compact(&y, b[name]) // an absent field stays empty
		if x.String() != y.String() {
			return name
		}
	}
	return ""
}

func (f *folder) readLogs() error {
	dir := filepath.Join(f.Dir, "log")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if filepath.Ext(path) != ".jsonl" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if !strings.HasPrefix(entry.Name(), f.stamp) {
			return fmt.Errorf("%s is from an experiment with other settings, or another version of lmcipher", path)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		lines := bytes.Split(data, []byte("\n"))
		for i, text := range lines[:len(lines)-1] { // what follows the last newline is empty or torn
			var line logLine
			if err := json.Unmarshal(text, &line); err != nil {
				return fmt.Errorf("%s, line %d, is damaged; delete the line to run its trial again", path, i+1)
			}
			f.results[line.Key] = line.Result
		}
	}
	return nil
}

func (f *folder) record(key string, result any) error {
	data, err := json.Marshal(result)
	if err != nil {
		return err
	}
	line, err := json.Marshal(logLine{key, data})
	if err != nil {
		return err
	}
	if f.log == nil {
		dir := filepath.Join(f.Dir, "log")
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if f.log, err = os.CreateTemp(dir, f.stamp+"*.jsonl"); err != nil {
			return err
		}
	}
	_, err = f.log.Write(append(line, '\n'))
	if err = cmp.Or(err, f.log.Sync()); err != nil {
		f.close() // a full disk may have torn the line, which must stay the last
		return err
	}
	f.results[key] = data
	return nil
}

func (f *folder) close() {
	if f.log != nil {
		_ = f.log.Close() // every line has been synced
		f.log = nil
	}
}

func (f *folder) path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// write saves a file whole or not at all. A rerun or another shard writes the same
// bytes, so a file that differs may hold the user's edits, and needs MayReplace.
func (f *folder) write(name string, data []byte) error {
	path := f.path(name)
	err := safefile.WriteFile(path, data, safefile.Create)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := f.MayReplace(path); err != nil {
		return err
	}
	return safefile.WriteFile(path, data, safefile.Replace)
}

// writeLines saves the results of trials as JSON Lines.
func (f *folder) writeLines(name string, trials []trial) error {
	var data []byte
	for _, t := range trials {
		data = append(append(data, f.results[t.key]...), '\n')
	}
	return f.write(name, data)
}

// npyHeader is the size of the header that writeTheta gives a file in NumPy's format 1.0.
const npyHeader = 128

func thetaFile(key string) string { return "theta/" + key + ".npy" }

func (f *folder) writeTheta(key string, theta []float32) error {
	data := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), npyHeader-10)
	data = fmt.Appendf(data, "%-*s\n", npyHeader-11, fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d,), }", len(theta)))
	data, err := binary.Append(data, binary.LittleEndian, theta)
	if err != nil {
		return err
	}
	// A file that is already there is from a trial that was cut off before it was logged.
	return safefile.WriteFile(f.path(thetaFile(key)), data, safefile.Replace)
}

func (f *folder) readTheta(key string, dim int) ([]float32, error) {
	path := f.path(thetaFile(key))
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(data) != npyHeader+4*dim {
		return nil, fmt.Errorf("%s is missing or damaged; delete the line for %s from the folder log to run its trial again", path, key)
	}
	theta := make([]float32, dim)
	_, err = binary.Decode(data[npyHeader:], binary.LittleEndian, theta)
	return theta, err
}
