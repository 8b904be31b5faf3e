//go:build torch

#include "device.h"

#include <ATen/Context.h>
#include <dlfcn.h>
#include <torch/version.h>

namespace {

// Without this, a CUDA build warns on standard error whenever the driver is too old.
struct Silence : c10::WarningHandler {
  void process(const c10::Warning &) override {}
};

} // namespace

int lmcipher_prepare(void) {
  static Silence silence;
  c10::WarningUtils::set_warning_handler(&silence);
  try {
    // Float32 is the default, but TORCH_ALLOW_TF32_CUBLAS_OVERRIDE changes that.
    at::globalContext().setFloat32MatmulPrecision("highest");
    return at::globalContext().allowTF32CuBLAS();
  } catch (const std::exception &) {
    return 1;
  }
}

const char *lmcipher_version(void) { return TORCH_VERSION; }

// libtorch's own call for this would need CUDA's headers to build.
int lmcipher_gpu_name(char *name, int size) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) {
    return 1;
  }
  auto get = reinterpret_cast<int (*)(int *, int)>(dlsym(driver, "cuDeviceGet"));
  auto get_name = reinterpret_cast<int (*)(char *, int, int)>(dlsym(driver, "cuDeviceGetName"));
  int device;
  bool failed = !get || !get_name || get(&device, 0) != 0 || get_name(name, size, device) != 0;
  dlclose(driver);
  return failed;
}
