#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "datasets/key_list.h"
#include "structures/hash.h"

namespace memberbench {

// Remembers keys by their 128-bit hashes. It is the source of the truth that contenders are
// checked against, so it shares no table code with any structure of ours.
class SeenKeys {
 public:
  // Callers gather this many keys for add_all(), so that their cache misses overlap.
  static constexpr std::size_t kBatch = 64;

  explicit SeenKeys(std::size_t expected = 0) { digests_.reserve(expected); }

  explicit SeenKeys(KeySpan keys) : SeenKeys(keys.size()) {
    for (std::size_t i = 0; i < keys.size(); i += kBatch) {
      add_all(keys.subspan(i, std::min(kBatch, keys.size() - i)), [](std::string_view) {});
    }
  }

  bool contains(std::string_view key) const { return digests_.contains(xxh3_128(key)); }

  // Adds the keys, and calls `on_new` in order with each that had not been seen.
  template <class OnNew>
  void add_all(KeySpan keys, OnNew on_new) {
    pending_.clear();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      digests_.prefetch(pending_.emplace_back(xxh3_128(keys[i])));
    }
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (digests_.insert(pending_[i]).second) on_new(keys[i]);
    }
  }

 private:
  using Digest = std::pair<std::uint64_t, std::uint64_t>;

  struct FirstHalf {
    std::size_t operator()(const Digest& digest) const { return digest.first; }
  };

  absl::flat_hash_set<Digest, FirstHalf> digests_;
  std::vector<Digest> pending_;
};

}  // namespace memberbench
