#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detail/hashing/key_hashes.h"
#include "detail/members/batch_calls.h"
#include "detail/members/file_calls.h"
#include "detail/members/filter_state.h"
#include "detail/ribbon/band.h"
#include "detail/ribbon/bumping.h"
#include "detail/ribbon/layers.h"
#include "detail/ribbon/shape.h"
#include "detail/ribbon/window.h"
#include "detail/simd/dispatch.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

namespace detail {

// By default it has no layers, so no key passes. Its 17 cells are Shape().cell_count(0).
struct RibbonFilterState : FilterState<ribbon::Cell, 17> {
  Hasher hasher_{options_.seed};
  ribbon::Layers layers_;
  ribbon::Shape shape_;
};

}  // namespace detail

// An immutable filter near the information bound, after the bumped ribbon retrieval (BuRR) of
// Dillinger, Hübschle-Schneider, Sanders and Walzer (2022).
//
// Layout: a table with about one row for each key, of r or r + 1 bits, in the mix that meets the
// rate. Each group of 16 rows is stored by column. A key's hash picks a window of four groups, some
// of its rows, and a fingerprint. Each bucket of 256 rows has 3 more bits, which say what part of
// its keys it bumps to the next layer of the table.
// Invariant: in the first layer that does not bump it, a key's rows xor to its fingerprint.
// Costs: at ten million keys, at most 1.03 log2(1 / fpr) bits a key for rates of up to 10%, and
// 1.02 for those of up to 1%. A lookup reads the bits of a bucket, or of several for 7% of keys,
// and then about 8 r adjacent bytes. Building takes about 21 bytes a key.
class RibbonFilter : public detail::FilterContainer<detail::RibbonFilterState>,
                     public detail::BatchCalls<RibbonFilter>,
                     public detail::FileCalls<RibbonFilter> {
 public:
  static constexpr bool exact = false;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return "ribbon_filter"; }

  // Builds the filter for these keys, at a rate just within Options::fpr.
  explicit RibbonFilter(KeySource keys = {}, const Options& options = {}) {
    set_options(0, options);
    hasher_ = Hasher(options.seed);
    std::vector<std::uint64_t> hashes = detail::distinct(detail::hashes_of(keys, hasher_));
    options_.capacity = size_ = hashes.size();
    if (!empty()) build(std::move(hashes));
  }

  // Returns true for every key that was added, and for a few others.
  bool contains(KeyView key) const { return test(locate(key)); }

  // Removes every key, and frees their memory.
  void clear() { *this = RibbonFilter({}, options_); }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const { return shape_.fpr(layers_.bucket_shares()); }

  // Returns the bytes that it takes, whether they are on the heap or in a mapped file.
  std::size_t memory_bytes() const {
    return FilterContainer::memory_bytes() + layers_.memory_bytes();
  }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Shape = detail::ribbon::Shape;

  struct Probe {
    detail::ribbon::Window window;
    detail::ribbon::Equation equation;
  };

  explicit RibbonFilter(detail::FileReader& file) {
    read_cells(file, kind(), detail::kOwnHash);
    hasher_ = Hasher(options_.seed);
    layers_ = detail::ribbon::Layers(file);
    const auto narrow_columns =
        static_cast<unsigned>(file.number(1, detail::ribbon::kMostColumns - 1));
    shape_ = Shape(narrow_columns, file.number(0, layers_.buckets()));
    file.require(cells_.size() == shape_.cell_count(layers_.buckets()));
  }

  void write(detail::FileWriter& file) const {
    write_cells(file, kind(), detail::kOwnHash);
    layers_.write(file);
    file.number(shape_.narrow_columns());
    file.number(shape_.narrow_buckets());
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    lookup_pipeline<32>(
        keys, found, [this](std::string_view key) { return locate(key); },
        [this](const Probe& probe) { shape_.prefetch_window(probe.window); },
        [this](std::string_view, const Probe& probe) { return test(probe); });
  }

  Probe locate(std::string_view key) const {
    const detail::ribbon::Place place = layers_.place_of(hasher_(key));
    return {shape_.window_at(cells_.data(), place.group), detail::ribbon::Equation::of(place.hash)};
  }

  bool test(const Probe& probe) const {
    return probe.window.satisfies(probe.equation, shape_.vectors());
  }

  // Returns a rate a little below the target, so that a measured one seldom exceeds the target. At
  // high rates a key has so few bits that a margin of 1% would add 0.4% to them.
  static double with_margin(double fpr) { return fpr * (fpr <= 0.05 ? 0.99 : 0.9999); }

  void build(std::vector<std::uint64_t> hashes) {
    detail::ribbon::Band band(size_);
    layers_ = detail::ribbon::LayerBuilder::fill(band, std::move(hashes));
    shape_ = Shape::smallest_for(with_margin(options_.fpr), layers_.bucket_shares());
    cells_ = detail::Buffer<detail::ribbon::Cell>(shape_.cell_count(layers_.buckets()));
    // Solving counts bits, which takes one instruction on the CPUs that have AVX2.
    detail::with_best_simd([&]<class Simd>() {
      band.solve(shape_.wide_columns(), [&](std::size_t group, const auto& columns) {
        shape_.store(cells_.writable(), group, columns);
      });
    });
  }
};

}  // namespace memberbench
