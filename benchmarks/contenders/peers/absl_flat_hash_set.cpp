#include <absl/container/flat_hash_set.h>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

template <class Hash>
struct Set : HashSet<absl::flat_hash_set<std::string, Hash, SameKey>> {
  using Set::HashSet::HashSet;

  void contains_batch(Keys keys, std::span<bool> found) const {
    prefetching_lookup(this->set_, keys, found);
  }
};

}  // namespace

extern const ContenderMaker absl_flat_hash_set = with_either_hash<Set<Xxh3>, Set<OurHash>>;

}  // namespace memberbench::contenders
