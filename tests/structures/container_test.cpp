// What each structure offers as a C++ container.

#include <gtest/gtest.h>

#include <forward_list>
#include <ranges>
#include <sstream>

#include "all_structures.h"
#include "keys.h"

namespace memberbench::test {
namespace {

// At this rate, none of the few absent keys that these tests ask for passes a filter.
const Options kOptions{.fpr = 1e-8, .capacity = 6000, .seed = 1};

template <class S>
void expect_holds_just(const S& set, const Strings& keys) {
  const Model model(keys.begin(), keys.end());
  EXPECT_EQ(set.size(), model.size());
  EXPECT_EQ(set.empty(), model.empty());
  for (const std::string& key : keys) ASSERT_TRUE(set.contains(key)) << key;
  for (const std::string& key : varied_keys("gone", 50))
    ASSERT_EQ(set.contains(key), model.contains(key)) << key;
  if constexpr (S::exact) {
    EXPECT_EQ(sorted_keys_of(set), Strings(model.begin(), model.end()));
  }
}

template <class S>
class Containers : public testing::Test {};
TYPED_TEST_SUITE(Containers, AllStructures<testing::Types>, );

TYPED_TEST(Containers, AreBuiltFromAnyRangeOfStrings) {
  const Strings keys{"ann", "bob", "a name of over fifteen bytes"};
  const auto check = [&](auto&& source) { expect_holds_just(TypeParam(source, kOptions), keys); };
  check(keys);
  check(std::forward_list<const char*>{keys[0].c_str(), keys[1].c_str(), keys[2].c_str()});
  check(keys | std::views::transform([](const std::string& key) { return key; }));
  check(std::vector<std::vector<std::uint8_t>>{
      {'a', 'n', 'n'}, {'b', 'o', 'b'}, {keys[2].begin(), keys[2].end()}});
  check(KeyColumn{"annboba name of over fifteen bytes", std::array{0, 3, 6, 34}});
  check([&](const KeySource::Add& add) { std::ranges::for_each(keys, add); });
  expect_holds_just(TypeParam({"ann", "bob"}, kOptions), {"ann", "bob"});
  std::istringstream text("ann bob");
  expect_holds_just(TypeParam(std::views::istream<std::string>(text), kOptions), {"ann", "bob"});
}

TYPED_TEST(Containers, TakeIntegersAndArraysOfBytes) {
  const std::vector<std::uint64_t> ids{0, 42, UINT64_MAX};
  const std::array<std::array<std::byte, 2>, 2> digests{{{std::byte{1}, std::byte{0}}, {}}};
  TypeParam set(ids, kOptions);
  expect_holds_just(set,
                    {std::string(8, '\0'), std::string(7, '\0') + '*', std::string(8, '\xff')});
  EXPECT_TRUE(set.contains(0) && set.contains(42) && set.contains(ids[2]) && !set.contains(43));
  EXPECT_TRUE(TypeParam({7, 8}, kOptions).contains(8));
  const TypeParam of_digests(std::vector(1, digests[0]), kOptions);
  EXPECT_TRUE(of_digests.contains(digests[0]) && !of_digests.contains(digests[1]));
  if constexpr (BatchLookup<TypeParam>) {
    std::array<bool, 5000> found{};
    std::vector<std::int64_t> queries(found.size(), 41);
    queries[4000] = 42;
    set.contains_batch(queries, found);
    EXPECT_TRUE(found[4000] && std::ranges::count(found, true) == 1);
    of_digests.contains_batch(digests, found);
    EXPECT_TRUE(found[0] && !found[1]);
  }
  if constexpr (Insertable<TypeParam>) {
    EXPECT_TRUE(set.insert(43) && set.contains(43));
  }
  if constexpr (Erasable<TypeParam>) {
    EXPECT_TRUE(set.erase(43) && !set.contains(43));
  }
}

TYPED_TEST(Containers, HaveCopiesOfTheirOwn) {
  const Strings keys = varied_keys("key", 3000);
  auto original = std::make_unique<TypeParam>(keys, kOptions);
  const TypeParam constructed = *original;
  TypeParam assigned({"gone1"}, kOptions);
  assigned = *original;
  original->clear();
  expect_holds_just(*original, {});
  original.reset();
  expect_holds_just(constructed, keys);
  expect_holds_just(assigned, keys);
}

TYPED_TEST(Containers, SurviveAssignmentToThemselves) {
  const Strings keys = varied_keys("key", 300);
  TypeParam set(keys, kOptions);
  TypeParam& same = set;
  set = same;
  set = std::move(same);
  expect_holds_just(set, keys);
}

// NOLINTBEGIN(bugprone-use-after-move)
TYPED_TEST(Containers, AreEmptyAndUsableAfterAMove) {
  const Strings keys = varied_keys("key", 3000);
  TypeParam first(keys, kOptions);
  TypeParam second = std::move(first);
  TypeParam third;
  third = std::move(second);
  expect_holds_just(third, keys);
  second.clear();
  TypeParam copy = first;
  for (TypeParam* left : {&first, &second, &copy}) {
    expect_holds_just(*left, {});
    if constexpr (Insertable<TypeParam>) {
      for (const std::string& key : varied_keys("new", 100)) ASSERT_TRUE(left->insert(key));
      EXPECT_EQ(count_found(*left, varied_keys("new", 100)), 100);
      EXPECT_LT(count_found(*left, keys), 200);
    }
  }
}
// NOLINTEND(bugprone-use-after-move)

TYPED_TEST(Containers, MergeWithTheirLike) {
  if constexpr (requires(TypeParam s) { s.merge(s); }) {
    Strings keys = varied_keys("one", 2000);
    const Strings more = varied_keys("other", 3000);
    TypeParam set(keys, kOptions);
    set.merge(set);
    set.merge(TypeParam(more, kOptions));
    keys.insert(keys.end(), more.begin(), more.end());
    if constexpr (TypeParam::exact) {
      set.merge(TypeParam(more));
    } else {
      for (const Options& unlike : {Options{1e-7, 6000, 1}, {1e-8, 9000, 1}, {1e-8, 6000, 2}})
        EXPECT_THROW(set.merge(TypeParam({"gone1"}, unlike)), std::invalid_argument);
    }
    expect_holds_just(set, keys);
    if constexpr (Erasable<TypeParam>) {
      for (const std::string& key : more) ASSERT_TRUE(set.erase(key));
      expect_holds_just(set, varied_keys("one", 2000));
    }
  } else {
    EXPECT_TRUE((std::is_same_v<TypeParam, BinaryFuse> || std::is_same_v<TypeParam, RibbonFilter>));
  }
}

template <class S>
class Reserving : public testing::Test {};
using ReservingTypes =
    testing::Types<Bloom, CountingBloom, BlockedBloom, CuckooFilter, PackedSet, ConcurrentSet,
                   SortedVector, TwoTier<BlockedBloom, PackedSet>>;
TYPED_TEST_SUITE(Reserving, ReservingTypes, );

TYPED_TEST(Reserving, MakesAllTheRoomInAdvance) {
  const Strings keys = numbered("key", 5000);
  TypeParam set({}, {.fpr = 1e-8, .seed = 1});
  set.reserve(keys.size());
  const std::size_t reserved = set.memory_bytes();
  for (const std::string& key : keys) ASSERT_TRUE(set.insert(key));
  EXPECT_EQ(set.memory_bytes(), reserved);
  if constexpr (TypeParam::exact) {
    set.reserve(50'000);
    EXPECT_GT(set.memory_bytes(), 5 * reserved);
  } else {
    EXPECT_THROW(set.reserve(50'000), std::length_error);
  }
  expect_holds_just(set, keys);
}

template <class S>
class Shrinking : public testing::Test {};
using ShrinkingTypes = testing::Types<PackedSet, ConcurrentSet, RadixTrie, SortedVector, Trie,
                                      TwoTier<BlockedBloom, PackedSet>>;
TYPED_TEST_SUITE(Shrinking, ShrinkingTypes, );

TYPED_TEST(Shrinking, LeavesNoMoreThanANewSetTakes) {
  Strings keys = varied_keys("key", 5000);
  TypeParam set(keys, {.seed = 1});
  for (; keys.size() > 1000; keys.pop_back()) set.erase(keys.back());
  set.shrink_to_fit();
  EXPECT_LE(set.memory_bytes(), TypeParam(keys, {.seed = 1}).memory_bytes());
  expect_holds_just(set, keys);
}

template <class S>
class Batches : public testing::Test {};
TYPED_TEST_SUITE(Batches, SaveableStructures<testing::Types>, );

TYPED_TEST(Batches, TakeStringsAndColumns) {
  const TypeParam set(varied_keys("key", 20'000), {.fpr = 0.1, .seed = 1});
  Strings queries = varied_keys("key", 40'000);
  Random random(1);
  for (std::string& key : queries) std::swap(key, queries[random.below(queries.size())]);
  std::string bytes = "skipped";
  std::vector<std::int32_t> offsets{7};
  for (const std::string& key : queries)
    offsets.push_back(static_cast<std::int32_t>((bytes += key).size()));

  const auto check = [&](const auto& batch) {
    const auto found = std::make_unique<bool[]>(queries.size());
    set.contains_batch(batch, {found.get(), queries.size()});
    for (std::size_t i = 0; i < queries.size(); ++i) ASSERT_EQ(found[i], set.contains(queries[i]));
  };
  check(queries);
  check(KeyColumn{bytes.data(), offsets});
  set.contains_batch(KeyColumn<std::int32_t>{}, {});
  const char* const two[] = {"key1", "key2"};
  bool found[2] = {};
  set.contains_batch(two, found);
  EXPECT_TRUE(found[0] && found[1]);
}

TEST(ForEach, StopsWhenTheVisitorReturnsFalse) {
  AllStructures<EachType>::visit([]<class S>() {
    if constexpr (S::exact) {
      int visited = 0;
      S(varied_keys("key", 3000)).for_each([&](std::string_view) { return ++visited < 1500; });
      EXPECT_EQ(visited, 1500);
    }
  });
}

}  // namespace
}  // namespace memberbench::test
