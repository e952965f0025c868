#pragma once

// Which contenders of a run meet a user's limits, and which of those is the fastest.

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/results/model.h"

namespace memberbench {

struct Limits {
  std::optional<double> max_memory;
  std::optional<double> max_fpr;  // without it, answers must be exact
  std::optional<double> max_p99_ns;
  std::optional<double> filters_sized_for;  // If given, all other contenders are left out.
  std::vector<std::string> needs;           // "exact", or capabilities

  // What to rank by. Left out, each follows the run: its hit rate, mixed, and loop.
  std::optional<double> hit_rate;
  std::string workload;
  std::string mode;
};

// A limit that a contender breaks.
struct Shortfall {
  std::string limit;
  std::string reason;
  // The change to the command line that would let it in; empty if none would.
  std::string remedy;
  // The measured figure over the limit, where both are amounts.
  std::optional<double> excess;
};

struct Candidate {
  const StructureResult* result = nullptr;
  Row row;
  std::optional<double> p99_ns;
  std::vector<Shortfall> shortfalls;
  Standing standing = Standing::slower;  // beside the first that fits

  Bytes memory() const { return result->build->memory_bytes; }
};

// It points into the run that it was made from.
struct Ranking {
  std::string basis;           // the workload and mode, in words
  std::vector<Candidate> fit;  // by their median times, the lowest first
  std::vector<Candidate> out;
};

// Throws InputError if the run lacks the rows that the limits call for.
Ranking rank(const Run& run, const Limits& limits);

}  // namespace memberbench
