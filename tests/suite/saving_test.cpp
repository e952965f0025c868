#include "benchmarks/worker/saving.h"

#include <gtest/gtest.h>

#include <thread>

#include "benchmarks/catalog/pair.h"
#include "scratch.h"

namespace memberbench::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// It holds the key "a" alone, in a file of `kBytes`. It cannot be copied or moved.
template <bool kExact, std::size_t kBytes>
struct OneKey {
  static constexpr bool exact = kExact;
  // The first answer after the n-th open takes delays[n].
  static inline std::vector<std::chrono::milliseconds> delays;
  static inline std::size_t opens = 0;

  OneKey(Keys /*keys*/, const Options& /*options*/) {}
  explicit OneKey(std::chrono::milliseconds first_delay) : delay(first_delay) {}
  OneKey(const OneKey&) = delete;

  bool contains(std::string_view key) const {
    std::this_thread::sleep_for(std::exchange(delay, 0ms));
    return key == "a";
  }

  static void save(const fs::path& path) { std::ofstream(path) << std::string(kBytes, 'a'); }

  static OneKey open(const fs::path& path) {
    EXPECT_EQ(fs::file_size(path), kBytes);
    const std::size_t turn = opens++;
    return OneKey(turn < delays.size() ? delays[turn] : 0ms);
  }

  mutable std::chrono::milliseconds delay{};
};

using Filter = OneKey<false, 30>;
using Set = OneKey<true, 500>;

template <bool kExact>
struct Unsaveable {
  static constexpr bool exact = kExact;
  Unsaveable(Keys /*keys*/, const Options& /*options*/) {}
  static bool contains(std::string_view key) { return key == "a"; }
};

template <class S>
ConfiguredContender contender() {
  return {make_contender<S>("one_key", "test")};
}

Saved measure(const ConfiguredContender& contender,
              const std::vector<std::chrono::milliseconds>& delays = {}) {
  Set::delays = delays;
  Set::opens = 0;
  KeyList present;
  KeyList absent;
  present.push_back("a");
  absent.push_back("b");
  const Scratch folder;
  const auto built = contender.build(present.span().views(), {});
  return save_and_open(*built, contender, folder.path, present.span(), absent.span()).saved.value();
}

TEST(Saving, TimesOpeningUpToTheFirstAnswer) {
  const Saved saved = measure(contender<Set>(), {0ms, 20ms, 20ms, 20ms, 0ms});
  EXPECT_EQ(saved.file_bytes, 500);
  EXPECT_GE(saved.open_seconds, 0.02);
  EXPECT_LE(Set::opens, 5);
}

TEST(Saving, DoesNotRepeatASlowOpen) {
  EXPECT_GE(measure(contender<Set>(), {600ms}).open_seconds, 0.6);
  EXPECT_EQ(Set::opens, 1);
}

TEST(Saving, APairHasAFileForEachTier) {
  EXPECT_EQ(measure(pair_of(contender<Filter>(), contender<Set>())).file_bytes, 530);
  EXPECT_GT(Filter::opens, 0);
}

TEST(Saving, APairNeedsBothTiersToSave) {
  EXPECT_TRUE(pair_of(contender<Filter>(), contender<Set>()).can("save"));
  EXPECT_FALSE(pair_of(contender<Unsaveable<false>>(), contender<Set>()).can("save"));
  EXPECT_FALSE(pair_of(contender<Filter>(), contender<Unsaveable<true>>()).can("save"));
}

}  // namespace
}  // namespace memberbench::test
