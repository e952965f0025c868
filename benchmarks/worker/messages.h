#pragma once

// What the driver asks of a worker, and what comes back.

#include <array>
#include <map>
#include <string>
#include <variant>

#include "benchmarks/catalog/catalog.h"
#include "benchmarks/results/model.h"
#include "datasets/queries/queries.h"

namespace memberbench {

enum class Mode : std::uint8_t { serial, loop, batch };

inline constexpr std::array<std::string_view, 3> kModeNames{"serial", "loop", "batch"};

inline std::string_view name(Mode mode) { return kModeNames.at(static_cast<std::size_t>(mode)); }

// Descriptors from share_keys(), and the KeySet's width().
struct SharedData {
  int present = -1;
  int absent = -1;
  std::map<Workload, int> streams;
  std::size_t key_width = 0;
};

// The first request. It is answered with a Build.
struct BuildRequest {
  std::string contender;
  SharedData data;
  std::size_t stride = 1;  // builds from every stride-th key
  double fpr = 0;
  std::uint64_t seed = 0;
  Servers servers;
};

// Answered with a Check.
struct CheckRequest {
  bool after_churn = false;
  bool after_signup = false;  // The Check is then empty, and a lost key is a failure.
};

// Answered with a Pass.
struct PassRequest {
  Workload workload = Workload::mixed;
  Mode mode = Mode::loop;
  int threads = 1;
  double seconds = 0;
  double refill_seconds = 0;  // for bringing the structure back into the caches first
  int cpu_turn = 0;  // which of the allowed CPUs the first thread takes, modulo their number
  double rate = 0;   // of all threads together
  // This is for a worker under callgrind, whose answer then has only the number of operations.
  bool counts_instructions = false;
};

// Saves the structure in an empty folder, and opens it again. Answered with a SaveOutcome.
struct SaveRequest {
  std::string folder;
};

// Destroys the structure. Answered with Released.
struct ReleaseRequest {};

// A pass of a scan, or of a sorted vector's churn, is a few operations. Fewer would be no sample.
inline constexpr std::uint64_t kLeastOperations = 8;

struct Pass {
  std::uint64_t operations = 0;
  double seconds = 0;
  double cpu_seconds = 0;
  double cpu_share = 1;  // as in a Sample
  Histogram latencies;
  std::map<std::string, double> counters;
};

struct SaveOutcome {
  std::optional<Saved> saved;
  std::string error;  // why it was not saved; it may hold a path
};

struct Released {
  Bytes bytes;
};

// This may come in place of any answer. It means that the contender is skipped or has failed.
struct Exclusion {
  Status status = Status::failed;
  std::string reason;
};

using Message = std::variant<BuildRequest, CheckRequest, PassRequest, SaveRequest, ReleaseRequest,
                             Build, Check, Pass, SaveOutcome, Released, Exclusion>;

// Returns one line of text, without the line feed.
std::string encode(const Message& message);
Message decode(std::string_view line);

}  // namespace memberbench
