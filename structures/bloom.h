#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "detail/argument_checks.h"
#include "hash.h"
#include "keys.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

// The size of a classic Bloom filter: m cells, and k of them for each key.
struct BloomShape {
  std::uint64_t cells = 0;
  unsigned hashes = 0;

  // Returns the shape for a filter of these keys and options:
  // m = -n ln p / (ln 2)^2, and whichever whole k beside (m / n) ln 2 gives the lower rate.
  static BloomShape optimal(std::size_t keys, const Options& options) {
    using std::numbers::ln2;
    const std::size_t capacity = detail::filter_capacity(keys, options);
    const auto n = static_cast<double>(capacity);
    const double m = std::ceil(-n * std::log(detail::checked_fpr(options.fpr)) / (ln2 * ln2));
    const BloomShape fewer{static_cast<std::uint64_t>(m),
                           std::max(1U, static_cast<unsigned>(m / n * ln2))};
    const BloomShape more{fewer.cells, fewer.hashes + 1};
    return fewer.fpr(capacity) <= more.fpr(capacity) ? fewer : more;
  }

  // Returns the false-positive rate with n keys, which is (1 - e^(-kn/m))^k.
  double fpr(std::size_t keys) const {
    const double probes_per_cell = static_cast<double>(keys) * hashes / static_cast<double>(cells);
    return std::pow(-std::expm1(-probes_per_cell), hashes);
  }

  // A key's probes are cell(h), cell(next(h)) and so on. Double hashing would be as fast, but its
  // probes repeat between keys so often in a small filter that low rates cannot be met.
  std::uint64_t cell(std::uint64_t hash) const { return reduce(hash, cells); }
  static std::uint64_t next(std::uint64_t hash) { return hash * 0xd1342543de82ef95 + 1; }
};

// A classic Bloom filter (Bloom, 1970) on XXH3, over saturating cells of `kCellBits` bits.
//
// Costs: 1.44 log2(1 / fpr) cells a key. A present key reads k random cache lines and an absent
// one about two. Inserts never fail; beyond the capacity the false-positive rate rises.
template <unsigned kCellBits>
class BasicBloom {
 public:
  static constexpr bool exact = false;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;

  // Builds the filter for Options::fpr, with room for the keys or for Options::capacity if that is
  // more.
  explicit BasicBloom(Keys keys = {}, const Options& options = {})
      : BasicBloom(keys, BloomShape::optimal(keys.size(), options), options.seed) {}

  // Builds a filter of exactly this shape.
  BasicBloom(Keys keys, BloomShape shape, std::uint64_t seed)
      : shape_(shape), seed_(seed), words_(shape.cells / kCellsPerWord + 1) {
    if (shape.cells == 0 || shape.hashes == 0) throw std::invalid_argument("empty Bloom shape");
    for (const std::string_view key : keys) insert(key);
  }

  // Returns true for every key that was added, and for a few others.
  bool contains(std::string_view key) const {
    std::uint64_t hash = xxh3(key, seed_);
    for (unsigned i = 0; i < shape_.hashes; ++i, hash = BloomShape::next(hash)) {
      if (count(shape_.cell(hash)) == 0) return false;
    }
    return true;
  }

  // Sets found[i] to contains(keys[i]), faster than a loop would.
  // It makes one probe for every key that is still pending, then the next, so absent keys drop out
  // early.
  void contains_batch(Keys keys, std::span<bool> found) const {
    constexpr std::size_t kBlock = 128;
    lookup_blocks<kBlock>(keys, found, [this](Keys block, bool* answers) {
      std::array<std::uint64_t, kBlock> hashes;
      std::array<std::uint8_t, kBlock> owners;
      for (std::size_t i = 0; i < block.size(); ++i) {
        hashes[i] = xxh3(block[i], seed_);
        owners[i] = static_cast<std::uint8_t>(i);
        answers[i] = false;
      }
      std::size_t pending = block.size();
      for (unsigned probe = 0; probe < shape_.hashes; ++probe) {
        for (std::size_t i = 0; i < pending; ++i) {
          prefetch(&words_[shape_.cell(hashes[i]) / kCellsPerWord]);
        }
        std::size_t kept = 0;
        for (std::size_t i = 0; i < pending; ++i) {
          const bool is_set = count(shape_.cell(hashes[i])) != 0;
          hashes[kept] = BloomShape::next(hashes[i]);
          owners[kept] = owners[i];
          kept += is_set;
        }
        pending = kept;
      }
      for (std::size_t i = 0; i < pending; ++i) answers[owners[i]] = true;
    });
  }

  // Adds the key. It always returns true.
  bool insert(std::string_view key) {
    adjust(key, 1);
    ++inserted_;
    return true;
  }

  // Removes a key that was added, and returns whether it seemed to be there.
  bool erase(std::string_view key)
    requires(kCellBits > 1)
  {
    if (inserted_ == 0 || !contains(key)) return false;
    adjust(key, -1);
    --inserted_;
    return true;
  }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const { return shape_.fpr(inserted_); }
  // Returns its numbers of cells and of hashes.
  BloomShape shape() const { return shape_; }

 private:
  static constexpr unsigned kCellsPerWord = 64 / kCellBits;
  static constexpr std::uint64_t kSaturated = (1U << kCellBits) - 1;

  static unsigned shift(std::uint64_t cell) { return cell % kCellsPerWord * kCellBits; }

  std::uint64_t count(std::uint64_t cell) const {
    return words_[cell / kCellsPerWord] >> shift(cell) & kSaturated;
  }

  // A saturated cell has lost count, and stays so for good: lowering it could lose a key.
  void adjust(std::string_view key, int step) {
    std::uint64_t hash = xxh3(key, seed_);
    for (unsigned i = 0; i < shape_.hashes; ++i, hash = BloomShape::next(hash)) {
      const std::uint64_t cell = shape_.cell(hash);
      const std::uint64_t now = count(cell);
      const bool moves = now != kSaturated && (step > 0 || now != 0);
      words_[cell / kCellsPerWord] += static_cast<std::uint64_t>(moves * step) << shift(cell);
    }
  }

  BloomShape shape_;
  std::uint64_t seed_;
  std::vector<std::uint64_t> words_;
  std::size_t inserted_ = 0;
};

using Bloom = BasicBloom<1>;

}  // namespace memberbench
