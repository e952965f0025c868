#pragma once

#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#include "detail/argument_checks.h"
#include "detail/growing_filter.h"
#include "detail/hashing/hashed_lookups.h"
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
  // It has one bit a word and has not grown, so a lookup needs only this one branch.
  bool is_plain_ = true;
  GrowingFilter overflow_;
  std::size_t overflow_inserts_ = 0;  // This is the part of size_ that did not go to the lines.
};

}  // namespace detail

// A Bloom filter that keeps each key within one cache line (Putze, Sanders and Singler, 2007).
//
// Layout: lines of eight 64-bit words. A key sets one bit in each word of its line, or two
// where that needs less memory, as at very low rates.
// Costs: one cache line a lookup, with no branch on its contents. Lines fill unevenly, so it
// takes more memory than a classic filter: 10.2 bits a key at 1%, 15.8 at 0.1%, 23.0 at 0.01%.
//
// Inserts never fail. Beyond a capacity that it was given, the false-positive rate rises. If it was
// given none, its lines are sized for the keys that it is built from, and further keys overflow
// into a GrowingFilter. Each of the two parts meets the target, so the rate stays under twice that.
// A lookup then reads three cache lines, and a key in the overflow takes about 25 bits at 1%.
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
  bool contains(KeyView key) const { return passes(hasher_(key)); }

  // Adds the key. It always returns true.
  bool insert(KeyView key) {
    make_writable(*this);
    const std::uint64_t hash = hasher_(key);
    const bool is_for_lines = has_fixed_capacity() || size_ + kSpareKeys < options_.capacity;
    if (is_for_lines || !add_to_overflow(hash)) [[likely]]
      add<detail::CompiledSimd>(locate(hash, cells_.items()));
    ++size_;
    return true;
  }

  // Does what insert() does, in any number of threads at once. Meanwhile, the only other member
  // that may be called is contains_concurrently(). It throws std::logic_error unless the filter has
  // a fixed capacity and is in memory: see copy_into_memory().
  //
  // Relaxed order is enough, on Arm too. Every write to a word is an atomic OR, so none undoes
  // another, and each later value of the word has all the bits of the earlier ones. This call reads
  // or writes a value with the key's bits in each of eight words. A load that happens after the
  // call, as after a join, a lock or an acquire, gets that value or a later one, by the coherence
  // of each word alone. Nothing else is published, so no order between the words is needed.
  void insert_concurrently(KeyView key) {
    if (!has_fixed_capacity())
      throw std::logic_error("insert_concurrently() needs a filter that was given a capacity");
    if (cells_.is_borrowed())
      throw std::logic_error("call copy_into_memory() before threads insert into an opened filter");
    for_each_word(hasher_(key), [](std::atomic_ref<std::uint64_t> word, std::uint64_t bits) {
      if ((bits & ~word.load(std::memory_order_relaxed)) != 0)
        word.fetch_or(bits, std::memory_order_relaxed);
    });
    std::atomic_ref(size_).fetch_add(1, std::memory_order_relaxed);
  }

  // Does what contains() does, while other threads call insert_concurrently(). It finds each key
  // whose insert happened before it, and may or may not find one whose insert is under way. Finding
  // a key does not make the inserting thread's other writes visible.
  bool contains_concurrently(KeyView key) const {
    if (has_grown()) return contains(key);  // No thread can be inserting.
    std::uint64_t missing = 0;
    for_each_word(hasher_(key), [&](std::atomic_ref<std::uint64_t> word, std::uint64_t bits) {
      missing |= bits & ~word.load(std::memory_order_relaxed);
    });
    return missing == 0;
  }

  // Copies the lines of an opened filter into memory, as its first insert() would.
  void copy_into_memory() { make_writable(*this); }

  // Gives an empty filter a fixed capacity of at least this many keys. It throws std::length_error
  // if the filter holds keys, and has a smaller fixed capacity.
  void reserve(std::size_t capacity) {
    if (empty() || has_fixed_capacity()) grow_empty(*this, capacity);
  }

  // Removes every key. It keeps its lines, and frees what it has grown by.
  void clear() {
    FilterContainer::clear();
    set_overflow({});
    overflow_inserts_ = 0;
  }

  // Adds the keys of a filter with the same options() that has not grown, or throws
  // std::invalid_argument. A merge cannot make a filter grow, so one that was given no capacity
  // throws std::length_error if its lines are too few for the keys of both.
  void merge(const BlockedBloom& other) {
    if (&other == this) return;
    make_writable(*this);
    check_alike(other, two_bits_ == other.two_bits_);
    if (other.has_grown())
      throw std::invalid_argument(
          "a filter that has grown cannot be merged into another; give both a capacity");
    if (would_break_rate(fpr_of_lines(size_ - overflow_inserts_ + other.size_))) throw_full();
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      for (std::size_t word = 0; word < 8; ++word)
        cells_.writable()[i].words[word] |= other.cells_[i].words[word];
    }
    size_ += other.size_;
  }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const {
    const double of_lines = fpr_of_lines(size_ - overflow_inserts_);
    return has_grown() ? of_lines + (1 - of_lines) * overflow_.expected_fpr() : of_lines;
  }

  // Returns the bytes that it takes, whether they are on the heap or in a mapped file.
  std::size_t memory_bytes() const {
    return FilterContainer::memory_bytes() + overflow_.memory_bytes();
  }

  using FilterContainer::has_fixed_capacity;

 private:
  friend BatchCalls;
  friend FileCalls;
  using Line = detail::BitLine;

  // A filter that can grow starts to do so this far below its capacity. The smallest has so few
  // lines that, if they were filled, one seed in twenty would give twice a low target.
  static constexpr std::size_t kSpareKeys = 40;

  struct Probe {
    const Line* line;
    std::uint64_t positions;
  };

  explicit BlockedBloom(detail::FileReader& file) {
    read_cells(file, kind(), detail::kOwnHash);
    hasher_ = Hasher(options_.seed);
    two_bits_ = file.number(1, 2) == 2;
    is_plain_ = !two_bits_;
    read_is_fixed(file);
    if (has_fixed_capacity()) return;
    overflow_inserts_ = file.number();
    set_overflow(detail::GrowingFilter(file));
  }

  void write(detail::FileWriter& file) const {
    write_cells(file, kind(), detail::kOwnHash);
    file.number(two_bits_ ? 2 : 1);
    write_is_fixed(file);
    if (has_fixed_capacity()) return;
    file.number(overflow_inserts_);
    overflow_.write(file);
  }

  bool has_grown() const { return overflow_.has_table(); }

  void set_overflow(detail::GrowingFilter overflow) {
    overflow_ = std::move(overflow);
    is_plain_ = !two_bits_ && !has_grown();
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

  bool passes(std::uint64_t hash) const {
    const Probe probe = locate(hash, cells_.items());
    if (is_plain_) [[likely]]
      return test<detail::CompiledSimd>(probe, false);
    bool found = test<detail::CompiledSimd>(probe, two_bits_);
    if (has_grown()) found |= is_in_overflow(hash);
    return found;
  }

  // It is kept out of line, so that a loop over a plain filter keeps its registers.
  [[gnu::noinline, gnu::pure]] bool is_in_overflow(std::uint64_t hash) const {
    return overflow_.test(overflow_.locate(hash));
  }

  // Returns false if the key must go to the lines after all.
  [[gnu::noinline]] bool add_to_overflow(std::uint64_t hash) {
    if (!passes(hash)) {
      if (!has_grown()) set_overflow(detail::GrowingFilter(options_.fpr));
      if (!overflow_.insert(hash)) return false;
    }
    ++overflow_inserts_;
    return true;
  }

  // Calls `visit` with each word of a key's line, and the bits that the key has in it.
  template <class Visit>
  void for_each_word(std::uint64_t hash, Visit visit) const {
    const Probe probe = locate(hash, cells_.items());
    Line bits{};
    set_bits<detail::CompiledSimd>(bits, probe.positions);
    // C++20 has no atomic_ref to a constant.
    auto& words = const_cast<Line*>(probe.line)->words;
    for (std::size_t i = 0; i < words.size(); ++i) visit(std::atomic_ref(words[i]), bits.words[i]);
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    if (has_grown()) return search_both_parts<Simd>(keys, found);
    // Local copies of the members stay in registers, and each loop knows its number of bits.
    const auto search_with = [&, lines = cells_.items()](auto two_bits) MEMBERBENCH_INLINE {
      detail::look_up_hashes<Simd>(
          keys, found, hasher_, [=](std::uint64_t hash) { return locate(hash, lines); },
          [](Probe probe) { prefetch(probe.line); },
          [=](Probe probe) { return test<Simd>(probe, two_bits); });
    };
    two_bits_ ? search_with(std::true_type()) : search_with(std::false_type());
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search_both_parts(Batch keys, std::span<bool> found) const {
    lookup_pipeline<32>(
        keys, found,
        [this](std::string_view key) {
          const std::uint64_t hash = hasher_(key);
          return std::pair(locate(hash, cells_.items()), overflow_.locate(hash));
        },
        [this](const auto& probes) {
          prefetch(probes.first.line);
          overflow_.fetch(probes.second);
        },
        [this](std::string_view, const auto& probes) {
          bool is_found = test<Simd>(probes.first, two_bits_);
          is_found |= overflow_.test(probes.second);
          return is_found;
        });
  }

  template <class Simd>
  MEMBERBENCH_INLINE void set_bits(Line& line, std::uint64_t positions) const {
    Simd::set_bits(line.words.data(), positions);
    if (two_bits_) Simd::set_bits(line.words.data(), detail::remix(positions));
  }

  template <class Simd>
  MEMBERBENCH_INLINE void add(Probe probe) {
    set_bits<Simd>(cells_.writable(*probe.line), probe.positions);
  }

  void lay_out() {
    // The margin keeps the measured rate, not only the expected one, under the target.
    const double fpr = 0.96 * options_.fpr;
    const double with_one = most_keys_per_line(fpr, false);
    const double with_two = most_keys_per_line(fpr, true);
    two_bits_ = with_two > with_one;
    is_plain_ = !two_bits_;
    const double lines = static_cast<double>(options_.capacity) / std::max(with_one, with_two);
    cells_ = detail::Buffer<Line>(static_cast<std::size_t>(std::ceil(lines)));
  }

  double fpr_of_lines(std::size_t keys) const {
    return fpr_at(static_cast<double>(keys) / static_cast<double>(cells_.size()), two_bits_);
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
