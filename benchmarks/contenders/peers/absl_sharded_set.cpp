#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <cmath>
#include <mutex>
#include <thread>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

// A shard is held for a cache miss or two. For that, spinning is faster than std::mutex,
// std::shared_mutex or absl::Mutex, and letting readers share the lock gains nothing.
class SpinLock {
 public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      // After a long wait, the holder has most likely lost its CPU.
      for (unsigned spins = 0; is_held_.load(std::memory_order_relaxed); ++spins) {
        if (spins > 4096) std::this_thread::yield();
      }
    }
  }

  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

// Many of abseil's tables, each behind its own lock. A key is hashed once, before the lock is
// taken: the high bits choose the shard, and the table uses the low ones.
template <class Hash>
class ShardedSet {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;
  static constexpr bool concurrent_writes = true;

  static std::vector<Parameter> parameters() {
    return {Parameter::integer("shards", "The number of tables and locks", 256, 1, 65536)};
  }

  ShardedSet(Keys keys, const Options& options, const Parameters& parameters)
      : shards_(static_cast<std::size_t>(parameters.number("shards"))) {
    // By chance, a shard may get a few standard deviations more than its share of the keys.
    const double mean = static_cast<double>(room_for(keys, options)) / parameters.number("shards");
    for (Shard& shard : shards_)
      shard.table.reserve(static_cast<std::size_t>(mean + 4 * std::sqrt(mean)));
    for (const std::string_view key : keys) insert(key);
  }

  bool contains(std::string_view key) const {
    return with_table(key,
                      [](const Table& table, HashedKey hashed) { return table.contains(hashed); });
  }

  bool insert(std::string_view key) {
    return with_table(key, [](Table& table, HashedKey hashed) {
      const std::size_t before = table.size();
      table.lazy_emplace(hashed, [&](const auto& construct) { construct(hashed.key); });
      return table.size() > before;
    });
  }

  bool erase(std::string_view key) {
    return with_table(key, [](Table& table, HashedKey hashed) { return table.erase(hashed) != 0; });
  }

 private:
  using Table = absl::flat_hash_set<std::string, Hash, SameKey>;

  // A lock shares its cache line with its table's header, and with no other lock.
  struct alignas(64) Shard {
    SpinLock lock;
    Table table;
  };

  template <class Use>
  bool with_table(std::string_view key, Use use) const {
    const HashedKey hashed{key, hash_(key)};
    Shard& shard = shards_[reduce(hashed.hash, shards_.size())];
    const std::scoped_lock lock(shard.lock);
    return use(shard.table, hashed);
  }

  Hash hash_;
  mutable std::vector<Shard> shards_;
};

}  // namespace

extern const ContenderMaker absl_sharded_set =
    with_either_hash<ShardedSet<Xxh3>, ShardedSet<OurHash>>;

}  // namespace memberbench::contenders
