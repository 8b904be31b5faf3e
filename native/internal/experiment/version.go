package experiment

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"
)

// version names the code that is running, since other code may give other results.
// Builds of one commit share a name; any other build is known by its own hash.
var version = sync.OnceValues(func() (string, error) {
	name := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		name = info.Main.Version
	}
	if name != "(devel)" && !strings.HasSuffix(name, "+dirty") {
		return name, nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer program.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, program)
	return fmt.Sprintf("%s %.6x", name, sum.Sum(nil)), err
})
