#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/bytes.h"
#include "detail/hashing/key_hashes.h"
#include "detail/hashing/mixing.h"
#include "detail/members/batch_calls.h"
#include "detail/members/file_calls.h"
#include "detail/members/filter_state.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

namespace detail {

// By default it has three cells, which are so wide that hardly any key passes.
struct BinaryFuseState : FilterState<std::uint8_t, 20> {
  Hasher hasher_{options_.seed};
  std::uint64_t multiplier_ = 1;  // Each hash is multiplied by this odd number.
  unsigned width_ = 32;
  std::uint64_t fingerprint_mask_ = UINT32_MAX;
  std::uint64_t segment_ = 1;
  std::uint64_t first_cells_ = 1;  // A key's first cell is below this.
};

}  // namespace detail

// An immutable filter: the three-wise binary fuse filter of Graf and Lemire (2022).
//
// Layout: cells of w = ceil(log2(1 / fpr)) bits, packed, in segments. A key has a cell in each of
// three consecutive segments, and they xor to its fingerprint. The rate is 2^-w.
// Costs: 1.125 w bits a key from a million keys up, 1.4 w at a thousand. Three cache lines a
// lookup, read at once. Building takes about 23 bytes a key, and holds up to 3.8 billion.
class BinaryFuse : public detail::FilterContainer<detail::BinaryFuseState>,
                   public detail::BatchCalls<BinaryFuse>,
                   public detail::FileCalls<BinaryFuse> {
 public:
  static constexpr bool exact = false;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return "binary_fuse"; }

  // Builds the filter for these keys, at the highest power of two that is within Options::fpr.
  explicit BinaryFuse(KeySource keys = {}, const Options& options = {}) {
    set_options(0, options);
    hasher_ = Hasher(options.seed);
    std::vector<std::uint64_t> hashes = detail::distinct(detail::hashes_of(keys, hasher_));
    options_.capacity = size_ = hashes.size();
    if (empty()) return;  // The default cells pass fewer keys than those for any rate would.
    set_width(static_cast<unsigned>(std::ceil(-std::log2(options_.fpr))));
    // The paper's sizes nearly always peel. Where they do not, other hashes and more room will.
    for (unsigned attempt = 0; !try_build(hashes, attempt / 2); ++attempt) {
      multiplier_ *= detail::kGolden;
      for (std::uint64_t& hash : hashes) hash *= detail::kGolden;
      hashes = detail::distinct(std::move(hashes));
    }
  }

  // Returns true for every key that was added, and for a few others.
  bool contains(KeyView key) const { return test(locate(hash_of(key))); }

  // Removes every key, and frees their memory.
  void clear() { *this = BinaryFuse({}, options_); }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const { return std::ldexp(1.0, -static_cast<int>(width_)); }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Cells = std::array<std::uint64_t, 3>;

  struct Probe {
    Cells bits;  // where each cell starts
    std::uint64_t fingerprint;
  };

  explicit BinaryFuse(detail::FileReader& file) {
    read_cells(file, kind(), detail::kOwnHash);
    hasher_ = Hasher(options_.seed);
    multiplier_ = file.number();
    set_width(static_cast<unsigned>(file.number(1, 32)));
    segment_ = file.number(1, UINT32_MAX);
    first_cells_ = file.number(1, UINT32_MAX);
    file.require(std::has_single_bit(segment_) && first_cells_ % segment_ == 0 &&
                 cells_.size() == byte_count());
  }

  void write(detail::FileWriter& file) const {
    write_cells(file, kind(), detail::kOwnHash);
    for (const std::uint64_t value : {multiplier_, std::uint64_t{width_}, segment_, first_cells_})
      file.number(value);
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    lookup_pipeline<32>(
        keys, found, [this](std::string_view key) { return locate(hash_of(key)); },
        [this](const Probe& probe) {
          for (const std::uint64_t bit : probe.bits) prefetch(&cells_[bit / 8]);
        },
        [this](std::string_view, const Probe& probe) { return test(probe); });
  }

  void set_width(unsigned width) {
    width_ = width;
    fingerprint_mask_ = (std::uint64_t{1} << width) - 1;
  }

  std::uint64_t hash_of(std::string_view key) const { return hasher_(key) * multiplier_; }
  std::size_t cell_count() const { return first_cells_ + 2 * segment_; }
  std::size_t byte_count() const { return cell_count() * width_ / 8 + sizeof(std::uint64_t); }

  Cells cells_of(std::uint64_t hash) const {
    const std::uint64_t first = reduce(hash, first_cells_);
    const std::uint64_t within = segment_ - 1;
    return {first, (first + segment_) ^ (hash & within),
            (first + 2 * segment_) ^ (hash >> 18 & within)};
  }

  Probe locate(std::uint64_t hash) const {
    const Cells cells = cells_of(hash);
    return {{cells[0] * width_, cells[1] * width_, cells[2] * width_},
            hash * detail::kRootTwo >> 32};
  }

  // A narrow read crosses into a second cache line less often.
  template <class Word>
  std::uint64_t mismatch(const Probe& probe) const {
    const auto cell = [&](std::size_t i) {
      return std::uint64_t{detail::load<Word>(&cells_[probe.bits[i] / 8])} >> probe.bits[i] % 8;
    };
    return (probe.fingerprint ^ cell(0) ^ cell(1) ^ cell(2)) & fingerprint_mask_;
  }

  bool test(const Probe& probe) const {
    return (width_ <= 9 ? mismatch<std::uint16_t>(probe) : mismatch<std::uint64_t>(probe)) == 0;
  }

  // Sets the segments for this many keys.
  void lay_out(std::size_t keys, unsigned extra_segments) {
    const double n = std::max(static_cast<double>(keys), 2.0);
    segment_ =
        std::uint64_t{1} << std::min(static_cast<int>(std::log(n) / std::log(3.33) + 2.25), 18);
    const double wanted = n * std::max(1.125, 0.875 + 0.25 * std::log(1e6) / std::log(n));
    const auto segments =
        static_cast<std::uint64_t>(std::ceil(wanted / static_cast<double>(segment_)));
    first_cells_ = (std::max<std::uint64_t>(segments, 3) - 2 + extra_segments) * segment_;
    if (cell_count() > UINT32_MAX)
      throw std::length_error("a binary fuse filter holds up to 3.8 billion keys");
  }

  // The hashes must be distinct, since two equal ones could never peel.
  bool try_build(std::span<const std::uint64_t> hashes, unsigned extra_segments) {
    lay_out(hashes.size(), extra_segments);
    std::vector<std::uint64_t> xored(cell_count());  // the hashes of the keys that use each cell
    std::vector<std::uint8_t> key_counts(cell_count());
    for (const std::uint64_t hash : hashes) {
      for (const std::uint64_t cell : cells_of(hash)) {
        xored[cell] ^= hash;
        if (++key_counts[cell] == 0) return false;
      }
    }

    // A cell that only one key uses is given to that key, which frees the key's other cells.
    std::vector<std::uint32_t> owned;
    owned.reserve(hashes.size());
    std::vector<std::uint32_t> singles;
    for (std::uint32_t start = 0; start < key_counts.size(); ++start) {
      for (singles.push_back(start); !singles.empty();) {
        const std::uint32_t cell = singles.back();
        singles.pop_back();
        if (key_counts[cell] != 1) continue;
        owned.push_back(cell);
        const std::uint64_t hash = xored[cell];
        for (const std::uint64_t other : cells_of(hash)) {
          if (other != cell) xored[other] ^= hash;
          if (--key_counts[other] == 1) singles.push_back(static_cast<std::uint32_t>(other));
        }
      }
    }
    if (owned.size() < hashes.size()) return false;

    cells_ = detail::Buffer<std::uint8_t>(byte_count());
    for (auto cell = owned.rbegin(); cell != owned.rend(); ++cell) {
      const std::uint64_t value = mismatch<std::uint64_t>(locate(xored[*cell]));
      const std::uint64_t bit = std::uint64_t{*cell} * width_;
      std::uint8_t* at = &cells_.writable()[bit / 8];
      detail::store(at, detail::load<std::uint64_t>(at) | value << bit % 8);
    }
    return true;
  }
};

}  // namespace memberbench
