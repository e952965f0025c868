// Threads that share one BlockedBloom. These tests are meant to run under ThreadSanitizer too.

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <latch>
#include <thread>
#include <vector>

#include "structures/blocked_bloom.h"

namespace memberbench::test {
namespace {

constexpr std::size_t kThreads = 8;

// Calls work(number) in each of the threads, which start together.
template <class Work>
void run_threads(Work work) {
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (std::size_t number = 0; number < kThreads; ++number) {
    threads.emplace_back([&, number] {
      start.arrive_and_wait();
      work(number);
    });
  }
}

TEST(SharedFilter, EndsAsIfOneThreadHadInserted) {
  constexpr std::size_t kKeys = 80'000;
  for (const double fpr : {0.01, 1e-6}) {
    BlockedBloom shared({}, {.fpr = fpr, .capacity = kKeys, .seed = 1});
    BlockedBloom alone = shared;
    run_threads([&](std::size_t number) {
      for (std::size_t id = number; id < kKeys; id += kThreads) shared.insert_concurrently(id);
    });
    for (std::size_t id = 0; id < kKeys; ++id) alone.insert(id);
    EXPECT_EQ(shared.to_bytes(), alone.to_bytes());
    for (std::size_t id = 0; id < 2 * kKeys; ++id)
      ASSERT_EQ(shared.contains_concurrently(id), alone.contains(id));
  }
}

TEST(SharedFilter, FindsEachKeyWhoseInsertHasReturned) {
  constexpr std::size_t kEach = 5000;
  BlockedBloom filter({}, {.capacity = kThreads * kEach, .seed = 1});
  std::array<std::atomic<std::size_t>, kThreads> inserted{};
  std::atomic<int> missed = 0;
  run_threads([&](std::size_t number) {
    for (std::size_t i = 0; i < kEach; ++i) {
      filter.insert_concurrently(number * kEach + i);
      inserted[number].store(i + 1, std::memory_order_release);
      const std::size_t other = i % kThreads;
      const std::size_t count = inserted[other].load(std::memory_order_acquire);
      if (count > 0 && !filter.contains_concurrently(other * kEach + count - 1)) ++missed;
    }
  });
  EXPECT_EQ(missed, 0);
}

TEST(SharedFilter, MustHaveAFixedCapacityAndBeInMemory) {
  BlockedBloom growing;
  EXPECT_THROW(growing.insert_concurrently("ann"), std::logic_error);
  for (int id = 0; id < 1000; ++id) growing.insert(id);
  EXPECT_TRUE(growing.contains_concurrently(999));

  const std::vector<std::byte> bytes = BlockedBloom({"ann"}, {.capacity = 100}).to_bytes();
  BlockedBloom opened = BlockedBloom::open(SavedFile::view(bytes));
  EXPECT_THROW(opened.insert_concurrently("bob"), std::logic_error);
  opened.copy_into_memory();
  opened.insert_concurrently("bob");
  EXPECT_TRUE(opened.contains_concurrently("ann") && opened.contains_concurrently("bob"));
}

}  // namespace
}  // namespace memberbench::test
