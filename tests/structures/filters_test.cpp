#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "keys.h"
#include "structures/binary_fuse.h"
#include "structures/blocked_bloom.h"
#include "structures/counting_bloom.h"
#include "structures/cuckoo_filter.h"
#include "structures/hash.h"

namespace memberbench::test {
namespace {

template <class Filter>
class Filters : public testing::Test {};
using AllFilters = testing::Types<Bloom, BlockedBloom, CountingBloom, CuckooFilter, BinaryFuse>;
TYPED_TEST_SUITE(Filters, AllFilters, );

TYPED_TEST(Filters, RefuseAnImpossibleRate) {
  for (const double fpr : {0.0, 1.0, 5.0, -1.0, 1e-10, std::nan("")}) {
    EXPECT_THROW(TypeParam({}, {.fpr = fpr}), std::invalid_argument) << fpr;
  }
}

TYPED_TEST(Filters, WorkAtEveryValidRateAndSize) {
  const Strings absent = numbered("absent", 4000);
  for (const double fpr : {0.999999, 0.5, 0.2, 0.01, 1e-5, kMinFpr}) {
    for (const std::size_t size : {0, 1, 2, 127, 129, 3000}) {
      const Strings keys = numbered("key", size);
      const TypeParam filter(views(keys), {.fpr = fpr, .seed = 1});
      EXPECT_EQ(count_found(filter, keys), size) << fpr;
      EXPECT_LE(filter.expected_fpr(), 1.02 * fpr) << size;
      EXPECT_LE(count_found(filter, absent), 1.5 * fpr * 4000 + 2) << fpr << " " << size;
    }
  }
}

// Pooled over seeds, on look-alike keys, which a weak hash or weak double hashing would fail.
TYPED_TEST(Filters, MeetTheirTargetAndAgreeWithTheory) {
  const Strings absent = numbered("user-", 10'000);
  for (const double fpr : {1e-2, 1e-3, 1e-4}) {
    for (const std::size_t size : {1, 10, 100, 1000, 10'000}) {
      const Strings keys = numbered("user+", size);
      double found = 0;
      double expected = 0;
      constexpr int kSeeds = 50;
      for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
        const TypeParam filter(views(keys), {.fpr = fpr, .seed = seed});
        found += count_found(filter, absent);
        expected += filter.expected_fpr() * 10'000;
      }
      const double allowed = fpr * kSeeds * 10'000;
      EXPECT_LE(found, 1.02 * allowed + 4 * std::sqrt(allowed)) << fpr << " " << size;
      if (size < 1000) continue;
      EXPECT_NEAR(found, expected, 0.03 * expected + 4 * std::sqrt(expected)) << fpr << " " << size;
    }
  }
}

TYPED_TEST(Filters, HaveOtherFalsePositivesUnderAnotherSeed) {
  const Strings keys = numbered("key", 1000);
  const TypeParam one(views(keys), {.fpr = 0.05, .seed = 1});
  const TypeParam other(views(keys), {.fpr = 0.05, .seed = 2});
  Strings claimed = numbered("absent", 20'000);
  std::erase_if(claimed, [&](const std::string& key) { return !one.contains(key); });
  EXPECT_LT(count_found(other, claimed), 0.15 * static_cast<double>(claimed.size()));
}

template <class Filter>
std::uint64_t sum_of_false_positives(double fpr) {
  const Filter filter(views(numbered("key", 5000)), {.fpr = fpr, .seed = 42});
  std::uint64_t sum = 0;
  for (std::uint64_t i = 0; i < 100'000; ++i)
    sum += filter.contains(std::to_string(i) + std::string(i % 80, '-')) ? i : 0;
  return sum;
}

// The same numbers must come out of the AVX2, SSE2 and NEON builds.
TEST(Filters, GiveTheSameAnswersOnEveryInstructionSet) {
  EXPECT_EQ(sum_of_false_positives<Bloom>(0.01), 46'599'106);
  EXPECT_EQ(sum_of_false_positives<BlockedBloom>(0.01), 47'567'019);
  EXPECT_EQ(sum_of_false_positives<BlockedBloom>(0.0001), 382'242);
  EXPECT_EQ(sum_of_false_positives<CuckooFilter>(0.01), 35'789'830);
  EXPECT_EQ(sum_of_false_positives<BinaryFuse>(0.01), 38'646'177);
}

TEST(Bloom, HasTheTextbookShape) {
  const BloomShape small = BloomShape::optimal(1000, {.fpr = 0.01});
  EXPECT_EQ(small.cells, 9586);
  EXPECT_EQ(small.hashes, 7);
  const BloomShape large = BloomShape::optimal(10'000'000, {.fpr = 0.0001});
  EXPECT_EQ(large.cells, 191'701'168);
  EXPECT_EQ(large.hashes, 13);
}

// A 32-bit hash or index would leave most of these cells, or the low bits of their numbers, unused.
TEST(Bloom, ReachesEveryPartOfAFilterOfOverFourBillionBits) {
  const BloomShape shape = BloomShape::optimal(100'000'000'000, {});
  std::array<int, 16> by_high_bits{};
  std::array<int, 16> by_low_bits{};
  std::set<std::uint64_t> cells;
  for (const std::string& key : numbered("key", 80'000)) {
    for (const std::uint64_t hash : {xxh3(key), BloomShape::next(Hasher(1)(key))}) {
      const std::uint64_t cell = *cells.insert(shape.cell(hash)).first;
      ++by_high_bits.at(cell / (shape.cells / 16 + 1));
      ++by_low_bits.at(cell % 16);
    }
  }
  EXPECT_EQ(cells.size(), 160'000);
  for (const int count : by_high_bits) EXPECT_NEAR(count, 10'000, 500);
  for (const int count : by_low_bits) EXPECT_NEAR(count, 10'000, 500);
}

TEST(CountingBloom, NeverWrapsACounter) {
  const Strings others = numbered("other", 120);
  for (const int copies : {15, 16, 17, 256}) {
    CountingBloom filter(views(others), {.seed = 1});
    for (int i = 0; i < copies; ++i) filter.insert("again");
    for (int i = 0; i < copies; ++i) ASSERT_TRUE(filter.erase("again")) << copies;
    EXPECT_EQ(count_found(filter, others), others.size());
  }
}

template <class Filter>
void expect_forgets() {
  const Strings keys = numbered("key", 2000);
  Filter filter(views(keys), {.fpr = 0.2, .seed = 1});  // so that many keys collide
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ASSERT_TRUE(filter.erase(keys[i])) << i;
    if (i % 100 != 0) continue;
    const Strings rest(keys.begin() + static_cast<std::ptrdiff_t>(i) + 1, keys.end());
    ASSERT_EQ(count_found(filter, rest), rest.size());
  }
  EXPECT_EQ(count_found(filter, keys), 0);
}

TEST(CountingBloom, ForgetsOnlyWhatIsErased) { expect_forgets<CountingBloom>(); }
TEST(CuckooFilter, ForgetsOnlyWhatIsErased) { expect_forgets<CuckooFilter>(); }

TEST(CuckooFilter, RefusesWhenFullAndLosesNothing) {
  for (const double fpr : {0.1, 0.001, 1e-7}) {
    CuckooFilter filter({}, {.fpr = fpr, .capacity = 5000, .seed = 1});
    const Strings offered = numbered("key", 7000);
    Strings accepted;
    for (const std::string& key : offered) {
      if (filter.insert(key)) accepted.push_back(key);
    }
    EXPECT_EQ(accepted.at(4999), offered[4999]);
    EXPECT_LT(accepted.size(), 6000);
    EXPECT_EQ(count_found(filter, accepted), accepted.size());
  }
}

// A key whose first word equals the seed's secret hashes as any other of its length does.
TEST(CuckooFilter, LosesNoKeyWhoseHashIsThatOfAnErasedOne) {
  const std::uint64_t secret = detail::remix(detail::remix(5));
  for (const std::size_t count : {2, 9}) {
    const Strings keys =
        numbered(std::string(reinterpret_cast<const char*>(&secret), sizeof secret) + "pad", count);
    ASSERT_EQ(Hasher(5)(keys[0]), Hasher(5)(keys[1]));
    CuckooFilter filter(keys, {.seed = 5});
    for (const std::string& key : keys) ASSERT_TRUE(filter.erase(key)) << count;
    EXPECT_TRUE(filter.empty());
    filter.clear();
    EXPECT_TRUE(filter.insert("ann") && filter.erase("ann") && !filter.contains("ann"));
  }
}

TEST(CuckooFilter, IsUnchangedByAMergeThatDoesNotFit) {
  const Strings keys = numbered("key", 1000);
  CuckooFilter filter(keys, {.seed = 1});
  const std::vector<std::byte> before = filter.to_bytes();
  EXPECT_THROW(filter.merge(CuckooFilter(numbered("other", 1000), {.seed = 1})), std::length_error);
  EXPECT_EQ(filter.to_bytes(), before);
}

TEST(BinaryFuse, BuildsAtEverySize) {
  EXPECT_EQ(count_found(BinaryFuse({}, {.fpr = 0.5, .seed = 1}), numbered("absent", 1000)), 0);
  for (std::size_t size = 0; size < 30'000; size += 1 + size / 30) {
    Strings keys = numbered("key", size);
    keys.insert(keys.end(), size % 5, "duplicate");
    ASSERT_EQ(count_found(BinaryFuse(views(keys), {.seed = size}), keys), keys.size());
  }
}

}  // namespace
}  // namespace memberbench::test
