#include <oneapi/tbb/concurrent_hash_map.h>

#include <variant>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

template <class Hash>
struct HashCompare {
  using is_transparent = void;

  std::size_t hash(std::string_view key) const { return hasher(key); }
  static bool equal(std::string_view a, std::string_view b) { return a == b; }

  Hash hasher;
};

// A map with empty values. oneTBB's concurrent_unordered_set takes twice as long, and cannot erase
// while other threads use it.
template <class Hash>
class Set {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;
  static constexpr bool concurrent_writes = true;

  // Two buckets for each key keep the chains short.
  Set(Keys keys, const Options& options) : map_(2 * room_for(keys, options)) {
    for (const std::string_view key : keys) insert(key);
  }

  bool contains(std::string_view key) const { return map_.count(key) != 0; }
  bool insert(std::string_view key) { return map_.emplace(key, std::monostate()); }
  bool erase(std::string_view key) { return map_.erase(key); }

 private:
  // The default allocator would take its memory from tbbmalloc, where the suite cannot count it.
  using Allocator = std::allocator<std::pair<const std::string, std::monostate>>;

  tbb::concurrent_hash_map<std::string, std::monostate, HashCompare<Hash>, Allocator> map_;
};

}  // namespace

extern const ContenderMaker tbb_hash_map = with_either_hash<Set<Xxh3>, Set<OurHash>>;

}  // namespace memberbench::contenders
