// What the conformance suite cannot see through the common interface.

#include <gtest/gtest.h>

#include "all_structures.h"
#include "expect_holds.h"
#include "keys.h"
#include "structures/pipeline.h"

namespace memberbench::test {
namespace {

static_assert(BatchLookup<PackedSet> && Erasable<PackedSet> && !PrefixSearch<PackedSet>);
static_assert(PrefixSearch<StaticTree> && !Insertable<StaticTree>);
static_assert(Erasable<TwoTier<BlockedBloom, RadixTrie>> &&
              PrefixSearch<TwoTier<BlockedBloom, RadixTrie>>);
static_assert(!Insertable<TwoTier<BlockedBloom, StaticTree>>);

template <class Set>
class ExactSets : public testing::Test {};
using AllExact = testing::Types<PackedSet, CompactSet, StaticTree, CompressedTree, RadixTrie,
                                SortedVector, Trie>;
TYPED_TEST_SUITE(ExactSets, AllExact, );

TYPED_TEST(ExactSets, RefuseAKeyOverTheLimit) {
  const Strings keys{"short", std::string(kMaxKeyLength + 1, 'x')};
  EXPECT_THROW(TypeParam{views(keys)}, std::length_error);
  if constexpr (Insertable<TypeParam>) {
    EXPECT_THROW(TypeParam().insert(keys[1]), std::length_error);
  }
}

TEST(Batch, RefusesTooLittleRoomForTheAnswers) {
  std::array<bool, 1> found{};
  const Strings keys{"a", "b"};
  EXPECT_THROW(PackedSet().contains_batch(views(keys), found), std::invalid_argument);
  EXPECT_THROW(BlockedBloom().contains_batch(views(keys), found), std::invalid_argument);
}

TEST(Batch, PipelineFinishesEachItemOnceAndInOrder) {
  for (std::size_t count = 0; count < 100; ++count) {
    std::size_t fetched = 0;
    std::size_t finished = 0;
    pipeline<16>(
        count, [](std::size_t i) { return i; },
        [&](std::size_t state) { EXPECT_EQ(state, fetched++); },
        [&](std::size_t i, std::size_t state) {
          EXPECT_EQ(i, finished++);
          EXPECT_EQ(state, i);
          EXPECT_LT(i, fetched);
        });
    EXPECT_EQ(finished, count);
  }
}

template <class Tree>
class Trees : public testing::Test {};
using AllTrees = testing::Types<StaticTree, CompressedTree>;
TYPED_TEST_SUITE(Trees, AllTrees, );

TYPED_TEST(Trees, FindTheLowerBoundOfAnyKey) {
  Random random(2);
  for (const std::size_t size : {0, 1, 20, 21, 48, 49, 300, 301, 5000, 60'000}) {
    Model model;
    while (model.size() < size) model.insert(tangled_key(random, kAwkwardBytes));
    const TypeParam tree(views(model));
    EXPECT_EQ(tree.size(), size);
    for (int i = 0; i < 5000; ++i) {
      std::string key = tangled_key(random, kAwkwardBytes);
      if (i % 2 == 0) key[random.below(key.size())] ^= 0x41;  // often inside a skipped prefix
      if (i % 3 == 0) key.resize(random.below(key.size()));
      const auto expected = model.lower_bound(key);
      ASSERT_EQ(tree.lower_bound(key),
                expected == model.end() ? std::nullopt : std::optional(*expected));
    }
  }
}

TEST(RadixTrie, SplitsASharedPrefixAnywhere) {
  const std::string stem = "https://www.example.com/";
  Strings keys = numbered(stem, 3000);
  RadixTrie trie(views(keys));
  for (std::size_t length = stem.size(); length-- > 0;) {
    EXPECT_TRUE(
        trie.insert(keys.emplace_back(stem.substr(0, length) + (length % 2 == 0 ? "" : "!"))));
  }
  const Model model(keys.begin(), keys.end());
  EXPECT_EQ(trie.size(), model.size());
  EXPECT_EQ(first_with_prefix(trie, ""), first_with_prefix(model, ""));
  expect_holds(trie, model, keys);
}

TEST(TwoTier, StaysExactAfterItsFilterFillsUp) {
  TwoTier<CuckooFilter, PackedSet> set({}, {.capacity = 200, .seed = 1});
  const Strings keys = numbered("key", 3000);
  Model model;
  for (std::size_t i = 0; i < 2000; ++i) {
    ASSERT_EQ(set.insert(keys[i]), model.insert(keys[i]).second);
    if (i % 3 == 0) {
      ASSERT_EQ(set.erase(keys[i / 2]), model.erase(keys[i / 2]) > 0);
    }
    if (i % 150 == 0) expect_holds(set, model, keys);
  }
}

template <class Filter>
class TwoTiers : public testing::Test {};
using FirstTiers = testing::Types<BlockedBloom, Bloom, CuckooFilter>;
TYPED_TEST_SUITE(TwoTiers, FirstTiers, );

TYPED_TEST(TwoTiers, RenewAFilterThatIsFull) {
  const Strings keys = numbered("key", 10'000);
  for (const std::size_t capacity : {0, 200}) {
    TwoTier<TypeParam, Trie> set({}, {.capacity = capacity, .seed = 1});
    for (const std::string& key : keys) ASSERT_TRUE(set.insert(key));
    EXPECT_EQ(count_found(set.filter(), keys), keys.size());
    EXPECT_LT(count_found(set.filter(), numbered("absent", 10'000)), 150);
    EXPECT_LE(set.filter().options().capacity, 2 * keys.size());
  }
}

TYPED_TEST(TwoTiers, RenewAFilterThatIsStale) {
  const Strings keys = numbered("key", 20'000);
  TwoTier<TypeParam, Trie> set({}, {.capacity = 4000, .seed = 1});
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ASSERT_TRUE(set.insert(keys[i]));
    ASSERT_TRUE(i < 1000 || set.erase(keys[i - 1000]));
  }
  EXPECT_EQ(count_found(set, keys), 1000);
  EXPECT_LT(count_found(set.filter(), keys), 2100);
  EXPECT_EQ(set.filter().options().capacity, 4000);

  set = TwoTier<TypeParam, Trie>(keys, {.seed = 1});
  for (const std::string& key : keys) ASSERT_TRUE(set.erase(key));
  EXPECT_LT(count_found(set.filter(), keys), 5100);
}

TEST(TwoTier, BypassesAFullFilterThatItCannotRenew) {
  struct Unlisted : Trie {
    using Trie::Trie;
    void for_each() = delete;
  };
  const Strings keys = numbered("key", 1000);
  TwoTier<Bloom, Unlisted> set({}, {.seed = 1});
  for (const std::string& key : keys) ASSERT_TRUE(set.insert(key));
  EXPECT_LT(set.filter().size(), keys.size());
  EXPECT_EQ(count_found(set, keys), keys.size());
}

TEST(TwoTier, DoesNotEraseAFalsePositiveFromItsFilter) {
  const Strings keys = numbered("key", 1000);
  TwoTier<CuckooFilter, PackedSet> set(views(keys), {.fpr = 0.1, .seed = 1});
  for (const std::string& key : numbered("absent", 5000)) ASSERT_FALSE(set.erase(key));
  expect_holds(set, {keys.begin(), keys.end()}, keys);
}

}  // namespace
}  // namespace memberbench::test
