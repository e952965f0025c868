#pragma once

// The multiplications that our hashes are made of.

#include <cstdint>

#include "../bytes.h"

namespace memberbench::detail {

// Returns the 128-bit product. GCC surrounds its own with moves, and every instruction of a lookup
// takes a place in the processor's window that the next lookups' cache misses could have had.
inline Words multiply(std::uint64_t a, std::uint64_t b) {
#if defined(__BMI2__) && !defined(__clang__)
  Words product;
  asm("mulx %3, %0, %1" : "=r"(product.low), "=r"(product.high) : "%d"(a), "rm"(b));
  return product;
#elif defined(__x86_64__) && !defined(__clang__)
  Words product;
  asm("mulq %3" : "=a"(product.low), "=d"(product.high) : "%0"(a), "rm"(b) : "cc");
  return product;
#else
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return {static_cast<std::uint64_t>(product), static_cast<std::uint64_t>(product >> 64)};
#endif
}

// Returns the two halves of the product, xored: every bit depends on every bit of both factors.
inline std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
  const Words product = multiply(a, b);
  return product.low ^ product.high;
}

inline constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;   // 2^64 / golden ratio
inline constexpr std::uint64_t kRootTwo = 0x6a09e667f3bcc909;  // 2^64 * frac(sqrt 2), made odd

// Returns a further hash from a hash.
inline std::uint64_t remix(std::uint64_t hash) { return fold(hash ^ kRootTwo, kGolden); }

}  // namespace memberbench::detail
