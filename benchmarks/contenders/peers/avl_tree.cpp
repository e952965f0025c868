#include <boost/container/set.hpp>

#include "benchmarks/contenders/peers/ordered_set.h"

namespace memberbench::contenders {
namespace {

namespace container = boost::container;

// Boost.Intrusive's AVL tree, behind the interface of std::set.
using Set =
    container::set<std::string, std::less<>, void,
                   container::tree_assoc_options_t<container::tree_type<container::avl_tree>>>;

}  // namespace

extern const ContenderMaker avl_tree = make_contender<OrderedSet<Set>>;

}  // namespace memberbench::contenders
