#include "memberbench/harness/floor.h"

#include "memberbench/structures/detail/pipeline.h"
#include "memberbench/structures/detail/simd.h"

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

template <std::size_t kBitsPerKey>
class RandomLines {
 public:
  static constexpr bool exact = false;

  RandomLines(Keys keys, const Options& /*options*/)
      : lines_(keys.size() * kBitsPerKey / (8 * detail::kCacheLine) + 1) {}

  bool contains(std::string_view /*key*/) const {
    state_ += next_line()->words[0];
    return true;
  }

  void contains_batch(Keys keys, std::span<bool> found) const {
    detail::lookup_pipeline(
        keys, found, [this](std::string_view) { return next_line(); },
        [](const void* line) { detail::prefetch(line); },
        [](std::string_view, const detail::BitLine* line) { return line->words[0] == 0; });
  }

 private:
  const detail::BitLine* next_line() const {
    state_ = state_ * 0xd1342543de82ef95 + 1;
    return &lines_[detail::reduce(state_, lines_.size())];
  }

  std::vector<detail::BitLine> lines_;  // zeros, but written, so that each has a page of its own
  mutable std::uint64_t state_ = 0;
};

}  // namespace

Contenders floor_probes() {
  return {make_contender<Nothing>(kNothingProbe, "floor"),
          make_contender<RandomLines<10>>("(filter floor)", "floor"),
          make_contender<RandomLines<160>>("(table floor)", "floor")};
}

}  // namespace memberbench
