#pragma once

#include <concepts>
#include <filesystem>
#include <span>
#include <string_view>

#include "keys.h"
#include "options.h"

namespace memberbench {

// A set of byte strings. If `exact` is false it is a filter: contains() may say yes to an absent
// key, but never says no to a present one.
template <class S>
concept Searchable = requires(const S& s, std::string_view key) {
  { S::exact } -> std::convertible_to<bool>;
  { s.contains(key) } -> std::same_as<bool>;
};

// Such a set that is built from keys in any order, duplicates allowed, and owns its bytes.
template <class S>
concept Structure = Searchable<S> && std::constructible_from<S, Keys, const Options&>;

// contains_batch() sets found[i] to contains(keys[i]). `found` is at least as long as `keys`.
template <class S>
concept BatchLookup = Searchable<S> && requires(const S& s, Keys keys, std::span<bool> found) {
  s.contains_batch(keys, found);
};

// An exact structure's insert() returns whether the key was new. A filter's returns whether it had
// room for the key.
template <class S>
concept Insertable = Searchable<S> && requires(S& s, std::string_view key) {
  { s.insert(key) } -> std::same_as<bool>;
};

// erase() returns whether the key was there. A filter counts each insert, and may only be asked to
// erase a key that it was given: erasing a false positive would remove another key.
template <class S>
concept Erasable = Insertable<S> && requires(S& s, std::string_view key) {
  { s.erase(key) } -> std::same_as<bool>;
};

// for_each_with_prefix() calls `visit` with each key that starts with the prefix, in the order of
// unsigned bytes, until it returns false. The view is valid during that call only.
template <class S>
concept PrefixSearch = Searchable<S> && requires(const S& s, std::string_view prefix,
                                                 bool (*visit)(std::string_view)) {
  s.for_each_with_prefix(prefix, visit);
};

// A type with `static constexpr bool concurrent_reads = true` promises that any number of threads
// may call const members at once, while none calls a non-const one.
template <class S>
concept ConcurrentReads = Searchable<S> && std::bool_constant<S::concurrent_reads>::value;

// A type with `static constexpr bool concurrent_writes = true` promises that any threads may call
// contains(), insert() and erase() at once. A key whose insert has returned is found by every
// thread until it is erased. If the type is exact, just one of the threads that insert a new key
// gets true.
template <class S>
concept ConcurrentWrites = Insertable<S> && std::bool_constant<S::concurrent_writes>::value;

// expected_fpr() returns the false-positive rate that theory gives for what the filter holds now.
template <class S>
concept HasFprTheory = Searchable<S> && requires(const S& s) {
  { s.expected_fpr() } -> std::same_as<double>;
};

// save() writes the structure to a new file, and throws if it cannot. open() returns a structure
// that gives the same answers. That one may go on reading the file for as long as it lives.
template <class S>
concept Saveable = Searchable<S> && requires(const S& s, const std::filesystem::path& path) {
  { S::open(path) } -> std::same_as<S>;
  s.save(path);
};

}  // namespace memberbench
