package main

import (
	"strings"
	"testing"
)

func TestTypesFollowTheJSON(t *testing.T) {
	const want = header + `export interface Calls {
  grow: { args: string; result: Tree; progress: number };
  plain: { args: null; result: string[]; progress: never };
}

/** lmcipher/wasm/browser/internal/tsgen/testdata/calls.colour */
export type Colour = "blue" | "red";

/** lmcipher/wasm/browser/internal/tsgen/testdata/calls.tree */
export interface Tree {
  data: Bytes;
  depth?: number;
  colour: Colour;
  children?: Tree[];
  place: [number, number];
  label: string;
  flags?: Record<string, boolean>;
}
`
	if got, err := generate("./testdata/calls"); got != want || err != nil {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestTypesThatCannotBeDerivedAreRefused(t *testing.T) {
	_, err := generate("./testdata/faulty")
	for _, want := range []string{"Untagged needs a json tag", "both be named Item", "time.Time chooses its own JSON", "has no TypeScript type"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
