// Counts allocations and makes them fail.

#include <gtest/gtest.h>
#include <malloc.h>

#include <cstdlib>
#include <new>

#include "all_structures.h"
#include "keys.h"

namespace {

long allocations_until_failure = -1;
std::size_t live_bytes = 0;

// It includes the header that the allocator puts before the block.
std::size_t bytes_of(void* block) { return malloc_usable_size(block) + sizeof(std::size_t); }

void* allocate(std::size_t size, std::size_t alignment) {
  if (allocations_until_failure == 0) throw std::bad_alloc();
  if (allocations_until_failure > 0) --allocations_until_failure;
  void* block = memalign(alignment, size);
  live_bytes += bytes_of(block);
  return block;
}

void release(void* block) {
  if (block != nullptr) live_bytes -= bytes_of(block);
  std::free(block);
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) { return allocate(size, 16); }
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void operator delete(void* block) noexcept { release(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept {
  release(block);
}
[[gnu::noinline]] void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  release(block);
}
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/,
                                       std::align_val_t /*alignment*/) noexcept {
  release(block);
}

namespace memberbench::test {
namespace {

template <class Set>
class DynamicSets : public testing::Test {};
using AllDynamic = testing::Types<PackedSet, ConcurrentSet, RadixTrie, SortedVector, Trie>;
TYPED_TEST_SUITE(DynamicSets, AllDynamic, );

TYPED_TEST(DynamicSets, LoseNoKeyWhenAnAllocationFails) {
  Random random(1);
  TypeParam set({}, {.seed = 1});
  Model model;
  int failures = 0;
  for (int step = 0; step < 6000; ++step) {
    const std::string key = tangled_key(random, kAwkwardBytes);
    for (long allowed = 0;; ++allowed) {  // each of the insert's allocations fails in turn
      allocations_until_failure = allowed;
      try {
        set.insert(key);
        break;
      } catch (const std::bad_alloc&) {
        allocations_until_failure = -1;
        ++failures;
        ASSERT_EQ(set.contains(key), model.contains(key));
      }
    }
    allocations_until_failure = -1;
    model.insert(key);
  }
  EXPECT_GT(failures, 10);
  for (const std::string& key : model) {
    allocations_until_failure = 0;
    const bool erased = set.erase(key);
    allocations_until_failure = -1;
    ASSERT_TRUE(erased);
    ASSERT_FALSE(set.contains(key));
  }
}

// Names come and go for ever, while their number stays the same.
TYPED_TEST(DynamicSets, DoNotGrowUnderChurn) {
  constexpr int kWindow = 2000;
  const auto key = [](int i) { return "a rather long stem/" + std::to_string(1'000'000 + i); };
  const std::size_t before = live_bytes;
  TypeParam set({}, {.seed = 1});
  std::size_t early = 0;
  for (int i = 0; i < 50 * kWindow; ++i) {
    set.insert(key(i));
    ASSERT_EQ(set.erase(key(i - kWindow)), i >= kWindow);
    if (i == 3 * kWindow) early = live_bytes - before;
  }
  EXPECT_LT(live_bytes - before, early * 3 / 2);
}

template <class S>
class Structures : public testing::Test {};
TYPED_TEST_SUITE(Structures, AllStructures<testing::Types>, );

TYPED_TEST(Structures, AreUnchangedByAnAssignmentThatFails) {
  const Strings few = varied_keys("few", 50);
  const Strings many = varied_keys("many", std::is_same_v<TypeParam, Trie> ? 200 : 2000);
  const TypeParam big(many);
  TypeParam small(few);
  const std::size_t before = live_bytes;
  long allowed = 0;
  for (;; ++allowed) {
    allocations_until_failure = allowed;
    try {
      small = big;
      break;
    } catch (const std::bad_alloc&) {
      allocations_until_failure = -1;
      ASSERT_EQ(live_bytes, before);
      ASSERT_EQ(small.size(), few.size());
      ASSERT_EQ(count_found(small, few), few.size());
    }
  }
  allocations_until_failure = -1;
  EXPECT_GT(allowed, 0);
  EXPECT_EQ(count_found(small, many), many.size());
}

#ifndef __SANITIZE_ADDRESS__  // Its allocator rounds sizes in another way.
TYPED_TEST(Structures, KnowTheirMemory) {
  const Strings keys = varied_keys("key", 40'000);
  const std::size_t before = live_bytes;
  auto set = std::make_unique<TypeParam>(keys, Options{.fpr = 1e-6});
  const auto check = [&] {
    const auto taken = static_cast<double>(live_bytes - before);
    EXPECT_NEAR(static_cast<double>(set->memory_bytes()), taken, std::max(taken / 100, 4096.0));
  };
  check();
  if constexpr (Erasable<TypeParam> && !std::is_same_v<TypeParam, SortedVector>) {
    for (std::size_t i = 0; i < keys.size(); i += 2) set->erase(keys[i]);
    for (std::size_t i = 0; i < keys.size(); i += 4) set->insert(keys[i] + " and more");
    check();
  }
}
#endif

TEST(RadixTrie, StaysSmallOnNestedKeysInEitherOrder) {
  const std::string longest(5000, 'a');
  for (const bool is_longest_first : {true, false}) {
    const std::size_t before = live_bytes;
    RadixTrie trie;
    for (std::size_t i = 0; i < longest.size(); ++i)
      trie.insert(std::string_view(longest).substr(0, is_longest_first ? longest.size() - i : i));
    EXPECT_LT(live_bytes - before, 200 * longest.size());
  }
}

TEST(PackedSet, StaysCompactOnLookAlikeKeys) {
  for (const char* stem : {"", "user", "user_0000"}) {
    const Strings keys = numbered(stem, 100'000);
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      const std::size_t before = live_bytes;
      const PackedSet set(views(keys), {.seed = seed});
      EXPECT_LT(live_bytes - before, 21 * keys.size()) << stem << " " << seed;
    }
  }
}

}  // namespace
}  // namespace memberbench::test
