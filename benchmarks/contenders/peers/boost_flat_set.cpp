#include <boost/unordered/unordered_flat_set.hpp>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

template <class Hash>
using Set = HashSet<boost::unordered_flat_set<std::string, Hash, SameKey>>;

struct FixedSets {
  template <class Key>
  using For = FixedKeySet<boost::unordered_flat_set<Key, FixedKeyHash>>;
};

}  // namespace

extern const ContenderMaker boost_flat_set =
    with_fixed_keys<with_either_hash<Set<Xxh3>, Set<OurHash>>, FixedSets>;

}  // namespace memberbench::contenders
