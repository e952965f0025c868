#include <unordered_set>

#include "memberbench/contenders/adapters/hash_set.h"

namespace memberbench::contenders {

extern const ContenderMaker std_unordered_set =
    make_contender<HashSet<std::unordered_set<std::string, Xxh3, SameKey>>>;

}  // namespace memberbench::contenders
