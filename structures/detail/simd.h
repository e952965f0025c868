#pragma once

// The few vector operations that the structures are written over. Each gives the same result on
// every instruction set, and no structure's layout depends on which one is in use.

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

#include <array>
#include <bit>
#include <cstdint>

#include "memberbench/structures/detail/hash.h"

namespace memberbench::detail {

inline constexpr std::size_t kCacheLine = 64;

#if defined(__AVX2__)
inline constexpr std::string_view kSimdTarget = "AVX2";
#elif defined(__SSE2__)
inline constexpr std::string_view kSimdTarget = "SSE2";
#elif defined(__ARM_NEON)
inline constexpr std::string_view kSimdTarget = "NEON";
#else
inline constexpr std::string_view kSimdTarget = "scalar";
#endif

// Always inlined: GCC takes a function that only prefetches for one without effect, and drops
// calls to it. The empty statement keeps that from happening to the callers too.
[[gnu::always_inline]] inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// One of the cache lines in `bytes` of memory, by the high bits of a hash. Scaling the hash to
// bytes rather than to an index saves each lookup a shift.
template <class Line>
const Line& line_for(std::uint64_t hash, const Line* lines, std::size_t bytes) {
  static_assert(sizeof(Line) == kCacheLine);
  return *reinterpret_cast<const Line*>(reinterpret_cast<const char*>(lines) +
                                        (reduce(hash, bytes) & -kCacheLine));
}

// Bit i is set where bytes[i] == wanted, for i below 16.
inline std::uint32_t match_16(const void* bytes, std::uint8_t wanted) {
#if defined(__SSE2__)
  return _mm_movemask_epi8(
      _mm_cmpeq_epi8(load<__m128i>(bytes), _mm_set1_epi8(static_cast<char>(wanted))));
#elif defined(__ARM_NEON)
  const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
  const uint8x16_t hits = vandq_u8(vceqq_u8(load<uint8x16_t>(bytes), vdupq_n_u8(wanted)), weights);
  return vaddv_u8(vget_low_u8(hits)) | std::uint32_t{vaddv_u8(vget_high_u8(hits))} << 8;
#else
  std::uint32_t mask = 0;
  for (unsigned i = 0; i < 16; ++i) {
    mask |= std::uint32_t{static_cast<const std::uint8_t*>(bytes)[i] == wanted} << i;
  }
  return mask;
#endif
}

// The same for i below 32.
inline std::uint32_t match_32(const void* bytes, std::uint8_t wanted) {
#if defined(__AVX2__)
  return _mm256_movemask_epi8(
      _mm256_cmpeq_epi8(load<__m256i>(bytes), _mm256_set1_epi8(static_cast<char>(wanted))));
#else
  return match_16(bytes, wanted) | match_16(static_cast<const char*>(bytes) + 16, wanted) << 16;
#endif
}

// How many of 15 ascending integers are at most `value`. A sixteenth is read and ignored.
inline unsigned rank_among_15(const void* integers, std::int32_t value) {
  const auto* bytes = static_cast<const char*>(integers);
#if defined(__AVX2__)
  const auto greater = [&](std::size_t half) {
    return _mm256_cmpgt_epi32(load<__m256i>(bytes + 32 * half), _mm256_set1_epi32(value));
  };
  const unsigned mask = _mm256_movemask_epi8(_mm256_packs_epi32(greater(0), greater(1)));
  return std::popcount(~mask & 0x15555555U);  // two bits each, and the sixteenth's on top
#else
  using Four = std::int32_t __attribute__((vector_size(16)));
  const auto greater = [&](std::size_t quarter) {
    return load<Four>(bytes + 16 * quarter) > value;
  };
  const Four sum = greater(0) + greater(1) + greater(2) + (greater(3) & Four{-1, -1, -1, 0});
  return 15 + sum[0] + sum[1] + sum[2] + sum[3];
#endif
}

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

// A cache line of bits. The operations address one bit in each word: word i's is numbered by
// bits [16 + 6i, 22 + 6i) of `positions`.
struct alignas(kCacheLine) BitLine {
  std::array<std::uint64_t, 8> words{};

#if defined(__AVX2__)
  void set(std::uint64_t positions) {
    store(&words[0], load<__m256i>(&words[0]) | mask<0>(positions));
    store(&words[4], load<__m256i>(&words[4]) | mask<4>(positions));
  }

  bool test(std::uint64_t positions) const {
    const __m256i missing = _mm256_andnot_si256(load<__m256i>(&words[0]), mask<0>(positions)) |
                            _mm256_andnot_si256(load<__m256i>(&words[4]), mask<4>(positions));
    return _mm256_testz_si256(missing, missing) != 0;
  }

 private:
  template <int kFirstWord>
  static __m256i mask(std::uint64_t positions) {
    constexpr int kShift = 16 + 6 * kFirstWord;
    const __m256i fields =
        _mm256_srlv_epi64(_mm256_set1_epi64x(static_cast<std::int64_t>(positions)),
                          _mm256_setr_epi64x(kShift, kShift + 6, kShift + 12, kShift + 18));
    return _mm256_sllv_epi64(_mm256_set1_epi64x(1), fields & _mm256_set1_epi64x(63));
  }
#else
  void set(std::uint64_t positions) {
    for (unsigned i = 0; i < 8; ++i)
      words[i] |= std::uint64_t{1} << (positions >> (16 + 6 * i) & 63);
  }

  bool test(std::uint64_t positions) const {
    std::uint64_t all = 1;
    for (unsigned i = 0; i < 8; ++i) all &= words[i] >> (positions >> (16 + 6 * i) & 63);
    return all != 0;
  }
#endif
};

}  // namespace memberbench::detail
