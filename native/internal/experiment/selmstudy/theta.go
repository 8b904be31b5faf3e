package selmstudy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"lmcipher/native/internal/experiment"
	"lmcipher/native/internal/safefile"
)

// npyHeader is the size in bytes of the header that writeTheta gives a file in NumPy's format 1.0.
const npyHeader = 128

func thetaFile(key string) string { return "theta/" + key + ".npy" }

func writeTheta(f *experiment.Folder, key string, theta []float32) error {
	data := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), npyHeader-10)
	data = fmt.Appendf(data, "%-*s\n", npyHeader-11, fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d,), }", len(theta)))
	data, err := binary.Append(data, binary.LittleEndian, theta)
	if err != nil {
		return err
	}
	// A file that is already there is from a trial that was cut off before it was logged.
	return safefile.WriteFile(f.Path(thetaFile(key)), data, safefile.Replace)
}

func readTheta(f *experiment.Folder, key string, dim int) ([]float32, error) {
	path := f.Path(thetaFile(key))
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
