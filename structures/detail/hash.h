#pragma once

#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace memberbench::detail {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8,
              "memberbench needs a 64-bit little-endian machine");

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

struct Words {
  std::uint64_t low;
  std::uint64_t high;

  friend bool operator==(Words a, Words b) { return ((a.low ^ b.low) | (a.high ^ b.high)) == 0; }
};

// The 128-bit product. GCC surrounds its own with moves, and every instruction of a lookup takes
// a place in the processor's window that the next lookups' cache misses could have had.
inline Words multiply(std::uint64_t a, std::uint64_t b) {
#if defined(__BMI2__) && !defined(__clang__)
  Words product;
  asm("mulx %3, %0, %1" : "=r"(product.low), "=r"(product.high) : "%d"(a), "rm"(b));
  return product;
#else
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return {static_cast<std::uint64_t>(product), static_cast<std::uint64_t>(product >> 64)};
#endif
}

// Maps a hash to [0, range) by its high bits, without a division.
inline std::uint64_t reduce(std::uint64_t hash, std::uint64_t range) {
  return multiply(hash, range).high;
}

// The two halves of the product, xored: every bit depends on every bit of both factors.
inline std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
  const Words product = multiply(a, b);
  return product.low ^ product.high;
}

inline constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;   // 2^64 / golden ratio
inline constexpr std::uint64_t kRootTwo = 0x6a09e667f3bcc909;  // 2^64 * frac(sqrt 2), made odd

// A further hash from a hash.
inline std::uint64_t remix(std::uint64_t hash) { return fold(hash ^ kRootTwo, kGolden); }

inline std::uint64_t xxh3(std::string_view key, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(key.data(), key.size(), seed);
}

// Four 4-byte pieces that cover a key of 4 to 16 bytes. One path serves all these lengths: on
// usernames, a branch at 8 bytes is mispredicted so often that it costs more than the hash.
inline std::array<std::uint32_t, 4> four_pieces(const char* key, std::size_t size) {
  const std::size_t step = (size >> 3) << 2;
  return {load<std::uint32_t>(key), load<std::uint32_t>(key + step),
          load<std::uint32_t>(key + (size - step) - 4), load<std::uint32_t>(key + size - 4)};
}

// Every byte of a key of at most 16 bytes, some of them twice, read without leaving the key.
// Keys of one length are equal exactly when their words are.
inline Words short_key_words(const char* key, std::size_t size) {
  if (size >= 4) [[likely]] {
    const auto pieces = four_pieces(key, size);
    return {pieces[0] | std::uint64_t{pieces[1]} << 32, pieces[2] | std::uint64_t{pieces[3]} << 32};
  }
  if (size == 0) return {0, 0};
  const auto one = [key](std::size_t at) -> std::uint64_t { return load<std::uint8_t>(key + at); };
  return {one(0) | one(size / 2) << 8 | one(size - 1) << 16, 0};
}

// The offsets of 16-byte pieces that cover a key of over 16 bytes, with a branch for each 32.
template <class Visit>
void for_each_piece(std::size_t size, Visit visit) {
  const std::size_t last_pair = std::max<std::size_t>(size, 32) - 32;
  for (std::size_t at = 0; at < last_pair; at += 32) {
    visit(at);
    visit(at + 16);
  }
  visit(last_pair);
  visit(size - 16);
}

inline bool same_bytes(const char* a, const char* b, std::size_t size) {
  if (size <= 16) [[likely]]
    return short_key_words(a, size) == short_key_words(b, size);
  // No branch waits for the bytes, which may be a cache miss away, and none is hidden in a call.
  using Sixteen = std::uint64_t __attribute__((vector_size(16)));
  Sixteen difference{};
  for_each_piece(
      size, [&](std::size_t at) { difference |= load<Sixteen>(a + at) ^ load<Sixteen>(b + at); });
  return (difference[0] | difference[1]) == 0;
}

inline bool same_key(std::string_view a, std::string_view b) {
  return a.size() == b.size() && same_bytes(a.data(), b.data(), b.size());
}

// A seeded 64-bit hash in the manner of wyhash: one multiplication for each 16 bytes, and one to
// finish. It is not cryptographic.
class Hasher {
 public:
  explicit Hasher(std::uint64_t seed)
      : low_secret_(remix(remix(seed))), high_secret_(remix(low_secret_)) {}

  std::uint64_t operator()(std::string_view key) const {
    if (key.size() - 4 > 12) [[unlikely]]
      return of_unusual_length(key);
    return of_short_key(key);
  }

  // One multiplication: enough to pick buckets, not to draw a filter's many bits from.
  std::uint64_t quick(Words words) const {
    return fold(words.low ^ low_secret_, words.high ^ high_secret_);
  }

 private:
  std::uint64_t of_short_key(std::string_view key) const {
    return fold(quick(short_key_words(key.data(), key.size())) ^ key.size(), kGolden);
  }

  std::uint64_t of_unusual_length(std::string_view key) const {
    if (key.size() < 4) return of_short_key(key);
    std::uint64_t state = high_secret_;
    for_each_piece(key.size(), [&](std::size_t at) {
      const auto words = load<Words>(key.data() + at);
      state = fold(words.low ^ low_secret_, words.high ^ state);
    });
    return fold(state ^ key.size(), kGolden);
  }

  std::uint64_t low_secret_;
  std::uint64_t high_secret_;
};

}  // namespace memberbench::detail
