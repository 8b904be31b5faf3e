#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Those that return an int return 0 on success.
int lmcipher_prepare(void);
void lmcipher_reuse_memory(void);
void lmcipher_return_memory(void);
const char *lmcipher_version(void);
int lmcipher_gpu(char *name, int size, size_t *memory);
void lmcipher_start_recording(void);
const char *lmcipher_stop_recording(void);

#ifdef __cplusplus
}
#endif
