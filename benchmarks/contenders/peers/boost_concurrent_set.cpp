#include <boost/unordered/concurrent_flat_set.hpp>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

template <class Hash>
class Set {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;
  static constexpr bool concurrent_writes = true;

  Set(Keys keys, const Options& options) {
    set_.reserve(room_for(keys, options));
    for (const std::string_view key : keys) insert(key);
  }

  bool contains(std::string_view key) const { return set_.contains(key); }

  // The bulk call visits the keys that it finds, in order, and does not say where they were.
  [[gnu::flatten]] void contains_batch(Keys keys, std::span<bool> found) const {
    std::fill_n(found.begin(), keys.size(), false);
    std::size_t next = 0;
    set_.cvisit(keys.begin(), keys.end(), [&](std::string_view key) {
      while (keys[next] != key) ++next;
      found[next++] = true;
    });
  }

  bool insert(std::string_view key) { return set_.insert(key); }
  bool erase(std::string_view key) { return set_.erase(key) != 0; }

 private:
  boost::concurrent_flat_set<std::string, Hash, SameKey> set_;
};

}  // namespace

extern const ContenderMaker boost_concurrent_set = with_either_hash<Set<Xxh3>, Set<OurHash>>;

}  // namespace memberbench::contenders
