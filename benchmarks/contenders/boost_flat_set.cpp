#include <boost/unordered/unordered_flat_set.hpp>

#include "memberbench/contenders/adapters/hash_set.h"

namespace memberbench::contenders {

extern const ContenderMaker boost_flat_set =
    make_contender<HashSet<boost::unordered_flat_set<std::string, Xxh3, SameKey>>>;

}  // namespace memberbench::contenders
