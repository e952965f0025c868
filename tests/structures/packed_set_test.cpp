// What PackedSet does as its keys move between its two kinds of table.

#include "structures/packed_set.h"

#include <gtest/gtest.h>

#include "expect_holds.h"
#include "keys.h"

namespace memberbench::test {
namespace {

// With room for this many keys, short ones have tables of their own too.
constexpr std::size_t kMiddling = 300'000;

std::size_t bytes_of(const Strings& keys) {
  std::size_t bytes = 0;
  for (const std::string& key : keys) bytes += key.size();
  return bytes;
}

TEST(PackedSet, AnswersAlikeInEveryLayout) {
  Random random(1);
  Strings keys;
  while (keys.size() < 60'000)
    keys.push_back(std::to_string(keys.size()) + std::string(random.skewed_below(140), '.'));
  for (const std::size_t capacity : {std::size_t{0}, 3 * kMiddling}) {
    std::vector<std::byte> saved;  // It must outlive the set that is opened from it.
    PackedSet set({}, {.capacity = capacity, .seed = 1});
    Model model;
    for (std::size_t step = 0; step < 250'000; ++step) {
      const std::string& key = random.pick(keys);
      if (random.percent(55)) {
        ASSERT_EQ(set.insert(key), model.insert(key).second);
      } else {
        ASSERT_EQ(set.erase(key), model.erase(key) > 0);
      }
      if (step == 1000) expect_holds(set, model, keys);
      if (step == 100'000) set = PackedSet::open(saved = set.to_bytes());
    }
    EXPECT_EQ(set.size(), model.size());
    EXPECT_EQ(sorted_keys_of(set), Strings(model.begin(), model.end()));
    expect_holds(set, model, keys);
  }
}

// Short keys start in the cuckoo table, move to tables of their own, and move back.
TEST(PackedSet, KeepsShortKeysAsTheyChangeTables) {
  const Strings keys = numbered("key", 140'000);
  PackedSet set({}, {.seed = 1});
  for (const std::string& key : keys) ASSERT_TRUE(set.insert(key));
  expect_holds(set, {keys.begin(), keys.end()}, keys);
  set.reserve(5'000'000);
  EXPECT_GT(set.memory_bytes(), 5'000'000 * 16);
  expect_holds(set, {keys.begin(), keys.end()}, numbered("key", 150'000));
}

TEST(PackedSet, FindsKeysOfRareLengthsBesideTablesOfShortOnes) {
  for (const std::size_t common : {8, 12, 15}) {
    Strings queries;
    for (std::size_t i = 0; i < 20'000; ++i) {
      std::string key = std::to_string(i) + std::string(140, '\xff');
      queries.push_back(key.substr(0, i < 140 ? i : common));
    }
    Model model;
    for (std::size_t i = 0; i < queries.size(); ++i) {
      if (i < 140 ? i % 3 != common % 3 : i % 2 == 0) model.insert(queries[i]);
    }
    expect_holds(PackedSet(model, {.capacity = 2 * kMiddling / 3 + 20'000, .seed = 1}), model,
                 queries);
  }
}

// A key of zeros looks like an empty slot, and one that differs in a byte may have the same tag.
TEST(PackedSet, SeesEveryByteInATableOfOneLength) {
  for (const std::size_t length : {4, 7, 8, 9, 15, 16, 17, 32, 33, 64, 65, 97, 128, 129}) {
    Strings queries{std::string(length, '\0')};
    for (std::size_t i = 0; i < 12'000; ++i) {
      std::string& key = queries.emplace_back(length, '\0');
      key[i % length] = static_cast<char>(1 + i / length % 255);
      key[(i + 1) % length] = static_cast<char>(i / length / 255);
    }
    Model model;
    for (std::size_t i = 0; i < queries.size(); i += 2 + i % 3 / 2) model.insert(queries[i]);
    PackedSet set(model, {.capacity = length < 16 ? kMiddling : 0, .seed = length});
    expect_holds(set, model, queries);
    for (std::size_t i = 0; i < queries.size(); i += 4)
      ASSERT_EQ(set.erase(queries[i]), model.erase(queries[i]) > 0);
    expect_holds(set, model, queries);
    EXPECT_EQ(sorted_keys_of(set), Strings(model.begin(), model.end()));
  }
}

TEST(PackedSet, GivesBackKeysOfEveryLength) {
  Model model;
  for (std::size_t length = 0; length <= 40; ++length) {
    model.emplace(length, '\0');
    model.emplace("\xf1\xe2\xd3\xc4\xb5\xa6\x97\x88zyxwvutsrqponmlkjihgfedcba98765432", length);
  }
  EXPECT_EQ(sorted_keys_of(PackedSet(model)), Strings(model.begin(), model.end()));
}

// Saved files depend on these. A file with such tables would be too large to freeze.
TEST(PackedSet, HashesShortKeysAsTheFileFormatSays) {
  const detail::TaggedTable table(8, 0, 1);
  EXPECT_EQ(table.hash_of<detail::LengthRange<15>>("abcd"), 0x6a80fe94534e537e);
  EXPECT_EQ(table.hash_of<detail::LengthRange<15>>("abcdefgh"), 0xda87729ab231e95c);
  EXPECT_EQ(table.hash_of<detail::LengthRange<8>>("abcdefgh"), 0xda87729ab231e95c);
  EXPECT_EQ(table.hash_of<detail::LengthRange<15>>("abcdefghijklmno"), 0xb9be19b16dda8e14);
}

TEST(PackedSet, TakesAThirdMoreThanLongKeys) {
  const Strings keys = numbered("https://www.example.com/people/", 50'000);
  for (std::uint64_t seed = 0; seed < 8; ++seed)
    EXPECT_LT(PackedSet(keys, {.seed = seed}).memory_bytes(),
              (bytes_of(keys) + keys.size()) * 135 / 100);
}

TEST(PackedSet, MakesTheRoomThatWasReservedOnceItHasASample) {
  Random random(1);
  PackedSet set({}, {.capacity = kMiddling, .seed = 1});
  std::size_t early = 0;
  while (set.size() < kMiddling) {
    set.insert(std::to_string(100'000'000 + random.below(900'000'000)) +
               std::string(random.below(20), '.'));
    if (set.size() == 5000) early = set.memory_bytes();
  }
  EXPECT_EQ(set.memory_bytes(), early);
}

// A key whose first word equals the seed's secret hashes to 0, whatever follows.
TEST(PackedSet, ChangesItsSeedRatherThanGrowForeverOnCollidingKeys) {
  const std::uint64_t secret = detail::remix(detail::remix(5));
  Strings keys =
      numbered(std::string(reinterpret_cast<const char*>(&secret), sizeof secret) + "pad", 1000);
  const auto slot = detail::Baseline::pieces_with_size(keys[0].data(), keys[0].size());
  ASSERT_EQ(Hasher(5).quick({slot[0], slot[1]}), 0);
  keys.insert(keys.begin(), "a long key, whose hash is kept in its slot");
  expect_holds(PackedSet(views(keys), {.seed = 5}), {keys.begin(), keys.end()}, keys);
}

TEST(PackedSet, ChangesTheSeedOfATableWhoseKeysCollide) {
  const std::uint64_t secret = detail::remix(detail::remix(5));
  Strings keys;
  for (std::uint32_t i = 0; i < 5000; ++i)
    keys.push_back(std::string(reinterpret_cast<const char*>(&secret), 8) +
                   std::to_string(10'000 + i) + " and then the same 16 bytes");
  for (std::string& key : keys) key = key.substr(0, 16) + key.substr(key.size() - 16);
  const detail::TaggedTable table(32, 0, 5);
  ASSERT_EQ(table.hash_of<detail::LengthRange<32>>(keys[0]),
            table.hash_of<detail::LengthRange<32>>(keys[1]));
  const PackedSet set(keys, {.seed = 5});
  expect_holds(set, {keys.begin(), keys.end()}, keys);
  EXPECT_LT(set.memory_bytes(), 2 * bytes_of(keys));
}

// Keys come out in the order of their hashes, which is the worst order for a table with that seed.
TEST(PackedSet, StaysSmallWhenFilledFromAnother) {
  for (const char* stem : {"key", "a key of over fifteen bytes"}) {
    const PackedSet source(numbered(stem, 100'000), {.seed = 1});
    PackedSet copy({}, {.seed = 1});
    source.for_each([&](std::string_view key) { copy.insert(key); });
    EXPECT_EQ(copy.size(), source.size());
    EXPECT_LT(copy.memory_bytes(), 3 * source.memory_bytes());
  }
}

}  // namespace
}  // namespace memberbench::test
