#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/bytes.h"
#include "detail/hashing/distinct_hashes.h"
#include "detail/hashing/mixing.h"
#include "hash.h"
#include "keys.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

// An immutable filter: the three-wise binary fuse filter of Graf and Lemire (2022).
//
// Layout: cells of w = ceil(log2(1 / fpr)) bits, packed, in segments. A key has a cell in each of
// three consecutive segments, and they xor to its fingerprint. The rate is 2^-w.
// Costs: 1.125 w bits a key from a million keys up, 1.4 w at a thousand. Three cache lines a
// lookup, read at once. Building takes about 23 bytes a key, and holds up to 3.8 billion.
class BinaryFuse {
 public:
  static constexpr bool exact = false;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;

  // Builds the filter for these keys, at the highest power of two that is within Options::fpr.
  explicit BinaryFuse(Keys keys = {}, const Options& options = {})
      : hasher_(options.seed),
        width_(static_cast<unsigned>(std::ceil(-std::log2(detail::checked_fpr(options.fpr))))),
        fingerprint_mask_((std::uint64_t{1} << width_) - 1) {
    // The paper's sizes nearly always peel. Where they do not, another seed and more room will.
    for (unsigned attempt = 0; !try_build(keys, attempt / 2); ++attempt) {
      hasher_ = Hasher(options.seed + attempt + 1);
    }
  }

  // Returns true for every key that was added, and for a few others.
  bool contains(std::string_view key) const { return test(locate(hasher_(key))); }

  // Sets found[i] to contains(keys[i]), faster than a loop would.
  [[gnu::flatten]] void contains_batch(Keys keys, std::span<bool> found) const {
    lookup_pipeline<32>(
        keys, found, [this](std::string_view key) { return locate(hasher_(key)); },
        [this](const Probe& probe) {
          for (const std::uint64_t bit : probe.bits) prefetch(&bytes_[bit / 8]);
        },
        [this](std::string_view, const Probe& probe) { return test(probe); });
  }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const { return std::ldexp(1.0, -static_cast<int>(width_)); }

 private:
  using Cells = std::array<std::uint64_t, 3>;

  struct Probe {
    Cells bits;  // where each cell starts
    std::uint64_t fingerprint;
  };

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
    const auto cell = [&](int i) {
      return detail::load<Word>(&bytes_[probe.bits[i] / 8]) >> probe.bits[i] % 8;
    };
    return (probe.fingerprint ^ cell(0) ^ cell(1) ^ cell(2)) & fingerprint_mask_;
  }

  bool test(const Probe& probe) const {
    return (width_ <= 9 ? mismatch<std::uint16_t>(probe) : mismatch<std::uint64_t>(probe)) == 0;
  }

  // Sets the segments for this many keys, and returns the number of cells.
  std::size_t lay_out(std::size_t keys, unsigned extra_segments) {
    const double n = std::max(static_cast<double>(keys), 2.0);
    segment_ =
        std::uint64_t{1} << std::min(static_cast<int>(std::log(n) / std::log(3.33) + 2.25), 18);
    const double wanted = n * std::max(1.125, 0.875 + 0.25 * std::log(1e6) / std::log(n));
    const auto segments =
        static_cast<std::uint64_t>(std::ceil(wanted / static_cast<double>(segment_)));
    first_cells_ = (std::max<std::uint64_t>(segments, 3) - 2 + extra_segments) * segment_;
    const std::uint64_t cells = first_cells_ + 2 * segment_;
    if (cells > UINT32_MAX)
      throw std::length_error("a binary fuse filter holds up to 3.8 billion keys");
    return cells;
  }

  bool try_build(Keys keys, unsigned extra_segments) {
    const auto hashes = detail::distinct_hashes(keys, hasher_);  // duplicates could never peel
    const std::size_t cell_count = lay_out(hashes.size(), extra_segments);
    std::vector<std::uint64_t> xored(cell_count);  // the hashes of the keys that use each cell
    std::vector<std::uint8_t> key_counts(cell_count);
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
    for (std::uint32_t start = 0; start < cell_count; ++start) {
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

    bytes_.assign(cell_count * width_ / 8 + sizeof(std::uint64_t), 0);
    for (auto cell = owned.rbegin(); cell != owned.rend(); ++cell) {
      const std::uint64_t value = mismatch<std::uint64_t>(locate(xored[*cell]));
      const std::uint64_t bit = std::uint64_t{*cell} * width_;
      std::uint8_t* at = &bytes_[bit / 8];
      detail::store(at, detail::load<std::uint64_t>(at) | value << bit % 8);
    }
    return true;
  }

  Hasher hasher_;
  unsigned width_;
  std::uint64_t fingerprint_mask_;
  std::uint64_t segment_ = 0;
  std::uint64_t first_cells_ = 0;  // a key's first cell is below this
  std::vector<std::uint8_t> bytes_;
};

}  // namespace memberbench
