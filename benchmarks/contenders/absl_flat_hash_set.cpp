#include <absl/container/flat_hash_set.h>

#include "memberbench/contenders/adapters/hash_set.h"

namespace memberbench::contenders {
namespace {

struct AbslSet : HashSet<absl::flat_hash_set<std::string, Xxh3, SameKey>> {
  using HashSet::HashSet;

  void contains_batch(Keys keys, std::span<bool> found) const {
    prefetching_lookup(set_, keys, found);
  }
};

}  // namespace

extern const ContenderMaker absl_flat_hash_set = make_contender<AbslSet>;

}  // namespace memberbench::contenders
