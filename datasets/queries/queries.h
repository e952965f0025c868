#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "datasets/key_set.h"

namespace memberbench {

enum class Workload : std::uint8_t {
  hit,
  miss,
  mixed,
  near_miss,
  zipf,
  replay,
  prefix,
  insert,
  erase,
  churn,
  signup
};

inline constexpr std::array<std::string_view, 11> kWorkloadNames{
    "hit",    "miss",   "mixed", "near_miss", "zipf",  "replay",
    "prefix", "insert", "erase", "churn",     "signup"};

inline std::string_view name(Workload workload) {
  return kWorkloadNames.at(static_cast<std::size_t>(workload));
}

inline bool is_lookup(Workload workload) { return workload < Workload::prefix; }
inline bool mutates(Workload workload) { return workload > Workload::prefix; }
inline bool erases(Workload workload) {
  return workload == Workload::erase || workload == Workload::churn;
}

// What a step of churn does.
enum class Op : std::uint8_t { lookup, insert, erase };

// How many keys a prefix query asks for.
inline constexpr std::size_t kCompletions = 10;

// The queries of one workload, each with its right answer: 0 or 1 for a lookup, the
// completions_digest() for a prefix, and a churn_step() for churn. The lookups of signup are
// followed by keys that have no answer. These are the names to register: they are distinct and
// absent, and none of the lookups asks for one.
struct Stream {
  KeyList keys;
  std::vector<std::uint64_t> truth;
};

inline std::uint64_t churn_step(Op op, bool answer) {
  return static_cast<std::uint64_t>(op) << 1 | static_cast<std::uint64_t>(answer);
}
inline Op churn_op(std::uint64_t step) { return static_cast<Op>(step >> 1); }

// Returns the hash of the first keys that start with a prefix, in order, each followed by a line
// feed.
std::uint64_t completions_digest(std::string_view lines);

// No key comes twice within a run of the erase stream that starts at a multiple of this.
inline std::size_t erase_period(std::size_t keys) { return std::min(keys, kStreamLength); }

struct StreamOptions {
  std::uint64_t seed = 1;
  double hit_rate = 0.5;
  const KeyList* replay = nullptr;
};

// `insert` has no stream of its own: it takes the dataset's keys in their order.
Stream make_stream(Workload workload, const KeySet& set, const StreamOptions& options);

}  // namespace memberbench
