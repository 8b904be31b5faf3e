//go:build torch

package torch

import (
	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend/subspace"
)

// This file runs subspace.Stream on the device, so that only keys are uploaded.
// A word is held in an int32, since libtorch has little unsigned arithmetic.

// uploadStreams returns the keys of n streams, n×2.
func uploadStreams(streams []subspace.Stream) tensor.Tensor {
	keys := make([]int32, 0, 2*len(streams))
	for _, s := range streams {
		keys = append(keys, int32(s[0]), int32(s[1]))
	}
	return tensor.Upload(keys, len(streams), 2)
}

// words is subspace.Stream.Word. The last dimension of streams holds a key, and that
// of indices the numbers of its words. The others broadcast.
func words(streams, indices tensor.Tensor) tensor.Tensor {
	return tensor.KeepResult(func() tensor.Tensor {
		return mix(mix(indices.Add(streams.Narrow(-1, 0, 1))).Xor(streams.Narrow(-1, 1, 1)))
	})
}

func mix(x tensor.Tensor) tensor.Tensor {
	return tensor.KeepResult(func() tensor.Tensor {
		const first, second = 0x85ebca6b - 1<<32, 0xc2b2ae35 - 1<<32
		return xorShift(xorShift(xorShift(x, 16).Times(first), 13).Times(second), 16)
	})
}

// highBits returns x >> n for unsigned words.
func highBits(x tensor.Tensor, n int) tensor.Tensor { return x.ShiftRight(n).And(1<<(32-n) - 1) }

func xorShift(x tensor.Tensor, n int) tensor.Tensor {
	return tensor.KeepResult(func() tensor.Tensor { return x.Xor(highBits(x, n)) })
}

// bitsOfIntegers returns an n×width matrix of floats whose row i has the bits of i, lowest first.
func bitsOfIntegers(n, width int) tensor.Tensor {
	return tensor.As[float32](tensor.Range[int32](n).Reshape(n, 1).ShiftRightEach(tensor.Range[int32](width)).And(1))
}

// signWords returns the words that a row of n signs takes.
func signWords(n int) int { return (n + 31) / 32 }

// signs returns S×rows×cols signs from S streams, as subspace.Stream.Signs does.
// firstWords, S×rows or 1×rows, says at which word each row starts.
func signs(streams, firstWords tensor.Tensor, cols int) tensor.Tensor {
	return tensor.KeepResult(func() tensor.Tensor {
		rows := firstWords.Shape()[1]
		all := words(streams.Reshape(-1, 1, 2), firstWords.Reshape(-1, rows, 1).Add(tensor.Range[int32](signWords(cols))))
		bytes := all.Reshape(-1, 1).ShiftRightEach(tensor.Range[int32](4).Times(8)).And(0xff)
		signsOfBytes := bitsOfIntegers(256, 8).Times(-2).Plus(1)
		return signsOfBytes.Rows(bytes.Reshape(-1)).Reshape(-1, rows, 32*signWords(cols)).Narrow(2, 0, cols)
	})
}

// signMatrices returns a rows×cols matrix of signs from each stream.
func signMatrices(streams tensor.Tensor, rows, cols int) tensor.Tensor {
	return signs(streams, tensor.Range[int32](rows).Times(signWords(cols)).Reshape(1, rows), cols)
}
