#pragma once

// The operations on a PackedSet's 16-byte slots.

#include <bit>
#include <cstdint>

#include "../bytes.h"
#include "intrinsics.h"

namespace memberbench::detail {

// Sixteen bytes that stay in a vector register.
using Vector16 = std::uint64_t __attribute__((vector_size(16)));

// four_pieces() with the size in place of byte 8, which below 16 bytes is a repeat of another.
inline Vector16 pieces_with_size(const char* key, std::size_t size) {
  using Pieces = std::uint32_t __attribute__((vector_size(16)));
  using Bytes = std::uint8_t __attribute__((vector_size(16)));
  const auto [a, b, c, d] = four_pieces(key, size);
  auto bytes = reinterpret_cast<Bytes>(Pieces{a, b, c, d});
  bytes[8] = static_cast<std::uint8_t>(size);
#if defined(__AVX2__)
  asm("" : "+x"(bytes));  // else GCC builds the halves a second time in scalar registers
#endif
  return reinterpret_cast<Vector16>(bytes);
}

// Compares groups of four slots with `wanted`, in the bits of `mask`.
class SlotMatcher {
 public:
#if defined(__AVX2__)
  SlotMatcher(Vector16 wanted, Vector16 mask)
      : wanted_(_mm256_broadcastsi128_si256(reinterpret_cast<__m128i>(wanted))),
        mask_(_mm256_broadcastsi128_si256(reinterpret_cast<__m128i>(mask))) {}

  // Bit i is set where slots[i] matches.
  unsigned which(const Vector16* slots) const {
    const __m256i whole = _mm256_cmpeq_epi64(halves(slots), _mm256_set1_epi64x(-1));
    return _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_permute4x64_epi64(whole, 0b11'01'10'00)));
  }

  // The same for two groups: bits 4 to 7 are those of `more`.
  unsigned which(const Vector16* slots, const Vector16* more) const {
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    return _mm256_movemask_ps(
        _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(lanes(slots, more), order)));
  }

  bool any(const Vector16* slots, const Vector16* more) const {
    return _mm256_movemask_epi8(lanes(slots, more)) != 0;
  }

 private:
  __m256i lanes(const Vector16* slots, const Vector16* more) const {
    return _mm256_cmpeq_epi32(_mm256_packs_epi16(halves(slots), halves(more)),
                              _mm256_set1_epi64x(-1));
  }

  __m256i halves(const Vector16* slots) const {
    return _mm256_packs_epi32(_mm256_cmpeq_epi64(load<__m256i>(slots) & mask_, wanted_),
                              _mm256_cmpeq_epi64(load<__m256i>(slots + 2) & mask_, wanted_));
  }

  __m256i wanted_;
  __m256i mask_;
#else
  SlotMatcher(Vector16 wanted, Vector16 mask) : wanted_(wanted), mask_(mask) {}

  unsigned which(const Vector16* slots) const {
    unsigned matches = 0;
    for (unsigned i = 0; i < 4; ++i) {
      const Vector16 difference = (slots[i] & mask_) ^ wanted_;
      matches |= unsigned{(difference[0] | difference[1]) == 0} << i;
    }
    return matches;
  }

  unsigned which(const Vector16* slots, const Vector16* more) const {
    return which(slots) | which(more) << 4;
  }
  bool any(const Vector16* slots, const Vector16* more) const { return which(slots, more) != 0; }

 private:
  Vector16 wanted_;
  Vector16 mask_;
#endif
};

// Xors `bits` into one of two groups of four slots, by the lowest bit of `chosen` as
// SlotMatcher::which() numbers them. The groups may be the same.
//
// With AVX2 all eight are written. A store whose address waits for a cache miss holds up the loads
// of the operations that follow; these addresses are known at once.
inline void toggle_slot(Vector16* slots, Vector16* more, unsigned chosen, Vector16 bits) {
#if defined(__AVX2__)
  const __m256i lowest = _mm256_set1_epi32(static_cast<int>(chosen & -chosen));
  const __m256i twice = _mm256_broadcastsi128_si256(reinterpret_cast<__m128i>(bits));
  const auto toggle_two = [&](Vector16* two, int bit) {
    const __m256i own = _mm256_setr_epi32(bit, bit, bit, bit, 2 * bit, 2 * bit, 2 * bit, 2 * bit);
    store(two, load<__m256i>(two) ^ (twice & _mm256_cmpeq_epi32(lowest, own)));
  };
  toggle_two(slots, 1);
  toggle_two(slots + 2, 4);
  toggle_two(more, 16);
  toggle_two(more + 2, 64);
#else
  const unsigned i = std::countr_zero(chosen);
  (i < 4 ? slots : more)[i % 4] ^= bits;
#endif
}

}  // namespace memberbench::detail
