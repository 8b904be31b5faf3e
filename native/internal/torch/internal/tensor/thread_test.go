//go:build torch

package tensor

import (
	"math"
	"strings"
	"testing"
)

func TestAProductInTF32IsRefused(t *testing.T) {
	inTF32 := func(a, b Tensor) Tensor {
		values := Download[float32](a)
		for i, x := range values {
			values[i] = math.Float32frombits(math.Float32bits(x) &^ (1<<13 - 1))
		}
		return Upload(values, a.Shape()...).MatMul(b)
	}
	if err := Run(t.Context(), func() error { return checkFloat32(Tensor.MatMul) }); err != nil {
		t.Errorf("in float32: %v", err)
	}
	if err := Run(t.Context(), func() error { return checkFloat32(inTF32) }); err == nil || !strings.Contains(err.Error(), "precision") {
		t.Errorf("in TF32: %v", err)
	}
}
