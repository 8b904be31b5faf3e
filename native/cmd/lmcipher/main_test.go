package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"lmcipher/native/internal/safefile"
	"lmcipher/native/internal/webgpu"
	"lmcipher/shared/vectors"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"lmcipher": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Condition: func(name string) (bool, error) {
			if name != "webgpu" {
				return false, fmt.Errorf("unknown condition %s", name)
			}
			_, _, err := webgpu.Probe()
			return err == nil || os.Getenv("LMCIPHER_REQUIRE_BACKENDS") != "", nil // in CI it must be there
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HF_HOME", filepath.Join(env.WorkDir, "hf"))
			env.Setenv("HF_HUB_OFFLINE", "1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// fails STATUS ARGS... runs lmcipher, which must exit so, with one line of error and no data.
			"fails": func(ts *testscript.TestScript, _ bool, args []string) {
				var exit *exec.ExitError
				if err := ts.Exec("lmcipher", args[1:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
				if text := ts.ReadFile("stderr"); !strings.HasPrefix(text, "lmcipher: ") || strings.Count(text, "\n") != 1 || ts.ReadFile("stdout") != "" {
					ts.Fatalf("want one line on stderr and nothing on stdout")
				}
			},
			// exits STATUS ARGS... runs lmcipher, which must exit so.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				var exit *exec.ExitError
				if err := ts.Exec("lmcipher", args[1:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
			// private FILE checks that only its owner can use it.
			"private": func(ts *testscript.TestScript, _ bool, args []string) {
				file, err := os.Open(ts.MkAbs(args[0]))
				ts.Check(err)
				defer file.Close()
				if !safefile.IsPrivate(file) {
					ts.Fatalf("others can use %s", args[0])
				}
			},
			// cat FILE... prints the files, on systems that have no such program too.
			"cat": func(ts *testscript.TestScript, _ bool, args []string) {
				for _, name := range args {
					_, _ = fmt.Fprint(ts.Stdout(), ts.ReadFile(name))
				}
			},
			// tidy checks that no temporary file is left.
			"tidy": func(ts *testscript.TestScript, _ bool, _ []string) {
				if left, _ := filepath.Glob(ts.MkAbs(".lmcipher-*")); len(left) > 0 {
					ts.Fatalf("left behind: %v", left)
				}
			},
		},
	})
}

func TestVectors(t *testing.T) {
	all, err := vectors.For("tiny")
	if err != nil || len(all) == 0 {
		t.Fatalf("%d vectors, %v", len(all), err)
	}
	messages := map[string]string{
		"format": "not a valid ciphertext", "key": "wrong key", "damaged": "ciphertext is damaged", "digest": "digest", "model": "wrong model",
	}
	testscript.Run(t, testscript.Params{
		Files: scriptsFor(t, all, messages),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"released": func(ts *testscript.TestScript, _ bool, args []string) {
				i, _ := strconv.Atoi(args[0])
				ts.Check(all[i].Check(all[i].Expect, []byte(ts.ReadFile("stdout"))))
			},
		},
	})
}

// scriptsFor writes a script for each vector, since a passphrase needs testscript's terminal.
func scriptsFor(t *testing.T, all []vectors.Vector, messages map[string]string) (paths []string) {
	dir := t.TempDir()
	for i, v := range all {
		path := filepath.Join(dir, v.Name)
		script := fmt.Sprintf("exec lmcipher decrypt -k secret '%s'\n", path)
		if v.Passphrase != "" {
			script = strings.Replace(script, "-k secret", "-p", 1)
		}
		if v.Expect != "success" {
			script = fmt.Sprintf("! %sstderr '%s'\n", script, messages[v.Expect])
		}
		if v.Passphrase != "" {
			script = "[!linux] [!darwin] skip\nttyin secret\n" + script
		}
		script += fmt.Sprintf("released %d\n-- secret --\n%s%s\n", i, v.Key, v.Passphrase)
		if err := errors.Join(os.WriteFile(path, v.Ciphertext, 0o600), os.WriteFile(path+".txt", []byte(script), 0o600)); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path+".txt")
	}
	return paths
}
