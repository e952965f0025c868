#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>

#include "detail/argument_checks.h"
#include "detail/hashing/key_hashes.h"
#include "detail/members/batch_calls.h"
#include "detail/members/file_calls.h"
#include "detail/members/filter_state.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

// The size of a classic Bloom filter: m cells, and k of them for each key.
struct BloomShape {
  static constexpr unsigned kMostHashes = 1000;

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

  bool operator==(const BloomShape&) const = default;
};

namespace detail {

struct BloomState : FilterState<std::uint64_t, 1> {
  BloomShape shape_{1, 1};
};

}  // namespace detail

// A classic Bloom filter (Bloom, 1970) on XXH3, over saturating cells of `kCellBits` bits.
//
// Costs: 1.44 log2(1 / fpr) cells a key. A present key reads k random cache lines and an absent
// one about two. Beyond a capacity that it was given, the false-positive rate rises. If it was
// given none, it throws rather than let the rate rise by over a quarter.
template <unsigned kCellBits>
class BasicBloom : public detail::FilterContainer<detail::BloomState>,
                   public detail::BatchCalls<BasicBloom<kCellBits>>,
                   public detail::FileCalls<BasicBloom<kCellBits>> {
 public:
  static constexpr bool exact = false;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return kCounts ? "counting_bloom" : "bloom"; }

  // Builds the filter for Options::fpr, with room for the keys or for Options::capacity if that is
  // more.
  explicit BasicBloom(KeySource keys = {}, const Options& options = {}) {
    build(keys, options, [&](std::size_t count) { return BloomShape::optimal(count, options); });
  }

  // Builds a filter of exactly this shape, which counts as a fixed capacity.
  BasicBloom(KeySource keys, BloomShape shape, std::uint64_t seed) {
    if (shape.cells == 0 || shape.hashes == 0 || shape.hashes > BloomShape::kMostHashes)
      throw std::invalid_argument("a Bloom filter needs cells, and 1 to 1,000 hashes");
    build(keys, {.seed = seed}, [shape](std::size_t) { return shape; });
    options_.fpr = std::clamp(shape.fpr(options_.capacity), kMinFpr, 0.5);
    has_fixed_capacity_ = true;
  }

  // Returns true for every key that was added, and for a few others.
  bool contains(KeyView key) const {
    std::uint64_t hash = hash_of(key);
    for (unsigned i = 0; i < shape_.hashes; ++i, hash = BloomShape::next(hash)) {
      if (count(shape_.cell(hash)) == 0) return false;
    }
    return true;
  }

  // Adds the key, and returns true. If it was given no capacity and the key would break its rate,
  // it throws std::length_error and changes nothing.
  bool insert(KeyView key) {
    make_writable(*this);
    if (is_outgrown()) [[unlikely]]
      check_room_for(key);
    adjust(hash_of(key), 1);
    ++size_;
    return true;
  }

  // Removes a key that was added, and returns whether it seemed to be there.
  bool erase(KeyView key)
    requires(kCellBits > 1)
  {
    if (size_ == 0 || !contains(key)) return false;
    make_writable(*this);
    adjust(hash_of(key), -1);
    --size_;
    return true;
  }

  // Gives an empty filter a fixed capacity of at least this many keys. It throws std::length_error
  // if the filter holds keys, and was sized for fewer.
  void reserve(std::size_t capacity) { grow_empty(*this, capacity); }

  // Adds the keys of a filter of the same shape and seed, or throws std::invalid_argument. It
  // throws std::length_error where insert() would.
  void merge(const BasicBloom& other) {
    if (&other == this) return;
    make_writable(*this);
    check_alike(other, shape_ == other.shape_);
    if (!other.empty() && would_break_rate(shape_.fpr(size_ + other.size_))) throw_full();
    for (std::size_t i = 0; i < cells_.size(); ++i)
      cells_.writable()[i] = saturating_sum(cells_[i], other.cells_[i]);
    size_ += other.size_;
  }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const { return shape_.fpr(size_); }
  // Returns its numbers of cells and of hashes.
  BloomShape shape() const { return shape_; }

  using FilterContainer::has_fixed_capacity;

 private:
  friend detail::BatchCalls<BasicBloom>;
  friend detail::FileCalls<BasicBloom>;

  static constexpr bool kCounts = kCellBits > 1;
  static constexpr unsigned kCellsPerWord = 64 / kCellBits;
  static constexpr std::uint64_t kSaturated = (1U << kCellBits) - 1;

  template <class ShapeFor>
  void build(KeySource& keys, const Options& options, ShapeFor shape_for) {
    set_options(0, options);
    detail::with_hashes<kCounts>(
        keys, [this](std::string_view key) { return hash_of(key); },
        [&](std::size_t key_count, auto hash_at) {
          set_options(key_count, options);
          shape_ = shape_for(key_count);
          cells_ = detail::Buffer<std::uint64_t>(word_count());
          for (std::size_t i = 0; i < key_count; ++i) adjust(hash_at(i), 1);
          size_ = key_count;
        });
  }

  explicit BasicBloom(detail::FileReader& file) {
    read_cells(file, kind(), detail::kXxh3Hash);
    shape_.cells = file.number(1, UINT64_MAX - 1);
    shape_.hashes = static_cast<unsigned>(file.number(1, BloomShape::kMostHashes));
    file.require(cells_.size() == word_count());
    read_is_fixed(file);
  }

  void write(detail::FileWriter& file) const {
    write_cells(file, kind(), detail::kXxh3Hash);
    file.number(shape_.cells);
    file.number(shape_.hashes);
    write_is_fixed(file);
  }

  // A key that passes already leaves the rate as it is.
  [[gnu::noinline]] void check_room_for(std::string_view key) const {
    if (would_break_rate(shape_.fpr(size_ + 1)) && !contains(key)) throw_full();
  }

  // It makes one probe for every key that is still pending, then the next, so absent keys drop out
  // early.
  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    constexpr std::size_t kBlock = 128;
    lookup_blocks<kBlock>(keys, found, [this](Batch block, bool* answers) {
      std::array<std::uint64_t, kBlock> hashes;
      std::array<std::uint8_t, kBlock> owners;
      for (std::size_t i = 0; i < block.size(); ++i) {
        hashes[i] = hash_of(block[i]);
        owners[i] = static_cast<std::uint8_t>(i);
        answers[i] = false;
      }
      std::size_t pending = block.size();
      for (unsigned probe = 0; probe < shape_.hashes; ++probe) {
        for (std::size_t i = 0; i < pending; ++i) {
          prefetch(&cells_[shape_.cell(hashes[i]) / kCellsPerWord]);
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

  std::uint64_t hash_of(std::string_view key) const { return xxh3(key, options_.seed); }
  std::size_t word_count() const { return shape_.cells / kCellsPerWord + 1; }
  static unsigned shift(std::uint64_t cell) { return cell % kCellsPerWord * kCellBits; }

  std::uint64_t count(std::uint64_t cell) const {
    return cells_[cell / kCellsPerWord] >> shift(cell) & kSaturated;
  }

  // A saturated cell has lost count, and stays so for good: lowering it could lose a key.
  void adjust(std::uint64_t hash, int step) {
    for (unsigned i = 0; i < shape_.hashes; ++i, hash = BloomShape::next(hash)) {
      const std::uint64_t cell = shape_.cell(hash);
      const std::uint64_t now = count(cell);
      const bool moves = now != kSaturated && (step > 0 || now != 0);
      cells_.writable()[cell / kCellsPerWord] += static_cast<std::uint64_t>(moves * step)
                                                 << shift(cell);
    }
  }

  // Adds two words cell by cell.
  static std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b) {
    if constexpr (!kCounts) return a | b;
    std::uint64_t sum = 0;
    for (unsigned at = 0; at < 64; at += kCellBits)
      sum |= std::min((a >> at & kSaturated) + (b >> at & kSaturated), kSaturated) << at;
    return sum;
  }
};

using Bloom = BasicBloom<1>;

}  // namespace memberbench
