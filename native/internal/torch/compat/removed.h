// with-libtorch.sh puts this ahead of gotch's C++. gotch wraps nine calls that
// later versions of libtorch changed or removed. lmcipher uses none of them, so
// each becomes an exception.
#pragma once

// These must be read before the macros exist, since they may declare the same names.
#include <torch/script.h>
#include <torch/torch.h>

#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace torch {

template <typename Result = Tensor> Result removed(const std::string &name) {
  throw std::runtime_error(name + " is not in this build of libtorch");
}

using TwoTensors = std::tuple<Tensor, Tensor>;

} // namespace torch

#define _cslt_sparse_mm(...) removed("_cslt_sparse_mm")
#define _scaled_mm(...) removed<torch::TwoTensors>("_scaled_mm")
#define _scaled_mm_out(...) removed<torch::TwoTensors>("_scaled_mm_out")
#define align_tensors(...) removed<std::vector<torch::Tensor>>("align_tensors")
#define cholesky(...) removed("cholesky")
#define cholesky_out(...) removed("cholesky_out")
#define qr(...) removed<torch::TwoTensors>("qr")
#define qr_out(...) removed<torch::TwoTensors>("qr_out")
// This one is a method, so its replacement must start as one.
#define align_as(...) add(torch::removed("align_as"))
