package selmstudy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lmcipher/native/internal/experiment"
	"lmcipher/native/internal/experiment/experimenttest"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
)

var onTiny = Model{Name: tiny.Name, Model: tiny.Model(), Backends: func() ([]backend.Backend, error) { return cpu.Pool(tiny.Model(), 2), nil }}

var study = Memorize{
	Models: []Model{onTiny}, Variants: []string{"original", "sealed"}, Domains: []string{"prose", "random-bytes"},
	Lengths: []int{12}, Dims: []int{64, 2000}, Trials: 2, Set: map[string]float64{"original.max-steps": 12, "attempts": 1},
}

func TestResumedAndShardedRunsEqualOneRun(t *testing.T) {
	trials, whole := 0, t.TempDir()
	count := func() { trials++ }
	report, err := study.Run(t.Context(), experimenttest.Quietly(whole, count))
	if err != nil || trials != 16 || !strings.Contains(report, "| 2 of 2 | –") || !strings.Contains(report, "| 0 of 2 |") {
		t.Fatalf("%d trials, %v\n%s", trials, err, report)
	}
	want := experimenttest.Contents(t, whole)

	trials = 0
	stopped := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := study.Run(ctx, experimenttest.Quietly(stopped, func() {
		if trials++; trials == 5 {
			cancel()
		}
	})); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	// A kill cuts the last line short.
	logs, _ := filepath.Glob(filepath.Join(stopped, "log", "*"))
	data, _ := os.ReadFile(logs[0])
	if err := os.WriteFile(logs[0], data[:len(data)-20], 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := study.Run(t.Context(), experimenttest.Quietly(stopped, count)); err != nil || trials != 17 || !maps.Equal(experimenttest.Contents(t, stopped), want) {
		t.Errorf("resuming: %d trials in all, %v, same files: %v", trials, err, maps.Equal(experimenttest.Contents(t, stopped), want))
	}

	// Each shard works in a folder of its own, and they are then copied together.
	trials = 0
	merged := t.TempDir()
	for shard := 1; shard <= 3; shard++ {
		r := experimenttest.Quietly(t.TempDir(), count)
		r.Shard, r.Shards = shard, 3
		if report, err := study.Run(t.Context(), r); err != nil || report != "" {
			t.Fatalf("shard %d: %q, %v", shard, report, err)
		}
		_ = os.Remove(filepath.Join(merged, "settings.json"))
		if err := os.CopyFS(merged, os.DirFS(r.Dir)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := study.Run(t.Context(), experimenttest.Quietly(merged, count)); err != nil || trials != 16 || !maps.Equal(experimenttest.Contents(t, merged), want) {
		t.Errorf("merging: %d trials in all, %v, same files: %v", trials, err, maps.Equal(experimenttest.Contents(t, merged), want))
	}

	other := experimenttest.Quietly(whole, count)
	other.Seed++
	if _, err := study.Run(t.Context(), other); err == nil || !strings.Contains(err.Error(), `"seed" differs`) || !maps.Equal(experimenttest.Contents(t, whole), want) {
		t.Errorf("with another seed: %v", err)
	}
}

func TestADimensionCanBeAdded(t *testing.T) {
	m := study
	m.Variants, m.Domains, m.Set = []string{"sealed", "compact"}, []string{"prose"}, map[string]float64{"attempts": 1}
	trials, whole, grown := 0, t.TempDir(), t.TempDir()
	run := func(dir string, dims ...int) {
		m.Dims, trials = dims, 0
		if _, err := m.Run(t.Context(), experimenttest.Quietly(dir, func() { trials++ })); err != nil {
			t.Fatal(err)
		}
	}
	run(whole, 64, 2000)
	run(grown, 2000)
	if run(grown, 64); trials != 2 || !maps.Equal(experimenttest.Contents(t, grown), experimenttest.Contents(t, whole)) {
		t.Errorf("%d more trials gave\n%s", trials, experimenttest.Contents(t, grown)["report.md"])
	}
}

func TestASweepRepeatsOnlyTheVariantsThatHaveTheSetting(t *testing.T) {
	list, err := sweep([]string{"original", "compact"}, map[string]float64{"max-steps": 9}, map[string][]float64{"gain": {2, 8}, "compact.chunk": {16, 32}})
	var labels []string
	for _, c := range list {
		labels = append(labels, labelOf(c.name, c.swept))
	}
	want := "original compact,chunk=16,gain=2 compact,chunk=16,gain=8 compact,chunk=32,gain=2 compact,chunk=32,gain=8"
	if err != nil || strings.Join(labels, " ") != want || !maps.Equal(list[2].options.Set, map[string]float64{"max-steps": 9, "gain": 8, "chunk": 16}) {
		t.Errorf("got %q, %v", labels, err)
	}
}

func TestAFailedRowHasNulls(t *testing.T) {
	e := encryption{MessageBytes: 4, Steps: 30, Chunks: 2, CiphertextBytes: 10}
	failed, _ := json.Marshal(e)
	e.Memorised = true
	memorised, _ := json.Marshal(e)
	if !bytes.HasSuffix(failed, []byte(`"steps":null,"chunks":null,"stepsPerChunk":null,"ciphertextBytes":null,"bitsPerByte":null,"coordinates":null,"norm":null}`)) ||
		!bytes.Contains(memorised, []byte(`"steps":30,"chunks":2,"stepsPerChunk":15,"ciphertextBytes":10,"bitsPerByte":20,`)) {
		t.Errorf("got %s and %s", failed, memorised)
	}
}

func TestMessagesAreTheSameHoweverSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "message")
	for saved, want := range map[string]string{
		"\ufeffé\r\nb\r": "é\nb\n", "\xff\xfe\xe9\x00\r\x00\n\x00": "é\n", "\x00\xff\r\n": "\x00\xff\r\n",
	} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readMessages(path); err != nil || string(got[0].text) != want {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
}

func TestSummaryCountsFailuresApart(t *testing.T) {
	success := func(steps int64) encryption {
		return encryption{Memorised: true, Steps: steps, MessageBytes: 1, CiphertextBytes: 4}
	}
	c := summarise([]encryption{success(10), {Steps: 10_000, MessageBytes: 1}, success(20), success(30)})
	// Student's t at 2 degrees of freedom is 4.303, and the standard error is 10/√3.
	if c.failed != 1 || c.trials != 4 || c.steps != 20 || math.Abs(c.interval-24.84) > 0.01 || c.density != 0.25 {
		t.Errorf("got %+v", c)
	}
}

func TestTheGameCatchesWhatLeaks(t *testing.T) {
	dir := t.TempDir()
	files := []string{filepath.Join(dir, "plain"), filepath.Join(dir, "odd")}
	for i, text := range []string{" the same the same", "\x01\xf3Q\x7f\x9b\x02"} {
		if err := os.WriteFile(files[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	g := Game{
		Model: onTiny, Variants: []string{"sealed", "original", Caesar}, Files: files,
		Length: 6, Dim: 1000, Trials: 40, Set: map[string]float64{"check-every": 2},
	}
	var notices []string
	r := experimenttest.Quietly(filepath.Join(dir, "out"), func() {})
	r.Notice = func(s string) { notices = append(notices, s) }
	report, err := g.Run(t.Context(), r)
	if err != nil || len(notices) != 1 || !strings.Contains(notices[0], "at least 160 steps") {
		t.Fatalf("%v, notices %q", err, notices)
	}
	for _, line := range strings.Split(report, "\n")[7:10] {
		cells := strings.Fields(strings.ReplaceAll(line, "|", ""))
		if caught := cells[3] != "0"; caught != (cells[0] != "sealed") {
			t.Errorf("verdict %q in\n%s", line, report)
		}
	}
}

func TestGameMessagesHaveEqualLengths(t *testing.T) {
	model, err := gpt.Load(func(name string) ([]byte, error) { return os.ReadFile("../../../../shared/gpt/testdata/usual/" + name) })
	if err != nil {
		t.Fatal(err)
	}
	byTokens, byBytes, err := Game{Model: Model{Model: model}, Length: 50}.messages(experiment.Run{})
	if err != nil || len(byTokens) != 5 || len(byTokens[0].text) == len(byTokens[4].text) || bytes.Equal(byBytes[0].text, byBytes[1].text) {
		t.Fatalf("%q, %v", byTokens, err)
	}
	for i, m := range byTokens {
		if n := len(model.Tokenizer.Encode(m.text)); n != 50 || len(byBytes[i].text) != len(byBytes[0].text) {
			t.Errorf("%s has %d tokens, and %d bytes when cut by bytes", m.name, n, len(byBytes[i].text))
		}
	}
}
