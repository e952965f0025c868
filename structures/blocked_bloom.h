#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "detail/argument_checks.h"
#include "detail/hashing/key_hashes.h"
#include "detail/hashing/line_for.h"
#include "detail/hashing/mixing.h"
#include "detail/members/batch_calls.h"
#include "detail/members/file_calls.h"
#include "detail/members/filter_state.h"
#include "detail/simd/dispatch.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

namespace detail {

struct alignas(kCacheLine) BitLine {
  std::array<std::uint64_t, 8> words;
};

struct BlockedBloomState : FilterState<BitLine, 1> {
  Hasher hasher_{options_.seed};
  bool two_bits_ = false;
};

}  // namespace detail

// A Bloom filter that keeps each key within one cache line (Putze, Sanders and Singler, 2007).
//
// Layout: lines of eight 64-bit words. A key sets one bit in each word of its line, or two
// where that needs less memory, as at very low rates.
// Costs: one cache line a lookup, with no branch on its contents. Lines fill unevenly, so it
// takes more memory than a classic filter: 10.2 bits a key at 1%, 15.8 at 0.1%, 23.0 at 0.01%.
// Inserts never fail; beyond the capacity the false-positive rate rises.
class BlockedBloom : public detail::FilterContainer<detail::BlockedBloomState>,
                     public detail::BatchCalls<BlockedBloom>,
                     public detail::FileCalls<BlockedBloom> {
 public:
  static constexpr bool exact = false;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return "blocked_bloom"; }

  // Builds the filter for Options::fpr, with room for the keys or for Options::capacity if that is
  // more.
  explicit BlockedBloom(KeySource keys = {}, const Options& options = {}) {
    set_options(0, options);
    hasher_ = Hasher(options.seed);
    detail::with_hashes<false>(keys, hasher_, [&](std::size_t count, auto hash_at) {
      set_options(count, options);
      lay_out();
      detail::with_best_simd([&]<class Simd>() {
        pipeline(
            count, [&](std::size_t i) { return locate(hash_at(i), cells_.items()); },
            [](Probe probe) { prefetch(probe.line); },
            [&](std::size_t, Probe probe) { add<Simd>(probe); });
      });
      size_ = count;
    });
  }

  // Returns true for every key that was added, and for a few others.
  bool contains(KeyView key) const {
    return test<detail::CompiledSimd>(locate(hasher_(key), cells_.items()), two_bits_);
  }

  // Adds the key. It always returns true.
  bool insert(KeyView key) {
    make_writable(*this);
    add<detail::CompiledSimd>(locate(hasher_(key), cells_.items()));
    ++size_;
    return true;
  }

  // Makes room for this many keys. It throws std::length_error if that means growing a filter that
  // holds any.
  void reserve(std::size_t capacity) { grow_empty(*this, capacity); }

  // Adds the keys of a filter with the same options(), or throws std::invalid_argument.
  void merge(const BlockedBloom& other) {
    if (&other == this) return;
    make_writable(*this);
    check_alike(other, two_bits_ == other.two_bits_);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      for (std::size_t word = 0; word < 8; ++word)
        cells_.writable()[i].words[word] |= other.cells_[i].words[word];
    }
    size_ += other.size_;
  }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const {
    return fpr_at(static_cast<double>(size_) / static_cast<double>(cells_.size()), two_bits_);
  }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Line = detail::BitLine;

  struct Probe {
    const Line* line;
    std::uint64_t positions;
  };

  explicit BlockedBloom(detail::FileReader& file) {
    read_cells(file, kind(), detail::kOwnHash);
    hasher_ = Hasher(options_.seed);
    two_bits_ = file.number(1, 2) == 2;
  }

  void write(detail::FileWriter& file) const {
    write_cells(file, kind(), detail::kOwnHash);
    file.number(two_bits_ ? 2 : 1);
  }

  static Probe locate(std::uint64_t hash, std::span<const Line> lines) {
    return {&detail::line_for(hash, lines.data(), lines.size_bytes()), hash * detail::kRootTwo};
  }

  template <class Simd>
  MEMBERBENCH_INLINE static bool test(Probe probe, bool two_bits) {
    bool found = Simd::test_bits(probe.line->words.data(), probe.positions);
    if (two_bits)
      found &= Simd::test_bits(probe.line->words.data(), detail::remix(probe.positions));
    return found;
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    // Local copies of the members stay in registers, and each loop knows its number of bits.
    const auto search_with = [&, hasher = hasher_,
                              lines = cells_.items()](auto two_bits) MEMBERBENCH_INLINE {
      lookup_pipeline(
          keys, found, [=](std::string_view key) { return locate(hasher(key), lines); },
          [](Probe probe) { prefetch(probe.line); },
          [=](std::string_view, Probe probe) { return test<Simd>(probe, two_bits); });
    };
    two_bits_ ? search_with(std::true_type()) : search_with(std::false_type());
  }

  template <class Simd>
  MEMBERBENCH_INLINE void add(Probe probe) {
    std::uint64_t* const words = cells_.writable(*probe.line).words.data();
    Simd::set_bits(words, probe.positions);
    if (two_bits_) Simd::set_bits(words, detail::remix(probe.positions));
  }

  void lay_out() {
    // The margin keeps the measured rate, not only the expected one, under the target.
    const double fpr = 0.96 * options_.fpr;
    const double with_one = most_keys_per_line(fpr, false);
    const double with_two = most_keys_per_line(fpr, true);
    two_bits_ = with_two > with_one;
    const double lines = static_cast<double>(options_.capacity) / std::max(with_one, with_two);
    cells_ = detail::Buffer<Line>(static_cast<std::size_t>(std::ceil(lines)));
  }

  // Returns the rate of a line that holds exactly `keys` keys.
  static double line_fpr(double keys, bool two_bits) {
    const double draws = two_bits ? 2 * keys : keys;
    const double one_clear = std::pow(63.0 / 64, draws);
    const double both_set = 1 - 2 * one_clear + std::pow(62.0 / 64, draws);
    return std::pow(two_bits ? (1 - one_clear + 63 * both_set) / 64 : 1 - one_clear, 8);
  }

  // Returns the mean of line_fpr() over lines whose loads are Poisson distributed.
  static double fpr_at(double keys_per_line, bool two_bits) {
    if (keys_per_line > kSaturatingLoad) return 1;
    const auto most = static_cast<int>(keys_per_line + 8 * std::sqrt(keys_per_line)) + 16;
    double share = std::exp(-keys_per_line);
    double fpr = 0;
    for (int keys = 1; keys <= most; ++keys) {
      share *= keys_per_line / keys;
      fpr += share * line_fpr(keys, two_bits);
    }
    return fpr;
  }

  static double most_keys_per_line(double fpr, bool two_bits) {
    double low = 0;
    double high = 192;  // where the rate is over one half
    while (high - low > high / 2048) {
      const double middle = (low + high) / 2;
      (fpr_at(middle, two_bits) <= fpr ? low : high) = middle;
    }
    return low;
  }

  static constexpr double kSaturatingLoad = 700;  // the rate is 0.9999, and e^-load still a double
};

}  // namespace memberbench
