#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "../bytes.h"
#include "intrinsics.h"

namespace memberbench::detail {

// The vector operations that the structures use, in instructions that every CPU of the architecture
// has: SSE2 on x86-64, and NEON on AArch64.
struct Baseline {
  // It says whether there is a hash_eight(), which pays only with AVX-512's loads under a mask.
  static constexpr bool kHashesVectors = false;

  // Bit i of the result is set where bytes[i] == wanted, for i below 32.
  static std::uint32_t match_32(const void* bytes, std::uint8_t wanted) {
    const auto* halves = static_cast<const char*>(bytes);
    return top_bits(load<Bytes16>(halves) == wanted) |
           top_bits(load<Bytes16>(halves + 16) == wanted) << 16;
  }

  // Bit i of the result is set where a[i] == b[i], for i below 32.
  static std::uint32_t match_32_bytes(const char* a, const char* b) {
    return top_bits(load<Bytes16>(a) == load<Bytes16>(b)) |
           top_bits(load<Bytes16>(a + 16) == load<Bytes16>(b + 16)) << 16;
  }

  // Returns how many of 15 ascending integers are at most `value`. A sixteenth is read and ignored.
  static unsigned rank_among_15(const void* integers, std::int32_t value) {
    const auto greater = [&](std::size_t quarter) {
      return load<Four>(static_cast<const char*>(integers) + 16 * quarter) > value;
    };
    const Four sum = greater(0) + greater(1) + greater(2) + (greater(3) & Four{-1, -1, -1, 0});
    return static_cast<unsigned>(15 + sum[0] + sum[1] + sum[2] + sum[3]);
  }

  // These two address one bit in each of eight words. That of word i is numbered by bits
  // [16 + 6i, 22 + 6i) of `positions`.
  static void set_bits(std::uint64_t* words, std::uint64_t positions) {
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; ++i) words[i] |= std::uint64_t{1} << position(positions, i);
  }

  static bool test_bits(const std::uint64_t* words, std::uint64_t positions) {
    std::uint64_t all = 1;
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; ++i) all &= words[i] >> position(positions, i);
    return all != 0;
  }

  // Returns four_pieces() of a key of 4 to 15 bytes, with the size in place of byte 8, which
  // repeats another.
  static Vector16 pieces_with_size(const char* key, std::size_t size) {
    using Pieces = std::uint32_t __attribute__((vector_size(16)));
    const auto [a, b, c, d] = four_pieces(key, size);
#if defined(__x86_64__) && !defined(__SSE4_1__)
    // SSE2 could set one byte only through memory, which would make each lookup wait for the last.
    auto bytes =
        reinterpret_cast<Bytes16>(Pieces{a, b, (c & ~0xffU) | static_cast<std::uint32_t>(size), d});
#else
    auto bytes = reinterpret_cast<Bytes16>(Pieces{a, b, c, d});
    bytes[8] = static_cast<std::uint8_t>(size);
#endif
#if defined(__x86_64__)
    asm("" : "+x"(bytes));  // Without it, GCC builds the halves a second time in scalar registers.
#endif
    return reinterpret_cast<Vector16>(bytes);
  }

  // Compares two keys of 4 to 15 bytes. It may read 16 bytes of the stored one.
  static bool same_short_key(const char* stored, const char* key, std::size_t size) {
    return four_pieces_as_words(stored, size) == four_pieces_as_words(key, size);
  }

  // Bit i of the result is set where slots[i] & mask == wanted, for i below 4.
  static unsigned match_slots(const Vector16* slots, Vector16 wanted, Vector16 mask) {
#if defined(__x86_64__)
    const __m128i whole = _mm_cmpeq_epi32(quarters(slots, wanted, mask), _mm_set1_epi32(-1));
    return static_cast<unsigned>(_mm_movemask_ps(_mm_castsi128_ps(whole)));
#else
    unsigned matches = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) {
      const Vector16 difference = (slots[i] & mask) ^ wanted;
      matches |= unsigned{(difference[0] | difference[1]) == 0} << i;
    }
    return matches;
#endif
  }

  // This is the same for two groups of four. Bits 4 to 7 are those of `more`.
  static unsigned match_slots(const Vector16* slots, const Vector16* more, Vector16 wanted,
                              Vector16 mask) {
    return match_slots(slots, wanted, mask) | match_slots(more, wanted, mask) << 4;
  }

  // Returns whether match_slots() would find any.
  static bool any_slot(const Vector16* slots, const Vector16* more, Vector16 wanted,
                       Vector16 mask) {
    return (match_slots(slots, wanted, mask) | match_slots(more, wanted, mask)) != 0;
  }

  // Xors `bits` into the slot that the lowest set bit of `chosen` stands for, as match_slots()
  // numbers them. The two groups may be the same.
  static void toggle_slot(Vector16* slots, Vector16* more, unsigned chosen, Vector16 bits) {
    const int i = std::countr_zero(chosen);
    (i < 4 ? slots : more)[i % 4] ^= bits;
  }

  // Sets result[i] to table[indexes[i]]. Each index is below 16.
  static void look_up(Bytes16 table, Bytes16 indexes, Bytes16& result) {
#if defined(__ARM_NEON)
    result = vqtbl1q_u8(table, indexes);
#else
    for (unsigned i = 0; i < 16; ++i) result[i] = table[indexes[i]];
#endif
  }

  static void look_up(Bytes16 table, const Bytes32& indexes, Bytes32& result) {
    std::array<Bytes16, 2> halves{};
    for (std::size_t i = 0; i < 2; ++i)
      look_up(table, load<decltype(halves)>(&indexes)[i], halves[i]);
    store(&result, halves);
  }

  static void join(const void* low, const void* high, Bytes32& result) {
    store(&result, std::array{load<Bytes16>(low), load<Bytes16>(high)});
  }

  static bool is_zero(Bytes16 bytes) { return load<Words>(&bytes) == Words{}; }
  static bool is_zero(const Bytes32& bytes) {
    const auto halves = load<std::array<Bytes16, 2>>(&bytes);
    return is_zero(halves[0] | halves[1]);
  }

  // Returns the word's bits that the mask has, side by side. In each of its bytes they are the
  // lowest.
  static std::uint64_t gather_bits(std::uint64_t word, std::uint64_t mask) {
    std::uint64_t bits = 0;
#pragma GCC unroll 8
    for (int shift = 56; shift >= 0; shift -= 8)
      bits = bits * ((mask >> shift & 0xff) + 1) + ((word & mask) >> shift & 0xff);
    return bits;
  }

  // Bit i of the result is set where byte i of a cache line equals byte indexes[i] of `wanted`.
  static std::uint64_t match_line(const void* line, Vector16 wanted, const std::uint8_t* indexes) {
    std::uint64_t matches = 0;
    for (unsigned at = 0; at < 64; at += 16) {
      Bytes16 spread{};
      look_up(reinterpret_cast<Bytes16>(wanted), load<Bytes16>(indexes + at), spread);
      matches |=
          std::uint64_t{top_bits(load<Bytes16>(static_cast<const char*>(line) + at) == spread)}
          << at;
    }
    return matches;
  }

 private:
  using Four = std::int32_t __attribute__((vector_size(16)));

  static unsigned position(std::uint64_t positions, unsigned i) {
    return positions >> (16 + 6 * i) & 63;
  }

  // Gathers one bit from each byte of a comparison's result.
  template <class Comparison>
  static std::uint32_t top_bits(Comparison bytes) {
#if defined(__x86_64__)
    return static_cast<std::uint32_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(bytes)));
#elif defined(__ARM_NEON)
    const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const uint8x16_t hits = vandq_u8(reinterpret_cast<uint8x16_t>(bytes), weights);
    return vaddv_u8(vget_low_u8(hits)) | std::uint32_t{vaddv_u8(vget_high_u8(hits))} << 8;
#else
    std::uint32_t mask = 0;
    for (unsigned i = 0; i < 16; ++i) mask |= std::uint32_t{bytes[i] != 0} << i;
    return mask;
#endif
  }

#if defined(__x86_64__)
  // Returns a byte for each four bytes of the slots, which is all ones where they match.
  static __m128i quarters(const Vector16* slots, Vector16 wanted, Vector16 mask) {
    const auto equal = [&](int i) {
      return _mm_cmpeq_epi32(reinterpret_cast<__m128i>(slots[i] & mask),
                             reinterpret_cast<__m128i>(wanted));
    };
    return _mm_packs_epi16(_mm_packs_epi32(equal(0), equal(1)),
                           _mm_packs_epi32(equal(2), equal(3)));
  }
#endif
};

}  // namespace memberbench::detail
