#pragma once

#include <bit>
#include <cstdint>

#include "baseline.h"
#include "intrinsics.h"

#if defined(__x86_64__)
#define MEMBERBENCH_AVX2 [[gnu::target("avx2")]]
#define MEMBERBENCH_BMI2 [[gnu::target("bmi2")]]

namespace memberbench::detail {

// The operations of Baseline, with the same results, in AVX2. They compile under any flags. No
// public one takes or returns a 32-byte vector, because the flags decide how that is passed.
struct Avx2 : Baseline {
  MEMBERBENCH_AVX2 static std::uint32_t match_32(const void* bytes, std::uint8_t wanted) {
    return top_bits(_mm256_cmpeq_epi8(read(bytes), _mm256_set1_epi8(static_cast<char>(wanted))));
  }

  MEMBERBENCH_AVX2 static std::uint32_t match_32_bytes(const char* a, const char* b) {
    return top_bits(_mm256_cmpeq_epi8(read(a), read(b)));
  }

  MEMBERBENCH_AVX2 static unsigned rank_among_15(const void* integers, std::int32_t value) {
    const __m256i values = _mm256_set1_epi32(value);
    const std::uint32_t greater = top_bits(_mm256_packs_epi32(
        _mm256_cmpgt_epi32(read(integers), values), _mm256_cmpgt_epi32(read(integers, 1), values)));
    // Each integer has two bits, and the sixteenth's are on top.
    return static_cast<unsigned>(std::popcount(~greater & 0x15555555U));
  }

  MEMBERBENCH_AVX2 static void set_bits(std::uint64_t* words, std::uint64_t positions) {
    write(words, read(words) | bits_at<0>(positions));
    write(words + 4, read(words + 4) | bits_at<4>(positions));
  }

  MEMBERBENCH_AVX2 static bool test_bits(const std::uint64_t* words, std::uint64_t positions) {
    const __m256i missing = _mm256_andnot_si256(read(words), bits_at<0>(positions)) |
                            _mm256_andnot_si256(read(words + 4), bits_at<4>(positions));
    return _mm256_testz_si256(missing, missing) != 0;
  }

  MEMBERBENCH_AVX2 static bool same_short_key(const char* stored, const char* key,
                                              std::size_t size) {
    Bytes16 pieces{};
    look_up(load<Bytes16>(stored), load<Bytes16>(&kPieceBytes[size]), pieces);
    const Words wanted = four_pieces_as_words(key, size);
    return is_zero(pieces ^ reinterpret_cast<Bytes16>(Vector16{wanted.low, wanted.high}));
  }

  MEMBERBENCH_AVX2 static unsigned match_slots(const Vector16* slots, Vector16 wanted,
                                               Vector16 mask) {
    const __m256i whole = _mm256_cmpeq_epi64(halves(slots, wanted, mask), _mm256_set1_epi64x(-1));
    return static_cast<unsigned>(
        _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_permute4x64_epi64(whole, 0b11'01'10'00))));
  }

  MEMBERBENCH_AVX2 static unsigned match_slots(const Vector16* slots, const Vector16* more,
                                               Vector16 wanted, Vector16 mask) {
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    return static_cast<unsigned>(_mm256_movemask_ps(
        _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(lanes(slots, more, wanted, mask), order))));
  }

  MEMBERBENCH_AVX2 static bool any_slot(const Vector16* slots, const Vector16* more,
                                        Vector16 wanted, Vector16 mask) {
    return top_bits(lanes(slots, more, wanted, mask)) != 0;
  }

  // All eight slots are written. A store whose address waits for a cache miss holds up the loads of
  // the operations that follow, and these addresses are known at once.
  MEMBERBENCH_AVX2 static void toggle_slot(Vector16* slots, Vector16* more, unsigned chosen,
                                           Vector16 bits) {
    const __m256i lowest = _mm256_set1_epi32(static_cast<int>(chosen & -chosen));
    toggle_two(slots, 1, lowest, bits);
    toggle_two(slots + 2, 4, lowest, bits);
    toggle_two(more, 16, lowest, bits);
    toggle_two(more + 2, 64, lowest, bits);
  }

  MEMBERBENCH_AVX2 static void look_up(Bytes16 table, Bytes16 indexes, Bytes16& result) {
    result = reinterpret_cast<Bytes16>(
        _mm_shuffle_epi8(reinterpret_cast<__m128i>(table), reinterpret_cast<__m128i>(indexes)));
  }

  MEMBERBENCH_AVX2 static void look_up(Bytes16 table, const Bytes32& indexes, Bytes32& result) {
    result = reinterpret_cast<Bytes32>(_mm256_shuffle_epi8(twice(reinterpret_cast<Vector16>(table)),
                                                           reinterpret_cast<__m256i>(indexes)));
  }

  MEMBERBENCH_AVX2 static void join(const void* low, const void* high, Bytes32& result) {
    result = reinterpret_cast<Bytes32>(_mm256_loadu2_m128i(static_cast<const __m128i_u*>(high),
                                                           static_cast<const __m128i_u*>(low)));
  }

  MEMBERBENCH_AVX2 static bool is_zero(Bytes16 bytes) {
    return _mm_testz_si128(reinterpret_cast<__m128i>(bytes), reinterpret_cast<__m128i>(bytes)) != 0;
  }

  MEMBERBENCH_AVX2 static bool is_zero(const Bytes32& bytes) {
    return _mm256_testz_si256(reinterpret_cast<__m256i>(bytes), reinterpret_cast<__m256i>(bytes)) !=
           0;
  }

  // Every CPU with AVX2 has BMI2 as well.
  MEMBERBENCH_BMI2 static std::uint64_t gather_bits(std::uint64_t word, std::uint64_t mask) {
    return _pext_u64(word, mask);
  }

  MEMBERBENCH_AVX2 static std::uint64_t match_line(const void* line, Vector16 wanted,
                                                   const std::uint8_t* indexes) {
    const __m256i both = twice(wanted);
    const std::uint64_t low =
        top_bits(_mm256_cmpeq_epi8(read(line), _mm256_shuffle_epi8(both, read(indexes))));
    const std::uint64_t high =
        top_bits(_mm256_cmpeq_epi8(read(line, 1), _mm256_shuffle_epi8(both, read(indexes, 1))));
    return low | high << 32;
  }

 private:
  // The private operations are always inlined, so none is shared between files with other flags.
#define MEMBERBENCH_AVX2_INLINE [[gnu::target("avx2"), gnu::always_inline]]
  MEMBERBENCH_AVX2_INLINE static __m256i read(const void* from, int index = 0) {
    return _mm256_loadu_si256(static_cast<const __m256i_u*>(from) + index);
  }

  MEMBERBENCH_AVX2_INLINE static void write(void* to, __m256i value) {
    _mm256_storeu_si256(static_cast<__m256i_u*>(to), value);
  }

  MEMBERBENCH_AVX2_INLINE static std::uint32_t top_bits(__m256i bytes) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(bytes));
  }

  MEMBERBENCH_AVX2_INLINE static __m256i twice(Vector16 slot) {
    return _mm256_broadcastsi128_si256(reinterpret_cast<__m128i>(slot));
  }

  template <int kFirstWord>
  MEMBERBENCH_AVX2_INLINE static __m256i bits_at(std::uint64_t positions) {
    constexpr int kShift = 16 + 6 * kFirstWord;
    const __m256i fields =
        _mm256_srlv_epi64(_mm256_set1_epi64x(static_cast<std::int64_t>(positions)),
                          _mm256_setr_epi64x(kShift, kShift + 6, kShift + 12, kShift + 18));
    return _mm256_sllv_epi64(_mm256_set1_epi64x(1), fields & _mm256_set1_epi64x(63));
  }

  // Returns 32 bits for each half of four slots, which are all ones where it matches.
  MEMBERBENCH_AVX2_INLINE static __m256i halves(const Vector16* slots, Vector16 wanted,
                                                Vector16 mask) {
    return _mm256_packs_epi32(_mm256_cmpeq_epi64(read(slots) & twice(mask), twice(wanted)),
                              _mm256_cmpeq_epi64(read(slots + 2) & twice(mask), twice(wanted)));
  }

  // Returns 32 bits for each of eight slots, which are all ones where it matches.
  MEMBERBENCH_AVX2_INLINE static __m256i lanes(const Vector16* slots, const Vector16* more,
                                               Vector16 wanted, Vector16 mask) {
    return _mm256_cmpeq_epi32(
        _mm256_packs_epi16(halves(slots, wanted, mask), halves(more, wanted, mask)),
        _mm256_set1_epi64x(-1));
  }

  MEMBERBENCH_AVX2_INLINE static void toggle_two(Vector16* two, int bit, __m256i lowest,
                                                 Vector16 bits) {
    const __m256i own = _mm256_setr_epi32(bit, bit, bit, bit, 2 * bit, 2 * bit, 2 * bit, 2 * bit);
    write(two, read(two) ^ (twice(bits) & _mm256_cmpeq_epi32(lowest, own)));
  }
};

}  // namespace memberbench::detail

#undef MEMBERBENCH_AVX2
#undef MEMBERBENCH_BMI2
#undef MEMBERBENCH_AVX2_INLINE
#endif
