package webgpu

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// A dirtyDriver fills new buffers with NaN. They are otherwise zeros, which hides a
// kernel that reads what an earlier program has left in the pool.
type dirtyDriver struct{ driver }

func (d dirtyDriver) newBuffer(use usage, floats int) (resource, error) {
	memory, err := d.driver.newBuffer(use, floats)
	if err == nil {
		err = d.write(buffer{allocation: &allocation{memory: memory}}, cast[byte](slices.Repeat([]float32{float32(math.NaN())}, floats)))
	}
	return memory, err
}

func TestNoResultDependsOnWhatABufferHeldBefore(t *testing.T) {
	g := device(t)
	clean := g.driver
	g.driver = dirtyDriver{clean}
	defer func() { g.driver = clean }()
	conform(t, New, func(name string) bool {
		return strings.HasSuffix(name, "/narrow-relu") && !strings.Contains(name, "low-gain")
	})
}
