#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Those that return an int return 0 on success.
int lmcipher_prepare(void);
const char *lmcipher_version(void);
int lmcipher_gpu_name(char *name, int size);

#ifdef __cplusplus
}
#endif
