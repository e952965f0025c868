#pragma once

// Reading and comparing the bytes of keys, without ever reading outside a key.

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

inline unsigned lowest_set_bit(std::uint32_t bits) {
  return static_cast<unsigned>(std::countr_zero(bits));
}

// It takes one comparison, since a length below kLeast wraps around to a huge number.
template <std::size_t kLeast, std::size_t kMost>
bool has_length_between(std::string_view key) {
  return key.size() - kLeast <= kMost - kLeast;
}

struct Words {
  std::uint64_t low;
  std::uint64_t high;

  friend bool operator==(Words a, Words b) { return ((a.low ^ b.low) | (a.high ^ b.high)) == 0; }
};

// Returns four 4-byte pieces that cover a key of 4 to 16 bytes. One path serves all these lengths:
// on usernames, a branch at 8 bytes is mispredicted so often that it costs more than the hash.
inline std::array<std::uint32_t, 4> four_pieces(const char* key, std::size_t size) {
  const std::size_t step = (size >> 3) << 2;
  return {load<std::uint32_t>(key), load<std::uint32_t>(key + step),
          load<std::uint32_t>(key + (size - step) - 4), load<std::uint32_t>(key + size - 4)};
}

// For each size, these are the places of the bytes that four_pieces() returns.
alignas(16) inline constexpr auto kPieceBytes = [] {
  std::array<std::array<std::uint8_t, 16>, 16> places{};
  for (std::size_t size = 4; size < 16; ++size) {
    const std::size_t step = (size >> 3) << 2;
    const std::array<std::size_t, 4> starts{0, step, size - step - 4, size - 4};
    for (std::size_t i = 0; i < 16; ++i)
      places[size][i] = static_cast<std::uint8_t>(starts[i / 4] + i % 4);
  }
  return places;
}();

inline Words four_pieces_as_words(const char* key, std::size_t size) {
  const auto pieces = four_pieces(key, size);
  Words words{pieces[0] | std::uint64_t{pieces[1]} << 32,
              pieces[2] | std::uint64_t{pieces[3]} << 32};
  asm(""
      : "+r"(words.low), "+r"(words.high));  // Without it, GCC may take a detour through vectors.
  return words;
}

// Returns every byte of a key of at most 16 bytes, some of them twice, read without leaving the
// key. Keys of one length are equal exactly when their words are.
inline Words short_key_words(const char* key, std::size_t size) {
  if (size >= 4) [[likely]]
    return four_pieces_as_words(key, size);
  if (size == 0) return {0, 0};
  const auto one = [key](std::size_t at) -> std::uint64_t { return load<std::uint8_t>(key + at); };
  return {one(0) | one(size / 2) << 8 | one(size - 1) << 16, 0};
}

// Visits the offsets of 16-byte pieces that cover a key of over 16 bytes, with a branch for
// each 32.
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

}  // namespace memberbench::detail
