#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "avx2.h"
#include "intrinsics.h"

#if defined(__AVX512BW__) && defined(__AVX512VL__) && defined(__BMI2__)
#define MEMBERBENCH_HAS_AVX512

namespace memberbench::detail {

// The operations of Avx2, with the same results. Those on a whole cache line take one comparison,
// and a short key takes one load. They gain too little to repay a third copy of each batch call, so
// they are used only where the compiler's flags allow them.
//
// The forms with a mask of all ones stand for the plain ones, about which GCC 12 warns falsely.
struct Avx512 : Avx2 {
  static unsigned rank_among_15(const void* integers, std::int32_t value) {
    const unsigned at_most = _mm512_mask_cmple_epi32_mask(0x7fff, _mm512_loadu_si512(integers),
                                                          _mm512_set1_epi32(value));
    return static_cast<unsigned>(std::popcount(at_most));
  }

  static void set_bits(std::uint64_t* words, std::uint64_t positions) {
    _mm512_storeu_si512(words, _mm512_loadu_si512(words) | line_bits(positions));
  }

  static bool test_bits(const std::uint64_t* words, std::uint64_t positions) {
    return _mm512_testn_epi64_mask(_mm512_loadu_si512(words), line_bits(positions)) == 0;
  }

  static Vector16 pieces_with_size(const char* key, std::size_t size) {
    // Byte 15 is beyond the key, so it can bring the size to the shuffle.
    static constexpr auto kRecipes = [] {
      struct Recipe {
        std::array<std::uint8_t, 16> padding;
        std::array<std::uint8_t, 16> places;
      };
      std::array<Recipe, 16> recipes{};
      for (std::uint8_t length = 0; length < 16; ++length) {
        recipes[length].padding[15] = length;
        recipes[length].places = kPieceBytes[length];
        recipes[length].places[8] = 15;
      }
      return recipes;
    }();
    const __m128i bytes =
        _mm_mask_loadu_epi8(load<__m128i>(&kRecipes[size].padding), first_bytes(size), key);
    return reinterpret_cast<Vector16>(
        _mm_shuffle_epi8(bytes, load<__m128i>(&kRecipes[size].places)));
  }

  static bool same_short_key(const char* stored, const char* key, std::size_t size) {
    return _mm_mask_cmpneq_epi8_mask(first_bytes(size),
                                     _mm_maskz_loadu_epi8(first_bytes(size), key),
                                     load<__m128i>(stored)) == 0;
  }

  static bool any_slot(const Vector16* slots, const Vector16* more, Vector16 wanted,
                       Vector16 mask) {
    const unsigned halves =
        _mm512_kunpackb(equal_halves(slots, wanted, mask), equal_halves(more, wanted, mask));
    return (halves & halves >> 1 & 0x5555) != 0;
  }

  static std::uint64_t match_line(const void* line, Vector16 wanted, const std::uint8_t* indexes) {
    return _mm512_cmpeq_epi8_mask(
        _mm512_shuffle_epi8(four_times(wanted), _mm512_loadu_si512(indexes)),
        _mm512_loadu_si512(line));
  }

 private:
  // A load under this mask touches no later byte, even on a page that is not mapped.
  static __mmask16 first_bytes(std::size_t count) {
    return static_cast<__mmask16>(_bzhi_u32(~0U, static_cast<unsigned>(count)));
  }

  static __m512i four_times(Vector16 bytes) {
    return _mm512_maskz_broadcast_i32x4(0xffff, reinterpret_cast<__m128i>(bytes));
  }

  static __mmask8 equal_halves(const Vector16* slots, Vector16 wanted, Vector16 mask) {
    return _mm512_cmpeq_epi64_mask(_mm512_loadu_si512(slots) & four_times(mask),
                                   four_times(wanted));
  }

  static __m512i line_bits(std::uint64_t positions) {
    const __m512i fields =
        _mm512_maskz_srlv_epi64(0xff, _mm512_set1_epi64(static_cast<std::int64_t>(positions)),
                                _mm512_setr_epi64(16, 22, 28, 34, 40, 46, 52, 58));
    return _mm512_maskz_rolv_epi64(0xff, _mm512_set1_epi64(1), fields);
  }
};

}  // namespace memberbench::detail

#endif
