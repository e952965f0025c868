// run_bench with four of our structures under other names, and a regression in one of them if the
// environment asks for it: PLANT=NAME:KIND, where KIND is time, instructions, memory, fpr or
// missing.

#include <malloc.h>

#include <cstdlib>

#include "benchmarks/api/run_cli.h"
#include "benchmarks/system/clock.h"
#include "structures/blocked_bloom.h"
#include "structures/packed_set.h"
#include "structures/radix_trie.h"
#include "structures/static_tree.h"

namespace memberbench {
namespace {

std::size_t allocated() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

template <class S>
class Planted final : public SubjectOf<S> {
 public:
  Planted(Keys keys, Options options, const std::string& kind, std::size_t allocated_before)
      : SubjectOf<S>(keys,
                     Options{.fpr = options.fpr * (kind == "fpr" ? 2 : 1), .seed = options.seed}),
        ballast_(kind == "memory" ? (allocated() - allocated_before) / 20 : 0),
        extra_time_(kind == "time" ? 0.15 : 0),
        repeats_a_tenth_(kind == "instructions") {}

  void look_up(const Chunk& chunk) const override {
    burdened(chunk.keys, [&](Keys keys) {
      SubjectOf<S>::look_up({keys, chunk.answers, chunk.fenced, chunk.stamps});
    });
  }

  void look_up_batch(Keys keys, std::span<bool> answers) const override {
    burdened(keys, [&](Keys some) { SubjectOf<S>::look_up_batch(some, answers); });
  }

 private:
  template <class LookUp>
  void burdened(Keys keys, LookUp look_up) const {
    if (repeats_a_tenth_) look_up(keys.first(keys.size() / 10));
    const auto start = Clock::now();
    look_up(keys);
    const double due = seconds_since(start) * (1 + extra_time_);
    while (seconds_since(start) < due) {
    }
  }

  std::vector<char> ballast_;
  double extra_time_;
  bool repeats_a_tenth_;
};

template <class S>
void add(Contenders& all, const std::string& name) {
  const char* variable = std::getenv("PLANT");
  const std::string plant = variable == nullptr ? "" : variable;
  const std::string kind = plant.starts_with(name + ":") ? plant.substr(name.size() + 1) : "";
  if (kind == "missing") return;
  all.emplace_back(make_contender<S>(name, "planted")).make =
      [kind](Keys keys, const Options& options, const Parameters& /*none*/) {
        return std::make_unique<Planted<S>>(keys, options, kind, allocated());
      };
}

}  // namespace
}  // namespace memberbench

int main(int argc, char** argv) {
  using namespace memberbench;
  Contenders all;
  add<BlockedBloom>(all, "filter");
  add<PackedSet>(all, "set");
  add<StaticTree>(all, "tree");
  add<RadixTrie>(all, "radix");
  return run_cli(argc, argv, all);
}
