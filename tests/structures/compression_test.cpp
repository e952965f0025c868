// The sets that learn how to compress their keys: CompactSet and CompressedTree.

#include <gtest/gtest.h>

#include <numeric>

#include "expect_holds.h"
#include "keys.h"
#include "structures/compact_set.h"
#include "structures/compressed_tree.h"

namespace memberbench::test {
namespace {

// Each * of the pattern becomes one of the letters.
Strings drawn(std::size_t count, std::string_view pattern, std::string_view letters) {
  Random random(1);
  Strings keys(count, std::string(pattern));
  for (std::string& key : keys) {
    for (char& byte : key) byte = byte == '*' ? random.pick(letters) : byte;
  }
  return keys;
}

std::string all_bytes() {
  std::string bytes(256, '\0');
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

// Checks the keys, and queries that differ from them by a bit, a byte or their length.
template <class Set>
void expect_exact(const Set& set, const Strings& keys, Random& random) {
  const Model model(keys.begin(), keys.end());
  ASSERT_EQ(set.size(), model.size());
  ASSERT_EQ(sorted_keys_of(set), Strings(model.begin(), model.end()));
  Strings queries = keys;
  for (std::string key : keys) {
    if (key.empty()) continue;
    const auto bit = static_cast<char>(1 << random.below(8));
    queries.emplace_back(key)[random.below(key.size())] ^= bit;
    queries.push_back(key + key.back());
    queries.push_back(key.substr(0, key.size() - 1));
    const char byte = random.pick(key);
    key[random.below(key.size())] = byte;
    queries.push_back(key);
  }
  expect_holds(set, model, queries);
}

template <class Set>
double bytes_a_key(const Strings& keys) {
  const Set set(keys, {.seed = 1});
  return static_cast<double>(set.memory_bytes()) / static_cast<double>(set.size());
}

constexpr std::string_view kHex = "0123456789abcdef";

template <class Set>
class Compressing : public testing::Test {};
using BothSets = testing::Types<CompactSet, CompressedTree>;
TYPED_TEST_SUITE(Compressing, BothSets, );

TYPED_TEST(Compressing, AreExactAtEveryLengthInAnyAlphabet) {
  Random random(1);
  for (const std::string& letters :
       {std::string("ab"), std::string(kHex), std::string(kAwkwardBytes), all_bytes()}) {
    Strings keys;
    for (std::size_t length = 0; length <= 100; ++length) {
      std::string pattern(length, '*');
      for (char& byte : pattern) byte = random.percent(length % 3 * 40) ? '-' : '*';
      for (const std::string& key : drawn(20 + random.below(100), pattern, letters))
        keys.push_back(key);
    }
    const TypeParam set(keys, {.seed = 1});
    expect_exact(set, keys, random);
    expect_exact(TypeParam::open(set.to_bytes()), keys, random);
  }
}

TYPED_TEST(Compressing, TakeManyOfTheLongestKeys) {
  Random random(2);
  Strings keys = drawn(40, "*" + std::string(kMaxKeyLength - 3, '-') + "**", all_bytes());
  keys.push_back(drawn(1, std::string(kMaxKeyLength, '*'), all_bytes())[0]);
  expect_exact(TypeParam::open(TypeParam(keys).to_bytes()), keys, random);
}

TYPED_TEST(Compressing, AreNotMadeLargerByAFewOddKeys) {
  Random random(3);
  for (const std::size_t length : {12, 40}) {
    Strings keys = drawn(50'000, std::string(length, '*'), kHex);
    const double before = bytes_a_key<TypeParam>(keys);
    for (const std::string& odd : drawn(20, std::string(length, '*'), all_bytes()))
      keys[random.below(keys.size())] = odd;
    keys.front() = keys.back() = std::string(length, '\xff');
    EXPECT_LT(bytes_a_key<TypeParam>(keys), 1.08 * before);
    expect_exact(TypeParam(keys, {.seed = 1}), keys, random);
  }
}

TEST(CompactSet, HoldsIdentifiersInLittleMoreThanTheirBinarySize) {
  const auto size_of = [](std::string_view pattern, std::string_view letters) {
    return bytes_a_key<CompactSet>(drawn(50'000, pattern, letters));
  };
  EXPECT_LT(size_of("********-****-****-****-************", kHex), 1.15 * 16);
  EXPECT_LT(size_of(std::string(40, '*'), kHex), 1.15 * 20);
  EXPECT_LT(size_of("https://example.com/items/****************", kHex), 13);
  EXPECT_LT(size_of("********", all_bytes()), 1.08 * 8);
}

// If a key starts with the seed's secret, its hash ignores the next eight bytes.
TEST(CompactSet, HoldsKeysWhoseHashesCollide) {
  Random random(4);
  const std::uint64_t secret = detail::remix(detail::remix(5));
  const std::string stem(reinterpret_cast<const char*>(&secret), sizeof secret);
  Strings keys = drawn(2000, "*****..., and sixteen more", kHex);
  for (std::string& key : keys) key.insert(0, stem).resize(32);
  ASSERT_EQ(Hasher(5)(keys[0]), Hasher(5)(keys[1]));
  keys.push_back(keys.front());
  expect_exact(CompactSet(keys, {.seed = 5}), keys, random);
}

TEST(CompressedTree, TakesLittleMoreThanItsKeysEntropy) {
  // Of the 64 random bits, the keys' order gives away about 14.
  EXPECT_LT(bytes_a_key<CompressedTree>(drawn(50'000, "user-****************@example.com", kHex)),
            50.0 / 8 + 2.5);
}

// Weights like Fibonacci's numbers give the longest codewords.
TEST(CompressedTree, TakesBytesOfVeryUnequalFrequencies) {
  Random random(5);
  Strings keys;
  for (std::size_t count = 1, before = 1, byte = 1; byte < 28;
       count += std::exchange(before, count), ++byte) {
    for (std::size_t left = count; left > 0; left -= std::min<std::size_t>(left, 500)) {
      std::string& key = keys.emplace_back(std::to_string(keys.size()));
      for (std::size_t i = 0; i < std::min<std::size_t>(left, 500); ++i)
        key += {'~', '~', static_cast<char>(byte)};
    }
  }
  expect_exact(CompressedTree(keys), keys, random);
}

}  // namespace
}  // namespace memberbench::test
