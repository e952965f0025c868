#include <unordered_set>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

template <class Hash>
using Set = HashSet<std::unordered_set<std::string, Hash, SameKey>>;

}  // namespace

extern const ContenderMaker std_unordered_set = with_either_hash<Set<Xxh3>, Set<OurHash>>;

}  // namespace memberbench::contenders
