#pragma once

// Comparing slots that another thread may be writing. The caller checks afterwards whether one was,
// and if so drops the result. The portable way reads each word atomically.
//
// On x86-64 the comparisons of `Simd` are used as they are, since C++ has no atomic vector load and
// a lookup would otherwise load sixteen words singly. The C++ model calls that a race, and this
// file is the only place that has one. It is harmless for three reasons. The memory stays mapped.
// Whatever is read gives only a mask of bits, which nothing relies on before the check. And x86-64
// keeps loads in order, so the check comes last as long as the compiler does not move it.

#include <atomic>

#include "../simd/dispatch.h"
#include "atomics.h"

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define MEMBERBENCH_UNLOCKED_VECTORS
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#undef MEMBERBENCH_UNLOCKED_VECTORS
#endif
#endif
#endif

namespace memberbench::detail {

inline Vector16 read_words(const Vector16& slot) {
  const auto* words = reinterpret_cast<const std::uint64_t*>(&slot);
  return Vector16{atomic_read(words[0]), atomic_read(words[1])};
}

inline void write_words(Vector16& slot, Vector16 value) {
  auto* words = reinterpret_cast<std::uint64_t*>(&slot);
  atomic_write(words[0], value[0]);
  atomic_write(words[1], value[1]);
}

// Its functions give the results of those in `Simd`. No later atomic read can precede their reads.
template <class Simd>
struct UnlockedReads {
#ifdef MEMBERBENCH_UNLOCKED_VECTORS
  MEMBERBENCH_INLINE static unsigned match_slots(const Vector16* slots, const Vector16* more,
                                                 Vector16 wanted, Vector16 mask) {
    const unsigned matches = Simd::match_slots(slots, more, wanted, mask);
    std::atomic_thread_fence(std::memory_order_acquire);
    return matches;
  }

  MEMBERBENCH_INLINE static bool any_slot(const Vector16* slots, const Vector16* more,
                                          Vector16 wanted, Vector16 mask) {
    const bool is_found = Simd::any_slot(slots, more, wanted, mask);
    std::atomic_thread_fence(std::memory_order_acquire);
    return is_found;
  }
#else
  static unsigned match_slots(const Vector16* slots, const Vector16* more, Vector16 wanted,
                              Vector16 mask) {
    const auto equals = [&](const Vector16& slot) {
      const auto* words = reinterpret_cast<const std::uint64_t*>(&slot);
      return unsigned{Words{atomic_read(words[0]) & mask[0], atomic_read(words[1]) & mask[1]} ==
                      Words{wanted[0], wanted[1]}};
    };
    unsigned matches = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) matches |= equals(slots[i]) << i | equals(more[i]) << (4 + i);
    return matches;
  }

  static bool any_slot(const Vector16* slots, const Vector16* more, Vector16 wanted,
                       Vector16 mask) {
    return match_slots(slots, more, wanted, mask) != 0;
  }
#endif
};

}  // namespace memberbench::detail

#undef MEMBERBENCH_UNLOCKED_VECTORS
