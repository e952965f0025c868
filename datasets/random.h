#pragma once

#include <cstdint>
#include <utility>

namespace memberbench {

// SplitMix64 (Steele, Lea and Flood, 2014). The standard distributions and std::shuffle differ
// between libraries, so everything that must repeat for a seed draws from this instead.
// Draw at most once per expression: compilers order function arguments differently.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) { state_ = next(); }

  std::uint64_t next() {
    std::uint64_t x = state_ += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  // Returns a number drawn uniformly from [0, bound).
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64);
  }

  // Returns a number in [0, bound), with a density that falls from the first value to the last.
  std::uint64_t skewed_below(std::uint64_t bound) { return below(below(bound) + 1); }

  // Returns a number drawn uniformly from [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  bool percent(unsigned chance) { return below(100) < chance; }

  template <class Items>
  decltype(auto) pick(const Items& items) {
    return items[below(items.size())];
  }

  template <class Items>
  decltype(auto) pick_popular(const Items& items) {
    return items[skewed_below(items.size())];
  }

  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace memberbench
