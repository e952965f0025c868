#include <boost/unordered/unordered_flat_set.hpp>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

template <class Hash>
using Set = HashSet<boost::unordered_flat_set<std::string, Hash, SameKey>>;

}  // namespace

extern const ContenderMaker boost_flat_set = with_either_hash<Set<Xxh3>, Set<OurHash>>;

}  // namespace memberbench::contenders
