#pragma once

// Searching a few bytes or integers at once.

#include <bit>
#include <cstdint>

#include "../bytes.h"
#include "intrinsics.h"

namespace memberbench::detail {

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

// Returns how many of 15 ascending integers are at most `value`. A sixteenth is read and ignored.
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

}  // namespace memberbench::detail
