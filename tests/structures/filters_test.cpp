#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "keys.h"
#include "structures/binary_fuse.h"
#include "structures/blocked_bloom.h"
#include "structures/counting_bloom.h"
#include "structures/cuckoo_filter.h"
#include "structures/hash.h"
#include "structures/ribbon_filter.h"

namespace memberbench::test {
namespace {

template <class Filter>
class Filters : public testing::Test {};
using AllFilters =
    testing::Types<Bloom, BlockedBloom, CountingBloom, CuckooFilter, BinaryFuse, RibbonFilter>;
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
  EXPECT_EQ(sum_of_false_positives<RibbonFilter>(0.01), 48'294'298);
  EXPECT_EQ(sum_of_false_positives<RibbonFilter>(0.0001), 585'953);
}

// Returns how many of the `count` integers from `first` on pass, and checks the batch call too.
std::size_t count_passing(const BlockedBloom& filter, std::uint64_t first, std::size_t count) {
  std::vector<std::uint64_t> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  const auto found = std::make_unique<bool[]>(count);
  filter.contains_batch(ids, {found.get(), count});
  EXPECT_TRUE(std::ranges::all_of(
      ids, [&](std::uint64_t id) { return filter.contains(id) == found[id - first]; }));
  return static_cast<std::size_t>(std::count(found.get(), found.get() + count, true));
}

BlockedBloom grown_to(std::uint64_t size, const Options& options) {
  BlockedBloom filter({}, options);
  for (std::uint64_t id = 0; id < size; ++id) filter.insert(id);
  return filter;
}

constexpr std::uint64_t kAbsent = std::uint64_t{1} << 40;

// By the last size, the oldest entries have used up their tails.
TEST(BlockedBloom, KeepsItsRateAsItGrows) {
  for (const double fpr : {0.5, 0.01, 0.005, 0.001, kMinFpr}) {
    for (const std::size_t size : {100, 200, 3000, 100'000}) {
      const BlockedBloom filter = grown_to(size, {.fpr = fpr, .seed = size});
      ASSERT_EQ(count_passing(filter, 0, size), size) << fpr;
      EXPECT_EQ(filter.size(), size);
      const double measured = static_cast<double>(count_passing(filter, kAbsent, 100'000)) / 1e5;
      EXPECT_LT(measured, 2 * fpr) << size;
      EXPECT_NEAR(measured, filter.expected_fpr(), fpr / 4) << fpr << " " << size;
    }
  }
}

TEST(BlockedBloom, GrowsInUnderThreeTimesTheMemoryOfOneSizedInAdvance) {
  double sum_of_ratios = 0;
  for (std::size_t size = 10'000; size < 20'000; size += 1000) {
    sum_of_ratios += static_cast<double>(grown_to(size, {.seed = 1}).memory_bytes()) /
                     static_cast<double>(BlockedBloom({}, {.capacity = size}).memory_bytes());
  }
  EXPECT_GT(sum_of_ratios / 10, 1);
  EXPECT_LT(sum_of_ratios / 10, 3);
}

TEST(BlockedBloom, GrowsFromItsKeysAndAfterItIsOpened) {
  const Strings keys = numbered("key", 5000);
  BlockedBloom original(keys, {.seed = 1});
  for (std::uint64_t first = 0; first < 30'000; first += 10'000) {
    const std::vector<std::byte> bytes = original.to_bytes();
    BlockedBloom opened = BlockedBloom::open(bytes);
    EXPECT_EQ(count_passing(opened, 0, first), first);
    for (std::uint64_t id = first; id < first + 10'000; ++id) {
      original.insert(id);
      opened.insert(id);
    }
    EXPECT_EQ(opened.to_bytes(), original.to_bytes());
    EXPECT_EQ(count_found(opened, keys), keys.size());
  }
  EXPECT_LT(count_passing(original, kAbsent, 50'000), 1000);
  original.clear();
  EXPECT_EQ(count_passing(original, 0, 30'000), 0);
  EXPECT_EQ(original.memory_bytes(), BlockedBloom(keys).memory_bytes());
}

TEST(BlockedBloom, DoesNotGrowForRepeats) {
  BlockedBloom filter = grown_to(1000, {.seed = 1});
  const std::size_t bytes = filter.memory_bytes();
  for (std::uint64_t i = 0; i < 20'000; ++i) filter.insert(i % 1000);
  EXPECT_EQ(filter.memory_bytes(), bytes);
  EXPECT_LT(filter.expected_fpr(), 0.01);
}

TEST(BlockedBloom, KeepsKeysThatWereMadeToCollideInItsOverflow) {
  BlockedBloom filter = grown_to(100, {.fpr = 0.05, .seed = 1});
  const std::size_t bytes = filter.memory_bytes();
  const detail::GrowingFilter table(0.05);
  const auto bucket_and_fingerprint = [&](std::uint64_t id) {
    const auto entry = table.locate(Hasher(1)(KeyView(id)))[0];
    return std::pair(entry.bucket, entry.bits >> 8);
  };
  std::vector<std::uint64_t> colliding;
  for (std::uint64_t id = kAbsent; colliding.size() < 30; ++id) {
    if (bucket_and_fingerprint(id) == bucket_and_fingerprint(0)) colliding.push_back(id);
  }
  for (const std::uint64_t id : colliding) filter.insert(id);
  for (const std::uint64_t id : colliding) EXPECT_TRUE(filter.contains(id));
  EXPECT_EQ(filter.memory_bytes(), bytes);
}

TEST(BlockedBloom, MergesOnlyWhatIsInLines) {
  BlockedBloom grown = grown_to(1000, {.seed = 1});
  BlockedBloom small({"ann"}, {.seed = 1});
  EXPECT_THROW(small.merge(grown), std::invalid_argument);
  grown.merge(small);
  EXPECT_TRUE(grown.contains("ann"));
  EXPECT_EQ(count_passing(grown, 0, 1000), 1000);
}

TEST(BlockedBloom, IsSafeToUseIfItsOverflowIsForged) {
  Random random(1);
  const std::vector<std::byte> genuine = grown_to(190, {.seed = 1}).to_bytes();
  int accepted = 0;
  for (int i = 0; i < 3000; ++i) {
    std::vector<std::byte> bytes = genuine;
    const std::size_t at = bytes.size() - 1 - random.below(400);
    std::fill_n(&bytes[at], std::min<std::size_t>(bytes.size() - at, i % 2 == 0 ? 1 : 200),
                static_cast<std::byte>(random.below(256)));
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    detail::store(&bytes[offsetof(detail::FileHeader, checksum)],
                  xxh3(text.substr(detail::kChecksummedFrom)));
    try {
      BlockedBloom filter = BlockedBloom::open(bytes);
      ++accepted;
      for (std::uint64_t id = 0; id < 300; ++id) filter.insert(id);
      ASSERT_EQ(count_passing(filter, 0, 300), 300);
      ASSERT_LT(filter.memory_bytes(), 10'000);
    } catch (const FileError&) {
      // That is a right answer too.
    }
  }
  EXPECT_GT(accepted, 100);
}

// With AVX-512, most of these are hashed eight at a time. Each key has an allocation of its own
// length, so that a sanitizer sees any read beyond it.
TEST(BlockedBloom, AnswersInBatchAsSinglyAtEveryLengthAndCount) {
  Random random(1);
  std::vector<std::vector<char>> keys(3000);
  std::vector<std::string_view> all;
  for (std::vector<char>& key : keys) {
    key.resize(random.percent(95) ? random.below(20) : 250 + random.below(30));
    for (char& byte : key) byte = static_cast<char>(random.percent(20) ? 255 : random.below(256));
    all.emplace_back(key.data(), key.size());
  }
  for (const double fpr : {0.01, 1e-6}) {
    const BlockedBloom filter(Keys(all).first(1500), {.fpr = fpr, .seed = 1});
    for (const std::size_t count : {1, 127, 128, 129, 191, 192, 200, 2000}) {
      const Keys batch = Keys(all).subspan(1500 - count / 2, count);
      const auto found = std::make_unique<bool[]>(count);
      filter.contains_batch(batch, {found.get(), count});
      for (std::size_t i = 0; i < count; ++i) ASSERT_EQ(found[i], filter.contains(batch[i])) << i;
    }
  }
}

template <class Filter>
class FiltersThatCannotGrow : public testing::Test {};
using CannotGrow = testing::Types<Bloom, CountingBloom, CuckooFilter>;
TYPED_TEST_SUITE(FiltersThatCannotGrow, CannotGrow, );

TYPED_TEST(FiltersThatCannotGrow, ThrowRatherThanBreakTheirRate) {
  const Strings keys = numbered("key", 4000);
  for (const std::size_t built_from : {0, 2000}) {
    const std::vector<std::byte> saved =
        TypeParam(Keys(views(keys)).first(built_from), {.seed = 1}).to_bytes();
    TypeParam filter = TypeParam::open(saved);
    std::size_t held = built_from;
    std::vector<std::byte> before;
    const auto fill = [&] {
      for (; held < keys.size(); ++held) {
        before = filter.to_bytes();
        ASSERT_TRUE(filter.insert(keys[held]));
      }
    };
    EXPECT_THROW(fill(), std::length_error);
    EXPECT_EQ(filter.to_bytes(), before);
    EXPECT_GT(held, filter.options().capacity);
    EXPECT_LT(count_found(filter, numbered("absent", 20'000)), 400);
  }
}

TEST(CuckooFilter, RefusesTheNinthCopyWithoutThrowing) {
  CuckooFilter filter(numbered("key", 200), {.seed = 1});
  for (int i = 0; i < 8; ++i) ASSERT_TRUE(filter.insert("again"));
  EXPECT_FALSE(filter.insert("again"));
}

template <class Filter>
class BloomFilters : public testing::Test {};
using AllBloomFilters = testing::Types<Bloom, CountingBloom, BlockedBloom>;
TYPED_TEST_SUITE(BloomFilters, AllBloomFilters, );

TYPED_TEST(BloomFilters, KeepTheirSizeIfGivenACapacity) {
  TypeParam reserved;
  reserved.reserve(100);
  const std::vector<std::byte> saved = TypeParam({}, {.capacity = 100}).to_bytes();
  const auto frozen = std::filesystem::path(__FILE__).parent_path() / "frozen";
  for (TypeParam filter : {TypeParam({}, {.capacity = 200}), reserved, TypeParam::open(saved),
                           TypeParam::open(frozen / (TypeParam::kind() + ".mbs"))}) {
    EXPECT_TRUE(filter.has_fixed_capacity());
    const std::size_t bytes = filter.memory_bytes();
    for (std::uint64_t id = 0; id < 3000; ++id) ASSERT_TRUE(filter.insert(id));
    EXPECT_EQ(filter.memory_bytes(), bytes);
    EXPECT_GT(filter.expected_fpr(), 0.5);
  }
}

TYPED_TEST(BloomFilters, RefuseAMergeThatWouldBreakTheirRate) {
  TypeParam filter(numbered("key", 1000), {.seed = 1});
  filter.merge(TypeParam({"ann"}, filter.options()));
  EXPECT_THROW(filter.merge(TypeParam(numbered("other", 1000), {.seed = 1})), std::length_error);
  EXPECT_EQ(filter.size(), 1001);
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
