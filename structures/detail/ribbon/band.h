#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "equation.h"

namespace memberbench::detail::ribbon {

// A system of equations, which Gaussian elimination keeps in echelon form as they arrive. Each row
// is free, or holds the one equation that starts at it, shifted so that bit 0 stands for that row.
class Band {
 public:
  // Reserves the rows that this many keys are likely to need, so that growing copies nothing.
  explicit Band(std::size_t keys) {
    coefficients_.reserve(keys + keys / 64 + 4 * kBucketRows);
    fingerprints_.reserve(coefficients_.capacity());
  }

  // Makes room for windows that start at any of this many groups.
  void extend_to(std::size_t groups) {
    coefficients_.resize((groups + kTailGroups) * kGroupRows);
    fingerprints_.resize(coefficients_.size());
  }

  // Adds an equation whose window starts at this group. Returns false if it contradicts the others.
  bool add(std::size_t group, Equation equation) {
    auto [coefficients, fingerprint] = equation;
    for (std::size_t row = group * kGroupRows; coefficients != 0;) {
      const auto skipped = static_cast<unsigned>(std::countr_zero(coefficients));
      row += skipped;
      coefficients >>= skipped;
      if (coefficients_[row] == 0) {
        coefficients_[row] = coefficients;
        fingerprints_[row] = fingerprint;
        uncommitted_.push_back(row);
        return true;
      }
      coefficients ^= coefficients_[row];
      fingerprint ^= fingerprints_[row];
    }
    return fingerprint == 0;
  }

  void commit() { uncommitted_.clear(); }

  // Removes the equations that were added since the last commit. Adding them changed no other row.
  void roll_back() {
    for (const std::size_t row : uncommitted_) coefficients_[row] = 0;
    uncommitted_.clear();
  }

  // Returns how many rows from this group on are taken, if all windows so far start before it.
  std::size_t backlog_at(std::size_t group) const {
    const auto rows =
        std::span(coefficients_).subspan(group * kGroupRows, kTailGroups * kGroupRows);
    return rows.size() - static_cast<std::size_t>(std::ranges::count(rows, 0U));
  }

  // Solves for the lowest `width` bits of each row, by back substitution. It calls
  // visit(group, columns) from the last group to the first. Bit i of columns[j] is bit j of its row
  // i.
  template <class Visit>
  void solve(unsigned width, Visit visit) const {
    std::array<std::uint64_t, kMostColumns>
        solved{};  // each column's bits, from the current row on
    for (std::size_t row = coefficients_.size(); row-- > 0;) {
      const std::uint64_t coefficients = coefficients_[row];
      std::uint32_t fingerprint = fingerprints_[row];
      for (unsigned column = 0; column < width; ++column, fingerprint >>= 1) {
        const std::uint64_t later = solved[column] << 1;
        const auto parity = static_cast<unsigned>(__builtin_parityll(later & coefficients));
        solved[column] = later | ((parity ^ fingerprint) & 1);
      }
      if (row % kGroupRows == 0) visit(row / kGroupRows, solved);
    }
  }

 private:
  std::vector<std::uint64_t> coefficients_;  // They are 0 in a free row.
  std::vector<std::uint32_t> fingerprints_;
  std::vector<std::size_t> uncommitted_;
};

}  // namespace memberbench::detail::ribbon
