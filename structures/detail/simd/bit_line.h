#pragma once

#include <array>
#include <cstdint>

#include "../../pipeline.h"
#include "../bytes.h"
#include "intrinsics.h"

namespace memberbench::detail {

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
