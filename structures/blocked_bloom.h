#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/hashing/line_for.h"
#include "detail/hashing/mixing.h"
#include "detail/simd/bit_line.h"
#include "hash.h"
#include "keys.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

// A Bloom filter that keeps each key within one cache line (Putze, Sanders and Singler, 2007).
//
// Layout: lines of eight 64-bit words. A key sets one bit in each word of its line, or two
// where that needs less memory, as at very low rates.
// Costs: one cache line a lookup, with no branch on its contents. Lines fill unevenly, so it
// takes more memory than a classic filter: 10.2 bits a key at 1%, 15.8 at 0.1%, 23.0 at 0.01%.
// Inserts never fail; beyond the capacity the false-positive rate rises.
class BlockedBloom {
 public:
  static constexpr bool exact = false;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;

  // Builds the filter for Options::fpr, with room for the keys or for Options::capacity if that is
  // more.
  explicit BlockedBloom(Keys keys = {}, const Options& options = {})
      : hasher_(options.seed), inserted_(keys.size()) {
    // The margin keeps the measured rate, not only the expected one, under the target.
    const double fpr = 0.96 * detail::checked_fpr(options.fpr);
    const double with_one = most_keys_per_line(fpr, false);
    const double with_two = most_keys_per_line(fpr, true);
    two_bits_ = with_two > with_one;
    const auto capacity = static_cast<double>(detail::filter_capacity(keys.size(), options));
    lines_.resize(static_cast<std::size_t>(std::ceil(capacity / std::max(with_one, with_two))));
    pipeline(
        keys.size(), [&](std::size_t i) { return view().locate(keys[i]); },
        [](Probe probe) { prefetch(probe.line); }, [&](std::size_t, Probe probe) { add(probe); });
  }

  // Returns true for every key that was added, and for a few others.
  bool contains(std::string_view key) const { return view().locate(key).test(two_bits_); }

  // Sets found[i] to contains(keys[i]), faster than a loop would.
  [[gnu::flatten]] void contains_batch(Keys keys, std::span<bool> found) const {
    // A local copy of the view stays in registers, and each loop knows its number of bits.
    const auto search = [&, view = view()](auto two_bits) {
      lookup_pipeline(
          keys, found, [=](std::string_view key) { return view.locate(key); },
          [](Probe probe) { prefetch(probe.line); },
          [=](std::string_view, Probe probe) { return probe.test(two_bits); });
    };
    two_bits_ ? search(std::true_type()) : search(std::false_type());
  }

  // Adds the key. It always returns true.
  bool insert(std::string_view key) {
    add(view().locate(key));
    ++inserted_;
    return true;
  }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const {
    return fpr_at(static_cast<double>(inserted_) / static_cast<double>(lines_.size()), two_bits_);
  }

 private:
  struct Probe {
    const detail::BitLine* line;
    std::uint64_t positions;

    bool test(bool two_bits) const {
      bool found = line->test(positions);
      if (two_bits) found &= line->test(detail::remix(positions));
      return found;
    }
  };

  struct View {
    Hasher hasher;
    std::span<const detail::BitLine> lines;

    Probe locate(std::string_view key) const {
      const std::uint64_t hash = hasher(key);
      return {&detail::line_for(hash, lines.data(), lines.size_bytes()), hash * detail::kRootTwo};
    }
  };

  View view() const { return {hasher_, lines_}; }

  void add(Probe probe) {
    detail::BitLine& line = lines_[probe.line - lines_.data()];
    line.set(probe.positions);
    if (two_bits_) line.set(detail::remix(probe.positions));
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

  Hasher hasher_;
  std::vector<detail::BitLine> lines_;
  bool two_bits_ = false;
  std::size_t inserted_;
};

}  // namespace memberbench
