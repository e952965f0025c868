#include "benchmarks/worker/floor.h"

#include "structures/hash.h"
#include "structures/pipeline.h"

namespace memberbench {
namespace {

struct Nothing {
  static constexpr bool exact = false;

  Nothing(Keys /*keys*/, const Options& /*options*/) {}

  static bool contains(std::string_view key) {
    asm volatile("" : : "r"(key.data()), "r"(key.size()));
    return true;
  }
};

struct alignas(kCacheLine) Line {
  std::uint64_t word = 0;
};

template <std::size_t kBitsPerKey>
class RandomLines {
 public:
  static constexpr bool exact = false;

  RandomLines(Keys keys, const Options& /*options*/)
      : lines_(keys.size() * kBitsPerKey / (8 * kCacheLine) + 1) {}

  bool contains(std::string_view /*key*/) const {
    state_ += next_line()->word;
    return true;
  }

  [[gnu::flatten]] void contains_batch(Keys keys, std::span<bool> found) const {
    lookup_pipeline(
        keys, found, [this](std::string_view) { return next_line(); },
        [](const void* line) { prefetch(line); },
        [](std::string_view, const Line* line) { return line->word == 0; });
  }

 private:
  const Line* next_line() const {
    state_ = state_ * 0xd1342543de82ef95 + 1;
    return &lines_[reduce(state_, lines_.size())];
  }

  std::vector<Line> lines_;  // zeros, but written, so that each has a page of its own
  mutable std::uint64_t state_ = 0;
};

}  // namespace

std::vector<ConfiguredContender> floor_probes() {
  std::vector<ConfiguredContender> probes{
      {make_contender<Nothing>("(nothing)", "floor")},
      {make_contender<RandomLines<10>>("(filter floor)", "floor")},
      {make_contender<RandomLines<160>>("(table floor)", "floor")}};
  for (ConfiguredContender& probe : probes) probe.is_probe = true;
  return probes;
}

}  // namespace memberbench
