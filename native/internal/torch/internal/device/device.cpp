//go:build torch

#include "device.h"

#include <ATen/Context.h>
#include <ATen/record_function.h>
#include <dlfcn.h>
#include <malloc.h>
#include <torch/version.h>

#include <mutex>
#include <string>

namespace {

// Without this, a CUDA build warns on standard error whenever the driver is too old.
struct Silence : c10::WarningHandler {
  void process(const c10::Warning &) override {}
};

// recorded has a line for each operation. On CUDA, autograd runs them on a thread of its own.
std::string recorded;
std::mutex recorded_mutex;
at::CallbackHandle recorder;

std::unique_ptr<at::ObserverContext> record(const at::RecordFunction &operation) {
  std::lock_guard<std::mutex> lock(recorded_mutex);
  recorded.append(operation.name()).push_back('\n');
  return nullptr;
}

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

void lmcipher_reuse_memory(void) {
  // glibc keeps a thread's emptied heaps, which are 64 MB, only if the padding is as large.
  mallopt(M_TOP_PAD, 64 << 20);
  // Setting that stops this threshold from rising by itself to its limit.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
}

void lmcipher_return_memory(void) { malloc_trim(0); }

const char *lmcipher_version(void) { return TORCH_VERSION; }

// libtorch's own call for this would need CUDA's headers to build.
int lmcipher_gpu(char *name, int size, size_t *memory) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) {
    return 1;
  }
  auto get = reinterpret_cast<int (*)(int *, int)>(dlsym(driver, "cuDeviceGet"));
  auto get_name = reinterpret_cast<int (*)(char *, int, int)>(dlsym(driver, "cuDeviceGetName"));
  auto get_memory = reinterpret_cast<int (*)(size_t *, int)>(dlsym(driver, "cuDeviceTotalMem_v2"));
  int device;
  bool failed = !get || !get_name || !get_memory || get(&device, 0) != 0 || get_name(name, size, device) != 0 ||
                get_memory(memory, device) != 0;
  dlclose(driver);
  return failed;
}

void lmcipher_start_recording(void) {
  recorded.clear();
  recorder = at::addGlobalCallback(at::RecordFunctionCallback(record).scopes({at::RecordScope::FUNCTION}));
}

const char *lmcipher_stop_recording(void) {
  at::removeCallback(recorder);
  return recorded.c_str();
}
