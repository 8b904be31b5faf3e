package experiment

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lmcipher/native/internal/experiment/figure"
	"lmcipher/native/internal/safefile"
)

const settingsFile = "settings.json"

// A Folder is an experiment's results on disk. Each process appends to a log
// of its own, so shards need no locks and a kill can only cut short a log's last
// line. Results are keyed, so one that was computed twice counts once.
type Folder struct {
	Run
	// settingsHash starts the name of each log, so that logs of other settings are noticed.
	settingsHash string
	results      map[string]json.RawMessage
	log          *os.File
}

type logLine struct {
	Key    string          `json:"key"`
	Result json.RawMessage `json:"result"`
}

// Open starts or resumes the experiment that settings describes. If the folder
// holds anything else it is left untouched. The settings named in growing may differ
// from the saved ones, which they replace: they must only add trials.
func (f *Folder) Open(settings map[string]any, growing ...string) error {
	program, err := version()
	if err != nil {
		return err
	}
	settings["seed"], settings["version"] = f.Seed, program
	want, err := json.MarshalIndent(settings, "", " ")
	if err != nil {
		return err
	}
	want = append(want, '\n')
	fixed := maps.Clone(settings)
	maps.DeleteFunc(fixed, func(name string, _ any) bool { return slices.Contains(growing, name) })
	hashed, _ := json.Marshal(fixed) // it is part of what was just encoded
	f.settingsHash, f.results = fmt.Sprintf("%.6x-", sha256.Sum256(hashed)), map[string]json.RawMessage{}
	// Listing comes first, so that what another shard writes meanwhile is not taken for an unrelated file.
	entries, err := os.ReadDir(f.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	switch have, err := os.ReadFile(filepath.Join(f.Dir, settingsFile)); {
	case err == nil:
		if name := firstDifference(have, want, growing); name == "version" {
			return fmt.Errorf("%s was started by another version of lmcipher, which its %s names; go on with that one, or name another folder with -o", f.Dir, settingsFile)
		} else if name != "" {
			return fmt.Errorf("%s holds results from other settings (%q differs); name another folder with -o", f.Dir, name)
		}
		if err := f.readLogs(); err != nil || firstDifference(have, want, nil) == "" {
			return err
		}
		return safefile.WriteFile(f.Path(settingsFile), want, safefile.Replace)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }):
		return fmt.Errorf("%s is not empty, and holds no experiment; name another folder with -o", f.Dir)
	}
	return f.write(settingsFile, want)
}

// Saved decodes a setting of the folder's earlier runs into value, which it leaves
// alone if there were none. Open reports settings that cannot be read.
func (f *Folder) Saved(name string, value any) {
	var settings map[string]json.RawMessage
	if data, err := os.ReadFile(f.Path(settingsFile)); err == nil && json.Unmarshal(data, &settings) == nil {
		_ = json.Unmarshal(settings[name], value)
	}
}

// firstDifference returns the name of a field in which two JSON objects differ, or "".
func firstDifference(have, want []byte, ignored []string) string {
	var a, b map[string]json.RawMessage
	if json.Unmarshal(have, &a) != nil || json.Unmarshal(want, &b) != nil {
		return settingsFile
	}
	for _, name := range slices.Concat([]string{"experiment", "version", "seed", "trials", "length"}, slices.Sorted(maps.Keys(b)), slices.Sorted(maps.Keys(a))) {
		var x, y bytes.Buffer
		_, _ = json.Compact(&x, a[name]), json.Compact(&y, b[name]) // an absent field stays empty
		if x.String() != y.String() && !slices.Contains(ignored, name) {
			return name
		}
	}
	return ""
}

func (f *Folder) readLogs() error {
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
		if !strings.HasPrefix(entry.Name(), f.settingsHash) {
			return fmt.Errorf("%s is from an experiment with other settings, or another version of lmcipher", path)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		lines := bytes.Split(data, []byte("\n"))
		for i, text := range lines[:len(lines)-1] { // what follows the last newline is empty or cut short
			var line logLine
			if err := json.Unmarshal(text, &line); err != nil {
				return fmt.Errorf("%s, line %d, is damaged; delete the line to run its trial again", path, i+1)
			}
			f.results[line.Key] = line.Result
		}
	}
	return nil
}

func (f *Folder) record(key string, result any) error {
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
		if f.log, err = os.CreateTemp(dir, f.settingsHash+"*.jsonl"); err != nil {
			return err
		}
	}
	_, err = f.log.Write(append(line, '\n'))
	if err = cmp.Or(err, f.log.Sync()); err != nil {
		f.Close() // a full disk may have cut the line short, which must stay the last
		return err
	}
	f.results[key] = data
	return nil
}

// Close ends the log of this process.
func (f *Folder) Close() {
	if f.log != nil {
		_ = f.log.Close() // every line has been synced
		f.log = nil
	}
}

// Path returns where the file with the given name, written with slashes, is.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// Write saves a file whole or not at all. It replaces what an earlier run wrote,
// but any other contents may be the user's edits, and need MayReplace.
func (f *Folder) Write(name string, data []byte) error {
	if err := f.write(name, data); err != nil {
		return err
	}
	return safefile.WriteFile(f.receipt(data), nil, safefile.Replace)
}

// receipt returns the path of an empty file, which exists if a run wrote these contents.
func (f *Folder) receipt(data []byte) string {
	return f.Path(fmt.Sprintf("log/%.16x.written", sha256.Sum256(data)))
}

func (f *Folder) write(name string, data []byte) error {
	path := f.Path(name)
	err := safefile.WriteFile(path, data, safefile.Create)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	old, readErr := os.ReadFile(path)
	if readErr == nil && bytes.Equal(old, data) {
		return nil
	}
	if _, err := os.Stat(f.receipt(old)); readErr != nil || err != nil {
		if err := f.MayReplace(path); err != nil {
			return err
		}
	}
	return safefile.WriteFile(path, data, safefile.Replace)
}

// WriteChart draws a chart, and saves it as SVG.
func (f *Folder) WriteChart(name string, c figure.Chart) error {
	svg, err := c.SVG()
	if err != nil {
		return fmt.Errorf("drawing %s: %w", name, err)
	}
	return f.Write(name, svg)
}

// WriteLines saves the results of trials as JSON Lines.
func (f *Folder) WriteLines(name string, trials []Trial) error {
	var data []byte
	for _, t := range trials {
		data = append(append(data, f.results[t.Key]...), '\n')
	}
	return f.Write(name, data)
}
