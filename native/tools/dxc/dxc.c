// Compiles HLSL compute shaders with DXC, Microsoft's compiler, and fails if it refuses any.
// .ci/shaders builds this for Windows, beside dxcompiler.dll and dxil.dll.
//
//	dxc FILE...

#include <stdio.h>
#include <windows.h>

// MinGW has no dxcapi.h, so the parts of it that are used here are declared again.
// Each interface is a pointer to a table of methods, of which IUnknown's three come first.
static const GUID compiler_class = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID compiler_id = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID result_id = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

typedef struct {
  const void *text;
  SIZE_T size;
  UINT code_page;
} DxcBuffer;

typedef struct {
  void *unknown[3];
  const char *(*GetBufferPointer)(void *self);
  SIZE_T (*GetBufferSize)(void *self);
} *IDxcBlob;

typedef struct {
  void *unknown[3];
  HRESULT (*GetStatus)(void *self, HRESULT *status);
  void *GetResult;
  HRESULT (*GetErrorBuffer)(void *self, IDxcBlob **messages);
} *IDxcOperationResult;

typedef struct {
  void *unknown[3];
  HRESULT (*Compile)(void *self, const DxcBuffer *, LPCWSTR *arguments, UINT32 count, void *includer, REFIID, IDxcOperationResult **);
} *IDxcCompiler3;

HRESULT DxcCreateInstance(REFCLSID, REFIID, IDxcCompiler3 **);

// compiles prints the compiler's messages if it fails.
static BOOL compiles(IDxcCompiler3 *compiler, const char *path) {
  static char text[1 << 20];
  FILE *file = fopen(path, "rb");
  if (file == NULL) {
    return FALSE;
  }
  DxcBuffer source = {text, fread(text, 1, sizeof text, file), CP_UTF8};
  fclose(file);

  // naga writes the HLSL of 2018, and -Ges is strict.
  LPCWSTR arguments[] = {L"-E", L"main", L"-T", L"cs_6_0", L"-Ges", L"-HV", L"2018"};
  IDxcOperationResult *result;
  HRESULT status;
  if (FAILED((*compiler)->Compile(compiler, &source, arguments, ARRAYSIZE(arguments), NULL, &result_id, &result)) ||
      FAILED((*result)->GetStatus(result, &status))) {
    return FALSE;
  }
  IDxcBlob *messages;
  if (FAILED(status) && SUCCEEDED((*result)->GetErrorBuffer(result, &messages))) {
    fwrite((*messages)->GetBufferPointer(messages), 1, (*messages)->GetBufferSize(messages), stderr);
  }
  return SUCCEEDED(status);
}

int main(int count, char **paths) {
  IDxcCompiler3 *compiler;
  if (FAILED(DxcCreateInstance(&compiler_class, &compiler_id, &compiler))) {
    fputs("dxc: the compiler does not start\n", stderr);
    return 1;
  }
  int status = 0;
  for (int i = 1; i < count; i++) {
    if (!compiles(compiler, paths[i])) {
      fprintf(stderr, "dxc: cannot compile %s\n", paths[i]);
      status = 1;
    }
  }
  return status;
}
