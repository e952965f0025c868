// Saving and opening. programs/saved_answers.cpp checks the files of earlier releases.

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "all_structures.h"
#include "keys.h"
#include "tests/fuzz/saved.h"

namespace memberbench::test {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::byte>;

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string contents(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

template <class Action>
testing::AssertionResult refuses(Action action, std::string_view cause) {
  try {
    action();
  } catch (const FileError& error) {
    if (std::string_view(error.what()).find(cause) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << error.what();
  }
  return testing::AssertionFailure() << "it was not refused";
}

class Files : public testing::Test {
 protected:
  Files() { fs::create_directory(folder); }
  ~Files() override { fs::remove_all(folder); }

  const fs::path folder = testing::TempDir() + "saved-" + std::to_string(detail::random_word());
  const fs::path path = folder / "set.mbs";
};

template <class S>
class Saved : public Files {};
TYPED_TEST_SUITE(Saved, SaveableStructures<testing::Types>, );

TYPED_TEST(Saved, AnswersAsTheOriginalDid) {
  for (const std::size_t size : {0, 1, 700, 20'000}) {
    const TypeParam built(varied_keys("key", size), {.fpr = size == 700 ? 1e-6 : 0.05});
    built.save(this->path);
    const Bytes bytes = built.to_bytes();
    ASSERT_EQ(contents(this->path), text_of(bytes));
    Bytes shifted(bytes.size() + 1);
    std::ranges::copy(bytes, shifted.begin() + 1);
    for (const TypeParam& opened :
         {TypeParam::open(this->path), TypeParam::open(SavedFile::read(this->path)),
          TypeParam::open(bytes), TypeParam::open(std::span(shifted).subspan(1))}) {
      EXPECT_EQ(opened.size(), size);
      EXPECT_EQ(opened.to_bytes(), bytes);
      for (const std::string& key : varied_keys("key", 2 * size + 100))
        ASSERT_EQ(opened.contains(key), built.contains(key));
    }
  }
}

TYPED_TEST(Saved, OpensWhatAMoveLeftBehind) {
  TypeParam set({"ann"});
  const TypeParam other = std::move(set);
  EXPECT_TRUE(TypeParam::open(set.to_bytes()).empty());  // NOLINT(bugprone-use-after-move)
}

TYPED_TEST(Saved, IsCopiedWhenItFirstChanges) {
  const Strings keys = varied_keys("key", 20'000);
  const TypeParam built(keys, {.fpr = 1e-8, .capacity = 21'000});
  built.save(this->path);
  const TypeParam original = TypeParam::open(this->path);
  const auto check = [&](auto change) {
    TypeParam opened = original;
    change(opened);
    EXPECT_EQ(original.to_bytes(), built.to_bytes());
  };
  check([&](TypeParam& set) {
    set.clear();
    EXPECT_EQ(count_found(set, keys), 0);
  });
  for (const std::string key : {"", "a", "short", "a key of over fifteen bytes"}) {
    if constexpr (Insertable<TypeParam>) {
      check([&](TypeParam& set) {
        EXPECT_TRUE(set.insert(key) && set.contains(key));
        EXPECT_EQ(count_found(set, keys), keys.size());
      });
    }
  }
  for (const std::string& key : {keys[1], keys[33]}) {
    if constexpr (Erasable<TypeParam>) {
      check([&](TypeParam& set) {
        EXPECT_TRUE(set.erase(key) && !set.contains(key));
        EXPECT_EQ(count_found(set, keys), keys.size() - 1);
      });
    }
  }
}

TYPED_TEST(Saved, OutlivesItsFileAndMayReplaceIt) {
  const Strings keys = varied_keys("key", 3000);
  TypeParam(keys).save(this->path);
  const TypeParam opened = TypeParam::open(this->path);
  opened.save(this->path);
  EXPECT_EQ(TypeParam::open(this->path).size(), keys.size());
  TypeParam().save(this->path);
  fs::remove(this->path);
  EXPECT_EQ(count_found(opened, keys), keys.size());
}

TYPED_TEST(Saved, IsRefusedIfCutOrChangedAnywhere) {
  Bytes bytes = TypeParam(varied_keys("key", 30)).to_bytes();
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    ASSERT_TRUE(refuses([&] { TypeParam::open(std::span(bytes).first(i)); },
                        i == 0 ? "empty" : "cut short"));
    bytes[i] ^= std::byte{4};
    ASSERT_TRUE(refuses([&] { TypeParam::open(bytes); }, i < 8 ? "not a structure" : "damaged"));
    bytes[i] ^= std::byte{4};
  }
}

TYPED_TEST(Saved, IsSafeToUseIfForgedWithARightChecksum) {
  Random random(1);
  // A CompactSet or a PackedSet needs many keys of one length to make a table of them.
  Strings keys = varied_keys("key", 70);
  for (const std::string& key : numbered("a long stem of keys ", 230)) keys.push_back(key);
  const Bytes genuine = TypeParam(keys, {.seed = 1}).to_bytes();
  int accepted = 0;
  constexpr int kForgeries = 1500;
  for (int i = 0; i < kForgeries; ++i) {
    Bytes bytes = genuine;
    for (auto changes = 1 + random.skewed_below(6); changes > 0; --changes) {
      const std::size_t at = random.below(bytes.size() - 16);
      if (random.percent(30)) {
        std::memmove(&bytes[at / 16 * 16], &bytes[random.below(bytes.size() / 16) * 16], 16);
      } else {
        bytes[at] =
            static_cast<std::byte>(random.percent(50) ? random.below(256) : random.below(3) - 1);
      }
    }
    accepted += fuzz::saved(text_of(bytes));
  }
  EXPECT_GT(accepted, 10);
  EXPECT_LT(accepted, kForgeries);
}

TEST(FuzzCases, Saved) {
  int cases = 0;
  for (const auto& entry :
       fs::directory_iterator(fs::path(__FILE__).parent_path() / "../fuzz/saved")) {
    EXPECT_NO_THROW(fuzz::saved(contents(entry.path()))) << entry.path();
    ++cases;
  }
  EXPECT_GT(cases, 0);
}

TEST_F(Files, ThatAreForeignAreNamedAsSuch) {
  const auto open = [&] { PackedSet::open(path); };
  EXPECT_TRUE(refuses(open, path.string() + ": No such file"));
  std::ofstream(path) << "ann\nbob\n";
  EXPECT_TRUE(refuses(open, "not a structure that memberbench saved"));
  StaticTree().save(path);
  EXPECT_TRUE(refuses(open, "it holds a static_tree, not a packed_set"));
  PackedSet().save(path, KeyForm::folded);
  EXPECT_TRUE(refuses(open, "case-folded"));
  EXPECT_TRUE(PackedSet::open(path, KeyForm::folded).empty());
  EXPECT_TRUE(refuses([&] { PackedSet::open(folder); }, "not a regular file"));

  Bytes later = PackedSet().to_bytes();
  later[offsetof(detail::FileHeader, version)] = std::byte{detail::FileHeader::kVersion + 1};
  fuzz::seal(later);
  EXPECT_TRUE(refuses([&] { PackedSet::open(later); }, "a later memberbench"));
}

TEST_F(Files, StayWholeWhenASaveFails) {
  PackedSet({"ann"}).save(path);
  const PackedSet large(numbered("key", 10'000));
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{4096, limit.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto refused = refuses([&] { large.save(path); }, "cannot write " + path.string());
  setrlimit(RLIMIT_FSIZE, &limit);
  EXPECT_TRUE(refused);
  EXPECT_TRUE(PackedSet::open(path).contains("ann"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(Files, KeepTheirPermissionsAndLinks) {
  PackedSet().save(path);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder / "link");
  PackedSet({"ann"}).save(folder / "link");
  EXPECT_TRUE(PackedSet::open(path).contains("ann"));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Files, HoldNothingOfAnErasedKey) {
  const auto check = [](auto set) {
    const std::string key = "a secret of over fifteen bytes";
    set.insert(key);
    set.erase(key);
    EXPECT_EQ(text_of(set.to_bytes()).find("secret"), std::string_view::npos);
  };
  check(PackedSet(varied_keys("key", 100)));
  check(PackedSet(numbered("a key of that same length ", 3000)));
  check(RadixTrie(varied_keys("key", 100)));
}

TEST_F(Files, HoldAFilterThatWasRenewed) {
  using Pair = TwoTier<CuckooFilter, PackedSet>;
  const Strings keys = numbered("key", 1000);
  Pair set;
  for (const std::string& key : keys) set.insert(key);
  EXPECT_EQ(count_found(Pair::open(set.to_bytes()), keys), keys.size());
}

}  // namespace
}  // namespace memberbench::test
