#include <libcuckoo/cuckoohash_map.hh>
#include <variant>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

// libcuckoo has only a map, so the values are empty.
template <class Hash>
class Set {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;
  static constexpr bool concurrent_writes = true;

  // It reserves slots and not keys, and would double before the last few of them were filled.
  Set(Keys keys, const Options& options) : map_(room_for(keys, options) * 10 / 9 + 1) {
    for (const std::string_view key : keys) insert(key);
  }

  bool contains(std::string_view key) const { return map_.contains(key); }
  bool insert(std::string_view key) { return map_.insert(key); }
  bool erase(std::string_view key) { return map_.erase(key); }

 private:
  ::libcuckoo::cuckoohash_map<std::string, std::monostate, Hash, SameKey> map_;
};

}  // namespace

extern const ContenderMaker libcuckoo = with_either_hash<Set<Xxh3>, Set<OurHash>>;

}  // namespace memberbench::contenders
