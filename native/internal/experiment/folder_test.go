package experiment

import (
	"strings"
	"testing"
)

func TestResultsOfAnotherVersionAreRefused(t *testing.T) {
	f := Folder{Run: Run{Dir: t.TempDir()}}
	if err := f.Open(map[string]any{}); err != nil {
		t.Fatal(err)
	}
	defer func(own func() (string, error)) { version = own }(version)
	version = func() (string, error) { return "v9.9.9", nil }
	if err := f.Open(map[string]any{}); err == nil || !strings.Contains(err.Error(), "another version") {
		t.Errorf("with another version: %v", err)
	}
}
