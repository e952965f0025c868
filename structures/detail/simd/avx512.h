#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "../hashing/mixing.h"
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
  static constexpr bool kHashesVectors = true;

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

  // Writes what a Hasher with these secrets gives for each of eight keys that has 4 to 16 bytes.
  // Returns a bit for each other key, whose hash is left wrong.
  template <class Batch>
  static std::uint64_t hash_eight(Batch keys, Words secrets, std::uint64_t* hashes) {
    const auto size = [&](std::size_t i) { return std::string_view(keys[i]).size(); };
    const Lanes sizes{size(0), size(1), size(2), size(3), size(4), size(5), size(6), size(7)};
    // Each half of a lane says where one of a key's four_pieces() starts.
    const Lanes step = sizes >> 3 << 2;
    const auto low_starts = reinterpret_cast<__m512i>(step << 32);
    const auto high_starts = reinterpret_cast<__m512i>((sizes - step - 4) | (sizes - 4) << 32);
    const __m512i even = pieces_of(keys[0], keys[2], keys[4], keys[6],
                                   _mm512_maskz_unpacklo_epi64(0xff, low_starts, high_starts));
    const __m512i odd = pieces_of(keys[1], keys[3], keys[5], keys[7],
                                  _mm512_maskz_unpackhi_epi64(0xff, low_starts, high_starts));
    const auto low = reinterpret_cast<Lanes>(_mm512_maskz_unpacklo_epi64(0xff, even, odd));
    const auto high = reinterpret_cast<Lanes>(_mm512_maskz_unpackhi_epi64(0xff, even, odd));
    const Lanes quick = fold_lanes(low ^ secrets.low, high ^ secrets.high);
    _mm512_storeu_si512(hashes,
                        reinterpret_cast<__m512i>(fold_lanes(quick ^ sizes, Lanes{} + kGolden)));
    return _mm512_cmpgt_epu64_mask(reinterpret_cast<__m512i>(sizes - 4), _mm512_set1_epi64(12));
  }

 private:
  using Lanes = std::uint64_t __attribute__((vector_size(64)));

  // Returns four 4-byte pieces from the first 16 bytes of each of four keys.
  static __m512i pieces_of(std::string_view a, std::string_view b, std::string_view c,
                           std::string_view d, __m512i starts) {
    const auto bytes_of = [](std::string_view key) {
      return _mm_maskz_loadu_epi8(first_bytes(key.size()), key.data());
    };
    __m512i bytes = _mm512_castsi128_si512(bytes_of(a));
    bytes = _mm512_inserti32x4(bytes, bytes_of(b), 1);
    bytes = _mm512_inserti32x4(bytes, bytes_of(c), 2);
    bytes = _mm512_inserti32x4(bytes, bytes_of(d), 3);
    const __m512i each_start_four_times =
        _mm512_shuffle_epi8(starts, _mm512_set4_epi32(0x0c0c0c0c, 0x08080808, 0x04040404, 0));
    return _mm512_shuffle_epi8(
        bytes, _mm512_add_epi8(each_start_four_times, _mm512_set1_epi32(0x03020100)));
  }

  // Does fold() in each lane, by long multiplication with digits of 32 bits.
  static Lanes fold_lanes(Lanes a, Lanes b) {
    const auto times = [](Lanes x, Lanes y) {
      return reinterpret_cast<Lanes>(
          _mm512_maskz_mul_epu32(0xff, reinterpret_cast<__m512i>(x), reinterpret_cast<__m512i>(y)));
    };
    const Lanes lowest = times(a, b);
    const Lanes partial = times(a >> 32, b) + (lowest >> 32);
    const Lanes middle = times(a, b >> 32) + (partial & UINT32_MAX);
    const Lanes high = times(a >> 32, b >> 32) + (partial >> 32) + (middle >> 32);
    return high ^ (middle << 32 | (lowest & UINT32_MAX));
  }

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
