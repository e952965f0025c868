// All of run_bench, with one more contender.
//
//   my_bench --dataset 100k --structures by_length,sorted_vector,static_tree

#include <algorithm>
#include <string>
#include <vector>

#include "memberbench/cli/cli.h"

// A sorted vector for each length of key.
class ByLength {
 public:
  static constexpr bool exact = true;

  ByLength(memberbench::Keys keys, const memberbench::Options& /*options*/) {
    for (const std::string_view key : keys) {
      if (key.size() >= shelves_.size()) shelves_.resize(key.size() + 1);
      shelves_[key.size()].emplace_back(key);
    }
    for (auto& shelf : shelves_) std::ranges::sort(shelf);
  }

  bool contains(std::string_view key) const {
    return key.size() < shelves_.size() && std::ranges::binary_search(shelves_[key.size()], key);
  }

 private:
  std::vector<std::vector<std::string>> shelves_;
};

int main(int argc, char** argv) {
  return memberbench::run_cli(argc, argv,
                              {memberbench::make_contender<ByLength>("by_length", "ordered")});
}
