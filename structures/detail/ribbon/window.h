#pragma once

// Evaluating an equation on a window of the solved table.

#include <cstddef>
#include <cstdint>

#include "../bytes.h"
#include "../simd/intrinsics.h"
#include "equation.h"

namespace memberbench::detail::ribbon {

// A cell holds one column of one group: bit i belongs to the group's row i.
using Cell = std::uint16_t;

// A vector holds the cells of this many columns.
inline constexpr unsigned kLanes = 8;
using Lanes = Cell __attribute__((vector_size(16)));

// Bit j of the result is the parity of lane j.
inline std::uint32_t parities(Lanes lanes) {
  // Two steps give the parity of each four bits, and the product adds those up in the top bit.
  lanes ^= lanes >> 1;
  lanes ^= lanes >> 2;
  lanes = (lanes & 0x1111) * 0x8888;
#if defined(__x86_64__)
  return static_cast<std::uint32_t>(
      _mm_movemask_epi8(_mm_packs_epi16(reinterpret_cast<__m128i>(lanes), _mm_setzero_si128())));
#else
  using Bytes8 = std::uint8_t __attribute__((vector_size(8)));
  const auto bits = reinterpret_cast<std::uint64_t>(__builtin_convertvector(lanes >> 15, Bytes8));
  return static_cast<std::uint32_t>(bits * 0x0102040810204080 >> 56);
#endif
}

// Returns a vector with the coefficients for one of the window's groups in every lane.
template <int kGroup>
Lanes coefficients_for(std::uint64_t coefficients) {
  using Pairs = std::uint32_t __attribute__((vector_size(16)));
  const auto all = reinterpret_cast<Lanes>(Vector16{coefficients, 0});
  const auto pairs = reinterpret_cast<Pairs>(
      Lanes{all[0], all[0], all[1], all[1], all[2], all[2], all[3], all[3]});
  return reinterpret_cast<Lanes>(Pairs{pairs[kGroup], pairs[kGroup], pairs[kGroup], pairs[kGroup]});
}

// The four groups that an equation spans. They lie end to end, with a cell for each column.
struct Window {
  const Cell* cells;
  std::size_t columns;

  // Returns whether the equation holds in every column.
  //
  // It reads `vectors` vectors from the start of each group, which must cover the columns. That
  // number is the same for all windows of a filter, so that the branches are predictable.
  bool satisfies(Equation equation, unsigned vectors) const {
    const auto xor_of_rows = [&](unsigned vector) {
      const auto group = [&](std::size_t i) {
        return load<Lanes>(cells + i * columns + std::size_t{vector} * kLanes);
      };
      return parities((group(0) & coefficients_for<0>(equation.coefficients)) ^
                      (group(1) & coefficients_for<1>(equation.coefficients)) ^
                      (group(2) & coefficients_for<2>(equation.coefficients)) ^
                      (group(3) & coefficients_for<3>(equation.coefficients)));
    };
    std::uint32_t wrong = equation.fingerprint ^ xor_of_rows(0);
    if (vectors > 1) wrong ^= xor_of_rows(1) << kLanes;
    if (vectors > 2) wrong ^= xor_of_rows(2) << 2 * kLanes;
    if (vectors > 3) wrong ^= xor_of_rows(3) << 3 * kLanes;
    return (wrong & ((std::uint64_t{1} << columns) - 1)) == 0;
  }
};

}  // namespace memberbench::detail::ribbon
