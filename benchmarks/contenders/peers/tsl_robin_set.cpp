#include <tsl/robin_set.h>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

// The stored hash fits in a bucket's padding, and saves most string comparisons.
template <class Hash>
using Table =
    tsl::robin_set<std::string, Hash, SameKey, std::allocator<std::string>, /*StoreHash=*/true>;

template <class Hash>
struct Set : HashSet<Table<Hash>> {
  static std::vector<Parameter> parameters() {
    return {Parameter::number("load", "The highest share of buckets in use", 0.5, 0.2, 0.95)};
  }

  Set(Keys keys, const Options& options, const Parameters& parameters)
      : Set::HashSet(keys, options, with_load(parameters.number("load"))) {}

  static Table<Hash> with_load(double load) {
    Table<Hash> table;
    table.max_load_factor(static_cast<float>(load));
    return table;
  }
};

}  // namespace

extern const ContenderMaker tsl_robin_set = with_either_hash<Set<Xxh3>, Set<OurHash>>;

}  // namespace memberbench::contenders
