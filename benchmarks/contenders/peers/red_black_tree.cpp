#include <set>

#include "benchmarks/contenders/peers/ordered_set.h"

namespace memberbench::contenders {

extern const ContenderMaker red_black_tree =
    make_contender<OrderedSet<std::set<std::string, std::less<>>>>;

}  // namespace memberbench::contenders
