#pragma once

#include <array>
#include <string>

#include "benchmarks/api/timed_loops.h"
#include "benchmarks/system/clock.h"
#include "benchmarks/system/shared_keys.h"
#include "benchmarks/worker/messages.h"

namespace memberbench {

// How a chunk is run. Serial mode uses two: reading the clock around every operation gives the
// percentiles, but would add its cost to the mean.
enum class TimingMode : std::uint8_t { fenced, stamped, loop, batch };

// Takes one thread through one workload's stream, a chunk at a time. Outside the timer it copies
// each chunk into a buffer of its own, so that the queries are in cache, as a request just parsed
// would be, and afterwards checks every answer. A wrong one throws.
class QueryRunner {
 public:
  QueryRunner(Workload workload, const SharedKeys& stream, bool exact, std::size_t dataset_keys);

  // Runs one chunk and adds it to `pass`. Chunks grow or shrink towards a millisecond, so that a
  // pass ends on time however slow the subject. Returns whether the next will be larger.
  bool run_chunk(Subject& subject, TimingMode timing, Pass& pass);

  // Runs one query, no sooner than it is due. Returns when it was answered.
  Clock::time_point run_when_due(Subject& subject, Clock::time_point due);

  // Returns the number of the next query. At the end of the stream, run_chunk() starts again from
  // the first.
  std::size_t position() const { return position_; }
  bool at_end() const { return position_ == stream_.keys.size(); }
  void seek(std::size_t position) { position_ = position; }

  // Undoes all the churn that was run, which leaves the subject with the dataset's keys.
  void rewind(Subject& subject);

 private:
  static constexpr std::size_t kLargestChunk = 2048;
  static constexpr std::size_t kChunkBytes = 1 << 20;

  std::uint64_t truth(std::size_t i) const { return stream_.truth.empty() ? 1 : stream_.truth[i]; }
  Operation op(std::size_t i) const;
  // Copies the next queries, up to `count`, into the buffer.
  Keys stage(Subject& subject, std::size_t count);
  // Checks the answers, puts erased keys back, and moves on in the stream.
  void conclude(Subject& subject, Keys keys);
  void run(Subject& subject, TimingMode timing, const Chunk& chunk);
  void check(std::size_t count) const;

  Workload workload_;
  const SharedKeys& stream_;
  bool exact_;
  std::size_t dataset_keys_;
  std::size_t position_ = 0;
  std::array<std::size_t, 4> chunk_sizes_{1, 1, 1, 1};  // by timing

  std::string bytes_;
  std::array<std::string_view, kLargestChunk> keys_;
  std::array<Operation, kLargestChunk> operations_{};
  std::array<bool, kLargestChunk> answers_{};
  std::array<Clock::time_point, kLargestChunk + 1> stamps_;
  std::string completions_;
  std::array<std::size_t, kLargestChunk> completion_ends_{};
};

}  // namespace memberbench
