#pragma once

// Code takes on the instruction set of the function that it is inlined into, so dispatch.h needs
// all of a batch call inlined. GCC's `flatten` does that, unless it meets an `always_inline` on the
// way. Clang's goes only one call deep, so there each function on the way is marked.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define MEMBERBENCH_INLINE __attribute__((always_inline))
#else
#define MEMBERBENCH_INLINE
#endif
