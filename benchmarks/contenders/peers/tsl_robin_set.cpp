#include <tsl/robin_set.h>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

// The stored hash fits in a bucket's padding, and saves most string comparisons.
template <class Hash>
using Table =
    tsl::robin_set<std::string, Hash, SameKey, std::allocator<std::string>, /*StoreHash=*/true>;

// Adds the parameter "load" to a HashSet or a FixedKeySet.
template <template <class> class Base, class RobinSet>
struct WithLoad : Base<RobinSet> {
  static std::vector<Parameter> parameters() {
    return {Parameter::number("load", "The highest share of buckets in use", 0.5, 0.2, 0.95)};
  }

  WithLoad(Keys keys, const Options& options, const Parameters& parameters)
      : Base<RobinSet>(keys, options, with_load(parameters.number("load"))) {}

  static RobinSet with_load(double load) {
    RobinSet table;
    table.max_load_factor(static_cast<float>(load));
    return table;
  }
};

template <class Hash>
using Set = WithLoad<HashSet, Table<Hash>>;

struct FixedSets {
  template <class Key>
  using For = WithLoad<FixedKeySet, tsl::robin_set<Key, FixedKeyHash>>;
};

}  // namespace

extern const ContenderMaker tsl_robin_set =
    with_fixed_keys<with_either_hash<Set<Xxh3>, Set<OurHash>>, FixedSets>;

}  // namespace memberbench::contenders
