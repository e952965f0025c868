#pragma once

#include <concepts>
#include <span>
#include <string_view>

#include "memberbench/structures/options.h"

namespace memberbench {

// A set of byte strings. It is built from keys in any order, duplicates allowed, and owns its
// bytes. If `exact` is false it is a filter: contains() may say yes to an absent key, but never
// says no to a present one. Once moved from, it may only be assigned to or destroyed.
template <class S>
concept Structure =
    std::constructible_from<S, Keys, const Options&> && requires(const S& s, std::string_view key) {
      { S::exact } -> std::convertible_to<bool>;
      { s.contains(key) } -> std::same_as<bool>;
    };

// Sets found[i] to contains(keys[i]). `found` is at least as long as `keys`.
template <class S>
concept BatchLookup = Structure<S> && requires(const S& s, Keys keys, std::span<bool> found) {
  s.contains_batch(keys, found);
};

// An exact structure returns whether the key was new; a filter, whether it had room for it.
template <class S>
concept Insertable = Structure<S> && requires(S& s, std::string_view key) {
  { s.insert(key) } -> std::same_as<bool>;
};

// Returns whether the key was there. A filter counts each insert, and may only be asked to erase
// a key that it was given: erasing a false positive would remove another key.
template <class S>
concept Erasable = Insertable<S> && requires(S& s, std::string_view key) {
  { s.erase(key) } -> std::same_as<bool>;
};

// Calls `visit` with each key that starts with the prefix, in the order of unsigned bytes, until
// it returns false. The view is valid during that call only.
template <class S>
concept PrefixSearch =
    Structure<S> && requires(const S& s, std::string_view prefix, bool (*visit)(std::string_view)) {
      s.for_each_with_prefix(prefix, visit);
    };

// Any number of threads may call const members at once, while none calls a non-const one.
template <class S>
concept ConcurrentReads = Structure<S> && S::concurrent_reads;

// The false-positive rate that theory gives for what the filter holds now.
template <class S>
concept HasFprTheory = Structure<S> && requires(const S& s) {
  { s.expected_fpr() } -> std::same_as<double>;
};

}  // namespace memberbench
