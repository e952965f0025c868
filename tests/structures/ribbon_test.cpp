// What sets RibbonFilter apart. The typed tests check what it shares with the other filters.

#include <gtest/gtest.h>

#include <cmath>
#include <memory>

#include "keys.h"
#include "structures/ribbon_filter.h"

namespace memberbench::test {
namespace {

namespace ribbon = detail::ribbon;

std::vector<std::uint64_t> ids(std::uint64_t first, std::size_t count) {
  std::vector<std::uint64_t> keys(count);
  for (std::uint64_t& key : keys) key = first++;
  return keys;
}

double count_in_batch(const RibbonFilter& filter, const std::vector<std::uint64_t>& keys) {
  const auto found = std::make_unique<bool[]>(keys.size());
  filter.contains_batch(keys, {found.get(), keys.size()});
  return static_cast<double>(std::count(found.get(), found.get() + keys.size(), true));
}

TEST(RibbonFilter, PassesNoKeyWhileEmpty) {
  const RibbonFilter empty({}, {.fpr = 0.5, .seed = 1});
  EXPECT_EQ(empty.expected_fpr(), 0);
  EXPECT_EQ(count_in_batch(empty, ids(0, 1000)), 0);
  EXPECT_EQ(count_found(RibbonFilter::open(empty.to_bytes()), numbered("absent", 1000)), 0);
}

// Every size is tried up to where a layer has three buckets.
TEST(RibbonFilter, BuildsAtEverySize) {
  for (std::size_t size = 1; size < 30'000; size += size < 600 ? 1 : size / 10) {
    std::vector<std::uint64_t> keys = ids(0, size);
    keys.insert(keys.end(), size % 5 * 30, size / 2);
    const double fpr = std::pow(0.7, static_cast<double>(1 + size % 58));
    const RibbonFilter filter(keys, {.fpr = fpr, .seed = size});
    ASSERT_EQ(filter.size(), size);
    ASSERT_EQ(count_in_batch(filter, keys), keys.size()) << size;
    ASSERT_LE(filter.expected_fpr(), fpr) << size;
  }
}

// The rates step through every number of columns, and through many mixes of narrow and wide.
TEST(RibbonFilter, MeetsEveryRateWithLittleToSpare) {
  const std::vector<std::uint64_t> keys = ids(0, 10'000);
  const std::vector<std::uint64_t> absent = ids(keys.size(), 50'000);
  for (std::uint64_t step = 0; step < 57; ++step) {
    const double fpr = std::max(0.5 * std::pow(0.69, static_cast<double>(step)), kMinFpr);
    const RibbonFilter filter(keys, {.fpr = fpr, .seed = step});
    ASSERT_EQ(count_in_batch(filter, keys), keys.size()) << fpr;
    EXPECT_LE(filter.expected_fpr(), fpr);
    EXPECT_GE(filter.expected_fpr(), 0.95 * fpr);
    const double expected = filter.expected_fpr() * static_cast<double>(absent.size());
    EXPECT_NEAR(count_in_batch(filter, absent), expected, 4 * std::sqrt(expected) + 1) << fpr;
  }
}

// Mixing two widths loses most at 9.3%. Of the rates up to 1%, it loses most at 1% and 0.58%.
TEST(RibbonFilter, IsCloseToTheInformationBound) {
  const std::vector<std::uint64_t> keys = ids(0, 1'000'000);
  for (const auto& [fpr, most] : {std::pair(0.093, 1.031), std::pair(0.01, 1.02)}) {
    const RibbonFilter filter(keys, {.fpr = fpr, .seed = 1});
    const double bits = 8 * static_cast<double>(filter.memory_bytes());
    EXPECT_LE(bits / static_cast<double>(keys.size()) / -std::log2(fpr), most) << fpr;
    EXPECT_GE(filter.memory_bytes() + 1000, filter.to_bytes().size());
    EXPECT_EQ(count_in_batch(filter, keys), keys.size());
  }
}

// Whoever knows the seed can choose keys that share a window, and that only level 0 bumps.
TEST(RibbonFilter, HoldsKeysThatCrowdOneWindow) {
  Strings keys = numbered("key", 200'000);
  std::erase_if(keys, [hasher = Hasher(1)](const std::string& key) {
    return hasher(key) >> 56 != 0 || ribbon::is_bumped(hasher(key), 1);
  });
  ASSERT_GT(keys.size(), 500);
  EXPECT_EQ(count_found(RibbonFilter(keys, {.seed = 1}), keys), keys.size());
}

TEST(RibbonFilter, RefusesAContradictionAndRollsBack) {
  ribbon::Band band(0);
  band.extend_to(1);
  ASSERT_TRUE(band.add(0, {0b011, 1}));
  band.commit();
  ASSERT_TRUE(band.add(0, {0b110, 2}));
  EXPECT_TRUE(band.add(0, {0b101, 3}));
  EXPECT_FALSE(band.add(0, {0b101, 4}));
  band.roll_back();
  EXPECT_TRUE(band.add(0, {0b101, 4}));
  EXPECT_FALSE(band.add(0, {0b011, 0}));
}

// A sanitizer would miss a read that leaves the cells of a file for the array after them.
TEST(RibbonFilter, ReadsNoVectorBeyondItsCells) {
  for (unsigned columns = 1; columns < ribbon::kMostColumns; ++columns) {
    for (const auto& [buckets, narrow] : {std::pair(0U, 0U), {2, 0}, {2, 1}, {2, 2}}) {
      const ribbon::Shape shape(columns, narrow);
      const std::vector<ribbon::Cell> cells(shape.cell_count(buckets));
      const std::size_t last_group = buckets == 0 ? 0 : buckets * ribbon::kBucketGroups - 1;
      const ribbon::Window window = shape.window_at(cells.data(), last_group);
      const auto start = static_cast<std::size_t>(window.cells - cells.data());
      const std::size_t lanes = std::size_t{shape.vectors()} * ribbon::kLanes;
      EXPECT_GE(lanes, window.columns);
      EXPECT_LE(start + ribbon::kTailGroups * window.columns + lanes, cells.size()) << columns;
    }
  }
}

// Random changes to a file seldom leave its sizes consistent, so these files are made to be. Each
// layer bumps every key.
TEST(RibbonFilter, OpensAForgedFileOnlyIfItsShapeIsValid) {
  const auto forge = [](const std::vector<std::uint64_t>& ends, unsigned columns,
                        std::size_t narrow_buckets) {
    const std::size_t buckets = ends.empty() ? 0 : ends.back();
    const std::vector<ribbon::Cell> cells(
        ribbon::Shape(columns, narrow_buckets).cell_count(buckets), 0xffff);
    const ribbon::Layers layers(ends, std::vector<std::uint8_t>(buckets));
    detail::FileWriter file(0);
    file.begin(RibbonFilter::kind(), detail::kOwnHash, 1);
    for (const std::uint64_t value :
         std::array<std::uint64_t, 3>{std::bit_cast<std::uint64_t>(0.01), 1, 1})
      file.number(value);
    file.array(std::span(cells));
    layers.write(file);
    file.number(columns);
    file.number(narrow_buckets);
    std::string bytes;
    for (const std::string_view piece : file.finish()) bytes += piece;
    return count_in_batch(RibbonFilter::open(std::as_bytes(std::span(bytes))), ids(0, 100));
  };
  for (unsigned columns = 1; columns < ribbon::kMostColumns; ++columns) {
    EXPECT_EQ(forge({}, columns, 0), 0);
    EXPECT_EQ(forge({2, 3}, columns, columns % 4), 0);
  }
  EXPECT_THROW(forge({3, 2}, 7, 0), FileError);
  EXPECT_THROW(forge({0, 2}, 7, 0), FileError);
  EXPECT_THROW(forge({2}, 7, 3), FileError);
  EXPECT_THROW(forge({2}, 0, 0), FileError);
  EXPECT_THROW(forge({2}, ribbon::kMostColumns, 0), FileError);
}

}  // namespace
}  // namespace memberbench::test
