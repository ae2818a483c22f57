// Which instruction sets Highway compiles for. It must come before any header of Highway's.
#pragma once

#ifdef __aarch64__
// All of them have NEON, but Highway 1.0 would refuse it, aloud, to those without AES, such as the Raspberry
// Pi 4.
#define HWY_COMPILE_ONLY_STATIC
#endif
// Each target adds to the build's time, and vectors of unknown length cannot sit in arrays.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
