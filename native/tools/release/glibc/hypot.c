// wgpu calls hypot and hypotf, which glibc gave new symbol versions in 2.35.
// Defining them by cabs, the same function under an old version, lets the
// archives run on the 2.34 of RHEL 9 and Amazon Linux 2023. -fno-builtin keeps
// the compiler from turning cabs back into hypot.
#include <complex.h>

#pragma GCC visibility push(hidden)

double hypot(double x, double y) { return cabs(CMPLX(x, y)); }

float hypotf(float x, float y) { return cabsf(CMPLXF(x, y)); }
