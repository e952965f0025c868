#pragma once

#include <string>

#include "benchmarks/catalog/listing.h"
#include "benchmarks/contenders/peers/fixed_keys.h"
#include "structures/hash.h"
#include "structures/pipeline.h"

namespace memberbench::contenders {

// A key with its hash, so that a prefetch and the lookup after it hash once.
struct HashedKey {
  std::string_view key;
  std::size_t hash;
};

// The two hashes that a peer can be given. They are not noexcept, which makes libstdc++ keep each
// hash in its node.
struct Xxh3 {
  using is_transparent = void;
  using is_avalanching = std::true_type;  // This spares Boost its own mixing step.

  std::size_t operator()(std::string_view key) const { return xxh3(key); }
  std::size_t operator()(HashedKey key) const { return key.hash; }
};

struct OurHash : Xxh3 {
  using Xxh3::operator();
  std::size_t operator()(std::string_view key) const { return hasher(key); }

  Hasher hasher{1};
};

// Returns a contender with the parameter "hash". Each hash has its own copy of the timed loops.
// The two types are named in full, because GCC gives a template that takes a file's private
// template one name in all files, and the linker would then keep one contender for all.
template <class WithXxh3, class WithOurHash>
Contender with_either_hash(const std::string& name, const std::string& family) {
  Contender contender = make_contender<WithXxh3>(name, family);
  contender.parameters.insert(
      contender.parameters.begin(),
      Parameter::choice("hash", "For strings: XXH3, or the hash of our own structures",
                        {"xxh3", "ours"}));
  contender.make = [with_xxh3 = contender.make,
                    with_ours = make_contender<WithOurHash>(name, family).make](
                       Keys keys, const Options& options, const Parameters& parameters) {
    return (parameters.text("hash") == "ours" ? with_ours : with_xxh3)(keys, options, parameters);
  };
  return contender;
}

struct SameKey {
  using is_transparent = void;

  bool operator()(std::string_view a, std::string_view b) const { return a == b; }
  bool operator()(std::string_view a, HashedKey b) const { return a == b.key; }
};

// Does a batch lookup in a table that has abseil's prefetch().
template <class Set>
[[gnu::flatten]] void prefetching_lookup(const Set& set, Keys keys, std::span<bool> found) {
  lookup_pipeline<32>(
      keys, found, [&](std::string_view key) { return set.hash_function()(key); },
      [&](std::size_t hash) {
        set.prefetch(HashedKey{{}, hash});
      },
      [&](std::string_view key, std::size_t hash) {
        return set.contains(HashedKey{key, hash});
      });
}

// Returns how many keys a table should reserve room for.
inline std::size_t room_for(Keys keys, const Options& options) {
  return std::max(keys.size(), options.capacity);
}

// A set of std::string with the interface of std::unordered_set.
template <class Set>
class HashSet {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  HashSet(Keys keys, const Options& options, Set empty = {}) : set_(std::move(empty)) {
    set_.reserve(room_for(keys, options));
    for (const std::string_view key : keys) set_.emplace(key);
  }

  bool contains(std::string_view key) const { return set_.find(key) != set_.end(); }
  bool insert(std::string_view key) { return set_.emplace(key).second; }

  bool erase(std::string_view key) {
    if constexpr (requires { set_.erase(key); }) {
      return set_.erase(key) != 0;
    } else {
      const auto place = set_.find(key);
      return place != set_.end() && (set_.erase(place), true);
    }
  }

 protected:
  Set set_;
};

// Hashes a FixedKey as abseil and wyhash hash integers: it multiplies to 128 bits, and folds the
// halves together. One multiplication takes in up to 16 bytes.
struct FixedKeyHash {
  using is_avalanching = std::true_type;

  std::size_t operator()(FixedKey<8> key) const { return fold(key.number() ^ kFirst, kSecond); }

  template <std::size_t kWidth>
  std::size_t operator()(const FixedKey<kWidth>& key) const {
    static_assert(kWidth >= 16 && kWidth <= 32);
    const auto word = [&](std::size_t at) {
      std::uint64_t value = 0;
      std::memcpy(&value, &key.bytes()[at], sizeof value);
      return value;
    };
    const std::uint64_t hash = fold(word(0) ^ kFirst, word(8) ^ kSecond);
    return kWidth == 16 ? hash : fold(word(kWidth - 16) ^ hash, word(kWidth - 8) ^ kSecond);
  }

 private:
  static constexpr std::uint64_t kFirst = 0xa0761d6478bd642f;
  static constexpr std::uint64_t kSecond = 0x9e3779b97f4a7c15;

  static std::uint64_t fold(std::uint64_t a, std::uint64_t b) { return a * b ^ reduce(a, b); }
};

// A set of FixedKey with the interface of std::unordered_set. It must be given keys of that width
// to hold.
template <class Set>
class FixedKeySet {
 public:
  using Key = typename Set::key_type;

  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  FixedKeySet(Keys keys, const Options& options, Set empty = {}) : set_(std::move(empty)) {
    set_.reserve(room_for(keys, options));
    for (const std::string_view key : keys) insert(key);
  }

  bool contains(std::string_view key) const { return Key::can_be(key) && set_.contains(Key(key)); }
  bool insert(std::string_view key) { return set_.insert(Key(key)).second; }
  bool erase(std::string_view key) { return Key::can_be(key) && set_.erase(Key(key)) != 0; }

 protected:
  Set set_;
};

}  // namespace memberbench::contenders
