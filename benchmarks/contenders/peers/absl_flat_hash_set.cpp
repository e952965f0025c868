#include <absl/container/flat_hash_set.h>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

template <class Hash>
struct Set : HashSet<absl::flat_hash_set<std::string, Hash, SameKey>> {
  using Set::HashSet::HashSet;

  void contains_batch(Keys keys, std::span<bool> found) const {
    prefetching_lookup(this->set_, keys, found);
  }
};

struct FixedSets {
  template <class Key>
  struct For : FixedKeySet<absl::flat_hash_set<Key, FixedKeyHash>> {
    using For::FixedKeySet::FixedKeySet;

    // Hashing such a key a second time costs no more than keeping its hash would.
    [[gnu::flatten]] void contains_batch(Keys keys, std::span<bool> found) const {
      lookup_pipeline<32>(
          keys, found, [](std::string_view key) { return Key::can_be(key) ? key.data() : nullptr; },
          [this](const char* key) {
            if (key != nullptr) this->set_.prefetch(Key({key, sizeof(Key)}));
          },
          [this](std::string_view key, const char* /*start*/) { return this->contains(key); });
    }
  };
};

}  // namespace

extern const ContenderMaker absl_flat_hash_set =
    with_fixed_keys<with_either_hash<Set<Xxh3>, Set<OurHash>>, FixedSets>;

}  // namespace memberbench::contenders
