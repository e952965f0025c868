#pragma once

#include <array>
#include <string>
#include <vector>

#include "memberbench/harness/messages.h"
#include "memberbench/harness/shared_keys.h"
#include "memberbench/harness/subject.h"

namespace memberbench {

// How a chunk is run. Serial mode uses two: reading the clock around every operation gives the
// percentiles, but would add its cost to the mean.
enum class Pace : std::uint8_t { fenced, stamped, loop, batch };

// One thread's way through one workload's stream, a chunk at a time. Outside the timer it copies
// each chunk into a buffer of its own, so that the queries are in cache, as a request just parsed
// would be, and afterwards checks every answer. A wrong one throws.
class Player {
 public:
  Player(Workload workload, const SharedKeys& stream, bool exact, std::size_t dataset_keys);

  // Plays one chunk and adds it to `pass`. Chunks grow or shrink towards a millisecond, so that a
  // pass ends on time however slow the subject. Returns whether the next will be larger.
  bool play(Subject& subject, Pace pace, Pass& pass);

  // Plays one query, no sooner than it is due. Returns when it was answered.
  Clock::time_point play_at(Subject& subject, Clock::time_point due);

  // The next query to play. At the end of the stream, play() starts again from the first.
  std::size_t position() const { return position_; }
  bool at_end() const { return position_ == stream_.keys.size(); }
  void seek(std::size_t position) { position_ = position; }

  // Churn: takes back all that was played, which leaves the subject with the dataset's keys.
  void rewind(Subject& subject);

 private:
  static constexpr std::size_t kLargestChunk = 2048;
  static constexpr std::size_t kChunkBytes = 1 << 20;

  std::uint64_t truth(std::size_t i) const { return stream_.truth.empty() ? 1 : stream_.truth[i]; }
  Op op(std::size_t i) const;
  Keys stage(Subject& subject, std::size_t count);
  void conclude(Subject& subject, Keys keys);
  void run(Subject& subject, Pace pace, const Chunk& chunk);
  void check(std::size_t count) const;

  Workload workload_;
  const SharedKeys& stream_;
  bool exact_;
  std::size_t dataset_keys_;
  std::size_t position_ = 0;
  std::array<std::size_t, 4> chunk_sizes_{1, 1, 1, 1};  // by pace

  std::string bytes_;
  std::array<std::string_view, kLargestChunk> keys_;
  std::array<Op, kLargestChunk> ops_{};
  std::array<bool, kLargestChunk> answers_{};
  std::array<Clock::time_point, kLargestChunk + 1> stamps_;
  std::string completions_;
  std::array<std::size_t, kLargestChunk> completion_ends_{};
};

}  // namespace memberbench
