// A false alarm of GCC 12 in the tree's nodes, whose size varies.
#pragma GCC diagnostic ignored "-Warray-bounds"

#include <absl/container/btree_set.h>

#include "benchmarks/contenders/peers/ordered_set.h"

namespace memberbench::contenders {
namespace {

// Abseil's own comparison for strings is three-way too, but does not take std::string_view.
struct ThreeWay {
  using is_transparent = void;

  absl::weak_ordering operator()(std::string_view a, std::string_view b) const {
    const int order = a.compare(b);
    if (order == 0) return absl::weak_ordering::equivalent;
    return order < 0 ? absl::weak_ordering::less : absl::weak_ordering::greater;
  }
};

}  // namespace

extern const ContenderMaker absl_btree_set =
    make_contender<OrderedSet<absl::btree_set<std::string, ThreeWay>>>;

}  // namespace memberbench::contenders
