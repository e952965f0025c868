#pragma once

// Code takes on the instruction set of the function that it is inlined into, so dispatch.h needs
// all of a batch call inlined. GCC's `flatten` does that, unless it meets an `always_inline` on the
// way. Clang's goes only one call deep, so there each function on the way is marked.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define MEMBERBENCH_INLINE __attribute__((always_inline))
#else
#define MEMBERBENCH_INLINE
#endif

// Under a sanitizer, GCC would take many minutes over a whole search in one piece.
#ifdef __SANITIZE_ADDRESS__
#define MEMBERBENCH_FLATTEN
#else
#define MEMBERBENCH_FLATTEN [[gnu::flatten]]
#endif
