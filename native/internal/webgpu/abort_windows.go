//go:build cgo && windows && (amd64 || arm64)

package webgpu

/*
#include <stdint.h>
#include <windows.h>

static HANDLE panicked;

// park tells Go of a panic in Rust, and never returns. Rust built for MinGW raises a panic as
// GCC's exception, whose argument begins with a word that names the language.
static LONG CALLBACK park(EXCEPTION_POINTERS *exception) {
	const DWORD gcc_throw = 0x20474343;
	const uint64_t rust = 0x4d4f5a0052555354; // "MOZ\0RUST"
	EXCEPTION_RECORD *record = exception->ExceptionRecord;
	if (record->ExceptionCode == gcc_throw && *(uint64_t *)record->ExceptionInformation[0] == rust && SetEvent(panicked)) {
		Sleep(INFINITE);
	}
	return EXCEPTION_CONTINUE_SEARCH;
}

static int arm(void) {
	panicked = CreateEventW(NULL, TRUE, FALSE, NULL);
	return panicked && AddVectoredExceptionHandler(1, park);
}

static void await_panic(void) { WaitForSingleObject(panicked, INFINITE); }
*/
import "C"

import "sync"

var panics = sync.OnceValue(func() <-chan struct{} {
	if C.arm() == 0 {
		return nil // a panic then ends the process
	}
	panicked := make(chan struct{})
	go func() {
		C.await_panic()
		close(panicked)
	}()
	return panicked
})

// catchAbort makes a thread that is about to abort block for ever, rather than end the process.
// Windows lets no handler see the abort itself, so this catches the library's panic, which comes first.
// The library for arm64 is not built for MinGW, so there the process still ends.
func catchAbort() (aborted <-chan struct{}, disarm func()) { return panics(), func() {} }
