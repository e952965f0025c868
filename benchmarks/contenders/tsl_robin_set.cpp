#include <tsl/robin_set.h>

#include "memberbench/contenders/adapters/hash_set.h"

namespace memberbench::contenders {
namespace {

// The stored hash fits in a bucket's padding, and saves most string comparisons.
using Set =
    tsl::robin_set<std::string, Xxh3, SameKey, std::allocator<std::string>, /*StoreHash=*/true>;

}  // namespace

extern const ContenderMaker tsl_robin_set = make_contender<HashSet<Set>>;

}  // namespace memberbench::contenders
