#pragma once

// Strings of bits, in which the highest bit of each byte comes first. Reading or writing one
// touches up to kBitSlack bytes beyond its end.

#include <algorithm>
#include <bit>
#include <cstdint>

#include "../bytes.h"

namespace memberbench::detail {

inline constexpr std::size_t kBitSlack = 16;
// This many bits can be read or written at once, wherever they start.
inline constexpr std::size_t kWindow = 56;

// Returns the bits from `at` on, highest first. At least kWindow of them are valid.
inline std::uint64_t window_at(const void* bytes, std::size_t at) {
  return __builtin_bswap64(load<std::uint64_t>(static_cast<const char*>(bytes) + at / 8)) << at % 8;
}

// Returns the highest `count` bits as a number, for a count below 64.
inline std::uint64_t top_bits(std::uint64_t window, std::size_t count) {
  return window >> 1 >> (63 - count);
}

// Returns the window with all but its highest `count` bits cleared, for a count below 64.
inline std::uint64_t keep_top(std::uint64_t window, std::size_t count) {
  return window & ~(UINT64_MAX >> count);
}

// Appends bits to memory that has room for them. The eight bytes that follow them are zeros.
class BitWriter {
 public:
  // It keeps the first `size` bits that are there.
  explicit BitWriter(char* bytes, std::size_t size = 0)
      : bytes_(bytes),
        size_(size),
        pending_(size % 8 == 0 ? 0 : keep_top(window_at(bytes, size / 8 * 8), size % 8)) {}

  std::size_t size() const { return size_; }

  // Appends the window's highest `count` bits, up to kWindow. Its others must be zero.
  void append_top(std::uint64_t window, std::size_t count) {
    const std::size_t used = size_ % 8;
    pending_ |= window >> used;
    store(bytes_ + size_ / 8, __builtin_bswap64(pending_));
    pending_ <<= (used + count) / 8 * 8;
    size_ += count;
  }

  void append_number(std::uint64_t value, std::size_t count) {
    append_top(value << 1 << (63 - count), count);
  }

  void append_bits(const void* from, std::size_t at, std::size_t count) {
    for (const std::size_t end = at + count; at < end; at += kWindow) {
      const std::size_t some = std::min(end - at, kWindow);
      append_top(keep_top(window_at(from, at), some), some);
    }
  }

  // Puts the zeros after the bits.
  void finish() {
    store(bytes_ + size_ / 8, __builtin_bswap64(pending_));
    store(bytes_ + size_ / 8 + 8, std::uint64_t{0});
  }

 private:
  char* bytes_;
  std::size_t size_;
  std::uint64_t pending_;  // It has the bits of the last, unfinished byte.
};

// A string of bits that goes on with zeros for ever. Its bytes have kBitSlack more that are zero.
struct PaddedBits {
  const char* bytes;
  std::size_t size;

  std::uint64_t window(std::size_t at) const { return window_at(bytes, std::min(at, size)); }
};

}  // namespace memberbench::detail
