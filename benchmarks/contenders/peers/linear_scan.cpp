#include <algorithm>

#include "benchmarks/catalog/listing.h"
#include "structures/sorting.h"

namespace memberbench::contenders {
namespace {

// std::find over a vector of strings: the cost of having no structure at all.
class LinearScan {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  LinearScan(Keys keys, const Options& /*options*/) {
    const auto distinct = sorted_unique(keys);
    keys_.assign(distinct.begin(), distinct.end());
  }

  bool contains(std::string_view key) const { return std::ranges::find(keys_, key) != keys_.end(); }

  bool insert(std::string_view key) {
    if (contains(key)) return false;
    keys_.emplace_back(key);
    return true;
  }

  bool erase(std::string_view key) {
    const auto place = std::ranges::find(keys_, key);
    if (place == keys_.end()) return false;
    place->swap(keys_.back());
    keys_.pop_back();
    return true;
  }

 private:
  std::vector<std::string> keys_;
};

}  // namespace

extern const ContenderMaker linear_scan = make_contender<LinearScan>;

}  // namespace memberbench::contenders
