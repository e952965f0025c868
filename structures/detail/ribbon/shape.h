#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "../../pipeline.h"
#include "equation.h"
#include "window.h"

namespace memberbench::detail::ribbon {

// How many columns the table keeps, and where their cells lie. The windows that start in the first
// buckets are narrow, and the rest are wide, with one more column. That gives any rate between two
// powers of two.
//
// The narrow groups come first, and have a tail of their own, which repeats some columns of the
// first wide groups. So all the groups of a window are equally long.
class Shape {
 public:
  Shape() = default;
  Shape(unsigned narrow_columns, std::size_t narrow_buckets)
      : narrow_columns_(narrow_columns), narrow_groups_(narrow_buckets * kBucketGroups) {}

  // Returns the smallest shape whose rate is at most `fpr`, which is below 1/2. `shares` has the
  // share of absent keys that have their place in each bucket.
  static Shape smallest_for(double fpr, std::span<const double> shares) {
    const auto columns = static_cast<unsigned>(-std::ilogb(fpr) - 1);
    // A narrow bucket passes twice as many keys as a wide one, so this share may be narrow.
    double spare = std::ldexp(fpr, static_cast<int>(columns + 1)) - 1;
    std::size_t narrow = 0;
    while (narrow < shares.size() && shares[narrow] <= spare) spare -= shares[narrow++];
    return {columns, narrow};
  }

  double fpr(std::span<const double> shares) const {
    double passed = 0;
    for (std::size_t bucket = 0; bucket < shares.size(); ++bucket)
      passed += shares[bucket] * (bucket < narrow_buckets() ? 2 : 1);
    return std::ldexp(passed, -static_cast<int>(wide_columns()));
  }

  unsigned narrow_columns() const { return narrow_columns_; }
  unsigned wide_columns() const { return narrow_columns_ + 1; }
  std::size_t narrow_buckets() const { return narrow_groups_ / kBucketGroups; }
  // Returns the number of vectors that cover a wide group.
  unsigned vectors() const { return vectors_; }

  // The spare cells at the end let whole vectors be read from any group.
  std::size_t cell_count(std::size_t buckets) const {
    return wide_start(buckets * kBucketGroups + kTailGroups) + vector_cells();
  }

  // It has no branch, since no CPU could predict whether a window is wide.
  Window window_at(const Cell* cells, std::size_t group) const {
    const std::size_t is_wide = group >= narrow_groups_;
    const std::size_t columns = narrow_columns_ + is_wide;
    return {cells + (group * columns + (wide_origin_ & -is_wide)), columns};
  }

  // Starts to load all that the window's vectors cover. The number of steps is the same for all.
  void prefetch_window(const Window& window) const {
    const std::size_t last = kTailGroups * wide_columns() + vector_cells() - 1;
    for (std::size_t cell = 0; cell < last; cell += kCacheLine / sizeof(Cell))
      prefetch(window.cells + cell);
    prefetch(window.cells + last);
  }

  // Writes a group's cells, which are the low bits of `columns`, wherever windows read them.
  void store(std::span<Cell> cells, std::size_t group,
             std::span<const std::uint64_t> columns) const {
    const auto copy = [&](std::size_t start, unsigned count) {
      for (unsigned i = 0; i < count; ++i) cells[start + i] = static_cast<Cell>(columns[i]);
    };
    if (group < narrow_groups_ + kTailGroups) copy(group * narrow_columns_, narrow_columns_);
    if (group >= narrow_groups_) copy(wide_start(group), wide_columns());
  }

 private:
  std::size_t vector_cells() const { return std::size_t{vectors_} * kLanes; }
  std::size_t wide_start(std::size_t group) const { return wide_origin_ + group * wide_columns(); }

  unsigned narrow_columns_ = 1;
  unsigned vectors_ = narrow_columns_ / kLanes + 1;
  std::size_t narrow_groups_ = 0;
  // Group 0 would start here if it were wide. That may be before the cells, modulo 2^64.
  std::size_t wide_origin_ = kTailGroups * narrow_columns_ - narrow_groups_;
};

}  // namespace memberbench::detail::ribbon
