#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "datasets/generators/generate.h"
#include "datasets/key_files/key_file.h"
#include "datasets/likely_key_type.h"
#include "datasets/queries/queries.h"
#include "datasets/random.h"
#include "scratch.h"
#include "structures/hash.h"

namespace memberbench::test {
namespace {

using namespace std::string_literals;
using Views = std::vector<std::string_view>;

double mean_length(const KeyList& keys) {
  return static_cast<double>(keys.byte_size()) / static_cast<double>(keys.size());
}

void expect_disjoint_and_distinct(const KeySet& set) {
  std::unordered_set<std::string_view> all;
  for (const KeyList* keys : {&set.present, &set.absent}) {
    for (const std::string_view key : keys->span().views())
      ASSERT_TRUE(all.insert(key).second) << key;
  }
}

const KeySet& usernames() {
  static const KeySet set = generate("usernames", 20'000, 1);
  return set;
}

TEST(Generate, GivesTheSameKeysEverywhere) {
  const std::map<std::string, std::string> expected{
      {"usernames", "85e01045eab3b779"}, {"emails", "689200e9c8a18a47"},
      {"urls", "992306a1f8be9aca"},      {"ips", "bcd89b43ec8ee120"},
      {"skus", "c55448fe9a3aa55a"},      {"uuids", "2deefce7d8a4d462"},
      {"sha1", "cfa70a8d16ab5e6d"},      {"ids", "bfba8ac97582130a"}};
  for (const std::string& kind : key_kinds())
    EXPECT_EQ(fingerprint(generate(kind, 1000, 1).present.span()), expected.at(kind));
  EXPECT_NE(fingerprint(generate("usernames", 1000, 2).present.span()), expected.at("usernames"));
}

TEST(Generate, DrawsPresentAndAbsentKeysAlike) {
  EXPECT_EQ(usernames().present.size(), 20'000);
  EXPECT_EQ(usernames().absent.size(), kStreamLength);
  EXPECT_NEAR(mean_length(usernames().present), mean_length(usernames().absent), 0.1);
  expect_disjoint_and_distinct(usernames());
}

KeySet read_lines(const std::string& lines, KeyType type) {
  const Scratch scratch;
  Reading reading;
  return read_key_set({.path = scratch.write("keys", lines), .key_type = type}, 1, reading);
}

TEST(KeysOfAType, HaveAbsentOnesAndNearMissesOfTheSameWidth) {
  for (const auto& [lines, type] :
       {std::pair("7\n", KeyType::u64), std::pair("00\nff\n", KeyType::hex)}) {
    const KeySet set = read_lines(lines, type);
    expect_disjoint_and_distinct(set);
    EXPECT_EQ(std::min(set.absent.size(), kStreamLength), set.width() == 1 ? 254 : kStreamLength);
    for (const KeyList& keys : {set.absent, make_stream(Workload::near_miss, set, {}).keys}) {
      for (const std::string_view key : keys.span().views()) ASSERT_EQ(key.size(), set.width());
    }
  }
}

TEST(KeysOfAType, HaveAbsentOnesThatLookAlike) {
  std::string lines;
  for (int id = 1; id <= 5000; ++id) lines += std::to_string(id) + '\n';
  const KeySet dense = read_lines(lines, KeyType::u64);
  EXPECT_GE(dense.lookalikes, 5000);
  for (std::size_t i = 0; i < dense.lookalikes; ++i) ASSERT_LT(u64_value(dense.absent[i]), 1 << 16);

  lines.clear();
  const KeySet text = generate("uuids", 1000, 1);
  for (const std::string_view key : text.present.span().views()) lines.append(key) += '\n';
  const KeySet uuids = read_lines(lines, KeyType::uuid);
  for (const std::string_view key : uuids.absent.span().views()) ASSERT_EQ(key[6] >> 4, 4);
}

TEST(KeysOfAType, AreRecognisedInTextOnlyIfAllAre) {
  const auto likely = [](const Views& texts) {
    KeyList keys;
    for (const std::string_view text : texts) keys.push_back(text);
    return likely_key_type(keys.span());
  };
  EXPECT_EQ(likely({"12345678", "87654321"}), KeyType::u64);
  EXPECT_EQ(likely({"12345678", "8765432a"}), KeyType::hex);
  EXPECT_EQ(likely({"123e4567-e89b-12d3-a456-426614174000"}), KeyType::uuid);
  EXPECT_EQ(likely({"12345678", "8765432a00"}), KeyType::text);
  EXPECT_EQ(likely({"1", "2", "ann"}), KeyType::text);
  EXPECT_EQ(likely({"cafe", "face"}), KeyType::text);
}

TEST(KeysOfAType, DifferFromTheSameBytesOfAnotherType) {
  const KeySpan keys = usernames().present.span();
  EXPECT_NE(fingerprint(keys, KeyType::hex), fingerprint(keys, KeyType::uuid));
}

TEST(Queries, AreTrueAndSampledWithReplacement) {
  const Views keys = usernames().present.span().views();
  const std::unordered_set<std::string_view> present(keys.begin(), keys.end());
  for (const auto& [workload, hit_rate] : std::map<Workload, double>{{Workload::hit, 1},
                                                                     {Workload::miss, 0},
                                                                     {Workload::mixed, 0.25},
                                                                     {Workload::zipf, 0.25},
                                                                     {Workload::near_miss, 0}}) {
    const Stream stream = make_stream(workload, usernames(), {.hit_rate = 0.25});
    ASSERT_EQ(stream.keys.size(), kStreamLength);
    for (std::size_t i = 0; i < kStreamLength; i += 7)
      ASSERT_EQ(stream.truth[i], present.count(stream.keys[i]));
    EXPECT_NEAR(static_cast<double>(std::ranges::count(stream.truth, 1)) / kStreamLength, hit_rate,
                0.01)
        << name(workload);

    std::map<std::string_view, int> counts;
    int most = 0;
    for (std::size_t i = 0; i < 10'000; ++i) most = std::max(most, ++counts[stream.keys[i]]);
    EXPECT_EQ(most > 100, workload == Workload::zipf) << name(workload);
    EXPECT_GT(most, workload == Workload::hit ? 1 : 0);
  }
}

TEST(Queries, ChurnKeepsTheSizeAndReplacesTheKeys) {
  const Views keys = usernames().present.span().views();
  std::unordered_set<std::string_view> members(keys.begin(), keys.end());
  const Stream stream = make_stream(Workload::churn, usernames(), {});
  for (std::size_t i = 0; i < stream.keys.size(); ++i) {
    const Op op = churn_op(stream.truth[i]);
    bool answer = members.contains(stream.keys[i]);
    if (op == Op::insert) answer = members.insert(stream.keys[i]).second;
    if (op == Op::erase) answer = members.erase(stream.keys[i]) > 0;
    ASSERT_EQ(stream.truth[i], churn_step(op, answer));
    ASSERT_LE(keys.size() - members.size(), 1);
  }
  EXPECT_LT(std::ranges::count_if(keys, [&](auto key) { return members.contains(key); }),
            keys.size() / 10);
}

TEST(Queries, SignupHasNewNamesThatNoLookupAsksFor) {
  const Views keys = usernames().present.span().views();
  std::unordered_set<std::string_view> seen(keys.begin(), keys.end());
  const Stream stream = make_stream(Workload::signup, usernames(), {});
  const Views all = stream.keys.span().views();
  ASSERT_EQ(stream.truth.size(), kStreamLength);
  ASSERT_EQ(all.size(), kStreamLength + kStreamLength / 2);
  for (std::size_t i = 0; i < kStreamLength; ++i) ASSERT_EQ(stream.truth[i], seen.count(all[i]));
  seen.insert(all.begin(), all.begin() + kStreamLength);
  for (std::size_t i = kStreamLength; i < all.size(); ++i) ASSERT_TRUE(seen.insert(all[i]).second);
}

KeySet key_set_of(const std::string& name, std::string_view bytes) {
  const Scratch scratch;
  Reading reading;
  return read_key_set({scratch.write(name, bytes)}, 1, reading);
}

TEST(KeySet, HasAFingerprintOfTheSetAlone) {
  const KeySet one = key_set_of("one", "a\nb\nc\n");
  const KeySet other = key_set_of("other", "c\na\nc\nb\na\n");
  EXPECT_EQ(fingerprint(one.present.span()), fingerprint(other.present.span()));
  EXPECT_EQ(other.duplicates, 2);
  EXPECT_EQ(other.source, "other");
  EXPECT_GE(one.absent.size(), kStreamLength);
  expect_disjoint_and_distinct(one);
}

TEST(KeySet, DerivesAbsentKeysThatLookLikeItsOwn) {
  std::string lines;
  for (const std::string_view key : usernames().present.span().views())
    lines.append(key).push_back('\n');
  const KeySet set = key_set_of("names", lines);
  expect_disjoint_and_distinct(set);
  EXPECT_GE(set.lookalikes, kStreamLength);
  EXPECT_NEAR(mean_length(set.absent), mean_length(set.present), 0.5);
}

// Results of different releases are compared, so a new workload must not change the others'
// streams.
TEST(Stream, DependsOnlyOnItsNameAndTheSeed) {
  Random random(xxh3("hit", 7));
  const Stream stream = make_stream(Workload::hit, usernames(), {.seed = 7});
  for (std::size_t i = 0; i < 100; ++i) {
    random.fraction();
    EXPECT_EQ(stream.keys[i], random.pick(usernames().present));
  }
}

}  // namespace
}  // namespace memberbench::test
