package selmstudy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"lmcipher/native/internal/experiment"
	"lmcipher/native/internal/npy"
	"lmcipher/native/internal/safefile"
)

func thetaFile(key string) string { return "theta/" + key + ".npy" }

func writeTheta(f *experiment.Folder, key string, theta []float32) error {
	// A file that is already there is from a trial that was cut off before it was logged.
	return safefile.WriteFile(f.Path(thetaFile(key)), npy.Marshal(theta, 0), safefile.Replace)
}

func readTheta(f *experiment.Folder, key string, dim int) ([]float32, error) {
	path := f.Path(thetaFile(key))
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(data) != npy.HeaderBytes+4*dim {
		return nil, fmt.Errorf("%s is missing or damaged; delete the line for %s from the folder log to run its trial again", path, key)
	}
	theta := make([]float32, dim)
	_, err = binary.Decode(data[npy.HeaderBytes:], binary.LittleEndian, theta)
	return theta, err
}
