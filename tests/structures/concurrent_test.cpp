// ConcurrentSet under more threads than there are CPUs. Run it under ThreadSanitizer too.

#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <latch>
#include <thread>

#include "expect_holds.h"
#include "keys.h"
#include "structures/concurrent_set.h"

namespace memberbench::test {
namespace {

const std::size_t kThreads = std::thread::hardware_concurrency() + 4;

// Calls work(thread) on kThreads threads, which start together.
void in_parallel(const std::function<void(std::size_t)>& work) {
  std::latch start(static_cast<std::ptrdiff_t>(kThreads));
  std::vector<std::thread> threads;
  for (std::size_t i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      work(i);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// Returns distinct keys, of which a third go to each of the set's tables.
Strings keys_for_all_tables(const std::string& stem, std::size_t count) {
  Strings keys = numbered(stem, count);
  for (std::size_t i = 0; i < count; ++i) {
    if (i % 3 != 0) keys[i].resize(16 * (i % 3) + i % 16, '.');
  }
  return keys;
}

enum class Call { contains, insert, erase };

// One call on one key. The times are ticks of a counter that all threads share.
struct Event {
  Call call;
  bool result;
  std::uint64_t start;
  std::uint64_t end;

  bool changes() const { return call != Call::contains && result; }
  bool needs_key() const { return call == Call::insert ? !result : result; }
};
using History = std::vector<Event>;

// Returns whether a key that starts out absent could give these results if each call took effect at
// one moment between its start and its end. Each step takes a call that no remaining one precedes.
// A call that changes nothing is never wrong to take, and of the others, the one that ends first.
bool is_linearizable(History history) {
  std::ranges::sort(history, std::greater(), &Event::start);
  for (bool is_present = false; !history.empty();) {
    const auto rank = [](const Event& event) { return std::pair(event.changes(), event.end); };
    Event* best = nullptr;
    std::uint64_t first_end = UINT64_MAX;
    for (auto event = history.rbegin(); event != history.rend() && event->start < first_end;
         ++event) {
      first_end = std::min(first_end, event->end);
      if (event->needs_key() == is_present && (best == nullptr || rank(*event) < rank(*best)))
        best = &*event;
    }
    if (best == nullptr) return false;
    is_present ^= best->changes();
    history.erase(history.begin() + (best - history.data()));
  }
  return true;
}

TEST(Histories, ThatNoSetCouldHaveAreRefused) {
  using enum Call;
  EXPECT_TRUE(
      is_linearizable({{insert, true, 0, 5}, {contains, false, 1, 2}, {erase, true, 3, 4}}));
  EXPECT_TRUE(is_linearizable({{insert, true, 0, 9}, {insert, true, 1, 2}, {erase, true, 3, 4}}));
  EXPECT_FALSE(is_linearizable({{insert, true, 0, 3}, {insert, true, 1, 2}}));
  EXPECT_FALSE(is_linearizable({{insert, true, 0, 1}, {contains, false, 2, 3}}));
  EXPECT_FALSE(
      is_linearizable({{insert, true, 0, 9}, {contains, true, 1, 2}, {contains, false, 3, 4}}));
}

// Makes random calls from all threads, and checks each key's history. The calls are on `window`
// keys at a time, which move on through the list, so threads meet on the same keys while the set
// grows.
template <class Set>
void expect_linearizable(Set& set, const Strings& keys, std::size_t window, std::size_t calls) {
  std::size_t present = set.size();
  std::atomic<std::uint64_t> clock = 0;
  const auto record = [&](Call call, const std::string& key) {
    const std::uint64_t start = clock++;
    const bool result = call == Call::contains ? set.contains(key)
                        : call == Call::insert ? set.insert(key)
                                               : set.erase(key);
    return Event{call, result, start, clock++};
  };
  std::vector<std::vector<std::pair<std::size_t, Event>>> logs(kThreads);
  in_parallel([&](std::size_t thread) {
    constexpr std::array kMix{Call::contains, Call::contains, Call::insert, Call::insert,
                              Call::erase};
    Random random(thread);
    for (std::uint64_t now = 0; (now = clock / 2) < calls;) {
      const std::size_t key = now * (keys.size() - window) / calls + random.below(window);
      logs[thread].emplace_back(key, record(random.pick(kMix), keys[key]));
    }
  });

  std::vector<History> histories(keys.size());
  for (const auto& log : logs) {
    for (const auto& [key, event] : log) histories[key].push_back(event);
  }
  for (std::size_t key = 0; key < keys.size(); ++key) {
    present += histories[key].emplace_back(record(Call::contains, keys[key])).result;
    ASSERT_TRUE(is_linearizable(std::move(histories[key]))) << keys[key];
  }
  EXPECT_EQ(set.size(), present);
}

TEST(ConcurrentSet, IsLinearizableOnAFewHotKeys) {
  ConcurrentSet set({}, {.seed = 1});
  expect_linearizable(set, keys_for_all_tables("hot", 60), 60, 100'000);
}

TEST(ConcurrentSet, IsLinearizableWhileItGrows) {
  ConcurrentSet set({}, {.seed = 1});
  expect_linearizable(set, keys_for_all_tables("key", 90'000), 300, 250'000);
}

TEST(ConcurrentSet, GivesEachKeyToOneThread) {
  const Strings keys = keys_for_all_tables("key", 60'000);
  ConcurrentSet set({}, {.seed = 1});
  for (const bool erases : {false, true}) {
    std::atomic<std::size_t> wins = 0;
    std::atomic<std::size_t> turns = 0;
    in_parallel([&](std::size_t /*thread*/) {
      for (std::size_t i = 0; (i = turns++ / 3) < keys.size();) {
        wins += erases ? set.erase(keys[i]) : set.insert(keys[i]);
        ASSERT_EQ(set.contains(keys[i]), !erases);
      }
    });
    EXPECT_EQ(wins, keys.size());
    EXPECT_EQ(set.size(), erases ? 0 : keys.size());
  }
}

// Half of the threads insert `keys`, and erase a third of them again. The others call `read` until
// that is done.
void read_during_writes(ConcurrentSet& set, const Strings& keys,
                        const std::function<void()>& read) {
  std::atomic<std::size_t> next = 0;
  in_parallel([&](std::size_t thread) {
    if (thread % 2 == 0) {
      do read();
      while (next < keys.size());
      return;
    }
    for (std::size_t i = 0; (i = next++) < keys.size();) {
      ASSERT_TRUE(set.insert(keys[i]));
      ASSERT_TRUE(i % 9 >= 3 || set.erase(keys[i]));
    }
  });
}

TEST(ConcurrentSet, FindsKeysWhileTheyMove) {
  const Strings lasting = keys_for_all_tables("stay", 600);
  const Strings absent = keys_for_all_tables("never", 100);
  Strings queries = lasting;
  queries.insert(queries.end(), absent.begin(), absent.end());
  const Model model(lasting.begin(), lasting.end());
  ConcurrentSet set(lasting, {.seed = 1});
  read_during_writes(set, keys_for_all_tables("new", 90'000),
                     [&] { expect_holds(set, model, queries); });
}

TEST(ConcurrentSet, IsSavedCopiedAndMeasuredWhileInUse) {
  const Strings lasting = keys_for_all_tables("stay", 3000);
  const Strings passing = keys_for_all_tables("new", 60'000);
  ConcurrentSet set(lasting, {.seed = 1});
  std::atomic<int> turn = 0;
  read_during_writes(set, passing, [&] {
    const ConcurrentSet copy = turn++ % 2 == 0 ? ConcurrentSet::open(set.to_bytes()) : set;
    EXPECT_EQ(count_found(copy, lasting), lasting.size());
    EXPECT_EQ(count_found(copy, passing), copy.size() - lasting.size());
    EXPECT_GE(set.size(), lasting.size());
    EXPECT_GT(set.memory_bytes(), 16 * lasting.size());
  });
}

// The visitor's own inserts move slices and double the directory at every stage of the walk.
TEST(ConcurrentSet, VisitsEachKeyOnceWhileItGrows) {
  Strings keys = numbered("old", 30'000);
  ConcurrentSet set(keys, {.seed = 1});
  Strings visited;
  set.for_each([&](std::string_view key) {
    visited.emplace_back(key);
    if (!key.starts_with("old")) return;
    for (const char mark : {'a', 'b', 'c'}) set.insert(mark + visited.back());
  });
  std::ranges::sort(keys);
  std::ranges::sort(visited);
  EXPECT_EQ(std::ranges::adjacent_find(visited), visited.end());
  EXPECT_TRUE(std::ranges::includes(visited, keys));
  EXPECT_EQ(set.size(), 4 * keys.size());
}

TEST(ConcurrentSet, HoldsKeysOfEveryLength) {
  Strings keys{std::string(kMaxKeyLength, 'a')};
  for (std::size_t length = 0; length < 300; ++length) {
    keys.emplace_back(length, '\0');
    for (std::size_t at = 0; at < length; at += 1 + length / 40)
      keys.emplace_back(length, '\0')[at] = '\xff';
  }
  Model model(keys.begin(), keys.end());
  ConcurrentSet set(keys, {.seed = 1});
  EXPECT_EQ(sorted_keys_of(set), Strings(model.begin(), model.end()));
  for (std::size_t i = 0; i < keys.size(); i += 2)
    ASSERT_EQ(set.erase(keys[i]), model.erase(keys[i]));
  keys.emplace_back(kMaxKeyLength + 1, 'a');
  expect_holds(set, model, keys);
  EXPECT_THROW(set.insert(keys.back()), std::length_error);
  EXPECT_FALSE(set.erase(keys.back()));
}

// It grows past the size from which its parts share huge pages.
TEST(ConcurrentSet, GrowsInSmallSteps) {
  ConcurrentSet set({}, {.seed = 1});
  const Strings keys = numbered("a medium-sized key ", 210'000);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    set.insert(keys[i]);
    if (i % 1000 == 0) {
      ASSERT_LT(set.memory_bytes(), 44 * i + (i < 170'000 ? 1 << 20 : 3 << 20)) << i;
    }
  }
  EXPECT_EQ(count_found(set, keys), keys.size());
}

TEST(ConcurrentSet, UsesTheRoomOfErasedKeysAgain) {
  const auto key = [](std::size_t i) { return std::to_string(i).append(i * 7 % 200, '.'); };
  constexpr std::size_t kWindow = 3000;
  ConcurrentSet set({}, {.seed = 1});
  std::size_t early = 0;
  for (std::size_t i = 0; i < 12 * kWindow; ++i) {
    set.insert(key(i));
    ASSERT_TRUE(i < kWindow || set.erase(key(i - kWindow)));
    if (i == 2 * kWindow) early = set.memory_bytes();
  }
  EXPECT_LT(set.memory_bytes(), early * 5 / 4);
}

// Lets a writer run between a lookup's reads of its two buckets, which threads seldom do by chance.
// Only the lookups that use vector loads come here.
struct InterruptedSimd : detail::Baseline {
  static bool any_slot(const detail::Vector16* slots, const detail::Vector16* more,
                       detail::Vector16 wanted, detail::Vector16 mask) {
    const unsigned in_first = match_slots(slots, wanted, mask);
    writer();
    return (in_first | match_slots(more, wanted, mask)) != 0;
  }

  static inline std::function<void()> writer;
};

TEST(ConcurrentSet, FindsAKeyThatMovesInTheMidstOfALookup) {
  const Strings lasting = numbered("stay", 15);
  const Strings passing = numbered("pass", 7 * 1000);
  detail::PartedTable<detail::ShortKeys> table(1, 0);
  for (const std::string& key : lasting) table.insert(key);
  std::size_t next = 0;
  InterruptedSimd::writer = [&] {
    const auto some = std::span(passing).subspan(next++ % 1000 * 7, 7);
    for (const std::string& key : some) table.insert(key);
    for (const std::string& key : some) table.erase(key);
  };
  for (std::size_t i = 0; i < 5000; ++i)
    ASSERT_TRUE(table.contains<InterruptedSimd>(lasting[i % lasting.size()])) << i;
}

// The table of long keys, with the hash's bits outside `kept` all zero.
class CollidingTable {
 public:
  explicit CollidingTable(std::uint64_t kept) { Format::kept = kept | 0x1ffff; }

  bool contains(std::string_view key) const { return table_.contains<detail::CompiledSimd>(key); }
  bool insert(std::string_view key) { return table_.insert(key); }
  bool erase(std::string_view key) { return table_.erase(key); }
  std::size_t size() const { return table_.size(); }
  std::size_t memory_bytes() const { return table_.memory_bytes(); }

 private:
  struct Format : detail::LongKeys {
    template <class Simd>
    detail::SlotProbe<1> probe(std::string_view key) const {
      const std::uint64_t word = LongKeys::probe<Simd>(key).hash & kept;
      return {{detail::Vector16{word, 0}}, word};
    }

    static inline std::uint64_t kept;
  };

  detail::PartedTable<Format> table_{1, 0};
};

void expect_works_with_collisions(std::uint64_t kept, std::size_t keys) {
  const Strings lasting = numbered("a lasting key of over 31 bytes, ", keys);
  CollidingTable table(kept);
  for (const std::string& key : lasting) ASSERT_TRUE(table.insert(key));
  expect_linearizable(table, numbered("a passing key of over 31 bytes, ", 300), 30, 3000);
  EXPECT_LT(table.memory_bytes(), 400 * keys);
  for (const std::string& key : lasting) ASSERT_TRUE(table.erase(key) && !table.contains(key));
}

TEST(ConcurrentSet, IsLinearizableAndSmallOnKeysThatCollide) {
  constexpr std::uint64_t kSliceBits = ~std::uint64_t{0} << 41;
  expect_works_with_collisions(0, 500);
  expect_works_with_collisions(kSliceBits, 500);
  expect_works_with_collisions(~kSliceBits, 16'400);  // One slice has more keys than a part holds.
}

}  // namespace
}  // namespace memberbench::test
