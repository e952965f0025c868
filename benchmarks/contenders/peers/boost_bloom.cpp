#include <boost/bloom/fast_multiblock32.hpp>
#include <boost/bloom/filter.hpp>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

// Its fastest form, setting eight bits for each key, which is the best number at 1%.
template <class Hash>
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

 private:
  using Filter =
      boost::bloom::filter<std::string_view, 1, boost::bloom::fast_multiblock32<8>, 0, Hash>;

  Filter filter_;
  std::size_t inserted_;
};

}  // namespace

extern const ContenderMaker boost_bloom = with_either_hash<BoostBloom<Xxh3>, BoostBloom<OurHash>>;

}  // namespace memberbench::contenders
