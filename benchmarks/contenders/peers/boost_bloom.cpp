#include <algorithm>
#include <array>
#include <boost/bloom/fast_multiblock32.hpp>
#include <boost/bloom/filter.hpp>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

// Its fastest form, which sets `kBits` bits for each key.
template <class Hash, std::size_t kBits>
class BoostBloom {
 public:
  static constexpr bool exact = false;
  static constexpr bool concurrent_reads = true;

  BoostBloom(Keys keys, const Options& options)
      : filter_(std::max<std::size_t>({keys.size(), options.capacity, 128}), options.fpr),
        inserted_(keys.size()) {
    filter_.insert(keys.begin(), keys.end());
  }

  bool contains(std::string_view key) const { return filter_.may_contain(key); }

  [[gnu::flatten]] void contains_batch(Keys keys, std::span<bool> found) const {
    bool* next = found.data();
    filter_.may_contain(keys.begin(), keys.end(),
                        [&](std::string_view, bool answer) { *next++ = answer; });
  }

  bool insert(std::string_view key) {
    filter_.insert(key);
    ++inserted_;
    return true;
  }

  double expected_fpr() const { return Filter::fpr_for(inserted_, filter_.capacity()); }

  static std::size_t bits_for_a_million_keys(double fpr) {
    return Filter::capacity_for(1'000'000, fpr);
  }

 private:
  using Filter =
      boost::bloom::filter<std::string_view, 1, boost::bloom::fast_multiblock32<kBits>, 0, Hash>;

  Filter filter_;
  std::size_t inserted_;
};

struct Variant {
  std::string bits;
  std::size_t (*size_at)(double fpr);
  Contender contender;
};

// The number of bits is fixed at compile time, so each one has its own copy of the timed loops.
template <std::size_t... kBits>
Contender with_any_bits(const std::string& name, const std::string& family) {
  const std::array variants{Variant{
      std::to_string(kBits), BoostBloom<Xxh3, kBits>::bits_for_a_million_keys,
      with_either_hash<BoostBloom<Xxh3, kBits>, BoostBloom<OurHash, kBits>>(name, family)}...};
  Contender contender = variants.front().contender;
  contender.parameters.push_back(Parameter::choice(
      "bits", "The bits that each key sets; the best number takes the least memory",
      {"best", std::to_string(kBits)...}));
  contender.make = [variants](Keys keys, const Options& options, const Parameters& parameters) {
    auto chosen = std::ranges::find(variants, parameters.text("bits"), &Variant::bits);
    if (chosen == variants.end()) {
      chosen = std::ranges::min_element(
          variants, {}, [&](const Variant& each) { return each.size_at(options.fpr); });
    }
    return chosen->contender.make(keys, options, parameters);
  };
  return contender;
}

}  // namespace

// Numbers between these would save little memory, and eight bits are one whole AVX2 vector.
extern const ContenderMaker boost_bloom = with_any_bits<4, 8, 12, 16, 20>;

}  // namespace memberbench::contenders
