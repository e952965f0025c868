#include "benchmarks/worker/query_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace memberbench {

QueryRunner::QueryRunner(Workload workload, const SharedKeys& stream, bool exact,
                         std::size_t dataset_keys)
    : workload_(workload), stream_(stream), exact_(exact), dataset_keys_(dataset_keys) {}

bool QueryRunner::run_chunk(Subject& subject, TimingMode timing, Pass& pass) {
  std::size_t& chunk_size = chunk_sizes_.at(static_cast<std::size_t>(timing));
  const Keys keys = stage(subject, chunk_size);
  const Chunk chunk{
      .keys = keys,
      .answers = answers_,
      .fenced = timing == TimingMode::fenced || timing == TimingMode::stamped,
      .stamps = std::span(stamps_).first(timing == TimingMode::stamped ? keys.size() + 1 : 0)};

  fence();
  const auto start = Clock::now();
  run(subject, timing, chunk);
  fence();
  const double seconds = seconds_since(start);

  conclude(subject, keys);
  pass.operations += keys.size();
  pass.seconds += seconds;
  for (std::size_t i = 1; i < chunk.stamps.size(); ++i) {
    pass.latencies.add(std::chrono::nanoseconds(stamps_[i] - stamps_[i - 1]).count());
  }

  const double full_chunk_seconds =
      seconds * static_cast<double>(chunk_size) / static_cast<double>(keys.size());
  const bool grows = full_chunk_seconds < 1e-3 && chunk_size < kLargestChunk;
  if (grows) chunk_size *= 2;
  if (full_chunk_seconds > 4e-3) chunk_size -= chunk_size / 2;
  return grows;
}

Clock::time_point QueryRunner::run_when_due(Subject& subject, Clock::time_point due) {
  const Keys keys = stage(subject, 1);
  while (Clock::now() < due)
    std::this_thread::yield();  // waking from a sleep would count as latency
  run(subject, TimingMode::fenced, {.keys = keys, .answers = answers_, .fenced = true});
  const auto answered = Clock::now();
  conclude(subject, keys);
  return answered;
}

void QueryRunner::conclude(Subject& subject, Keys keys) {
  check(keys.size());
  if (workload_ == Workload::erase) {
    for (const std::string_view key : keys) subject.apply(Operation::insert, key);
  }
  position_ += keys.size();
}

void QueryRunner::rewind(Subject& subject) {
  while (position_ > 0) {
    const Operation done = op(--position_);
    if (done != Operation::lookup)
      subject.apply(done == Operation::insert ? Operation::erase : Operation::insert,
                    stream_.keys[position_]);
  }
}

Operation QueryRunner::op(std::size_t i) const {
  constexpr std::array kByChurnStep{Operation::lookup, Operation::insert, Operation::erase};
  if (workload_ == Workload::churn)
    return kByChurnStep.at(static_cast<std::size_t>(churn_op(truth(i))));
  return workload_ == Workload::insert ? Operation::insert : Operation::erase;
}

Keys QueryRunner::stage(Subject& subject, std::size_t count) {
  if (at_end() && workload_ == Workload::churn) rewind(subject);
  if (at_end()) position_ = 0;
  count = std::min(count, stream_.keys.size() - position_);
  if (workload_ == Workload::erase) {  // distinct keys, and a small share of the set
    const std::size_t period = erase_period(dataset_keys_);
    count = std::min({count, period - position_ % period, dataset_keys_ / 4 + 1});
  }
  while (stream_.keys.subspan(position_, count).byte_size() > kChunkBytes) count /= 2;

  const KeySpan source = stream_.keys.subspan(position_, count);
  bytes_.assign(source[0].data(), source.byte_size());
  for (std::size_t i = 0; i < count; ++i) {
    keys_[i] = {bytes_.data() + (source.offsets[i] - source.offsets[0]), source[i].size()};
    // An answer that the subject fails to write is then a wrong one.
    answers_[i] = (truth(position_ + i) & 1) == 0;
    if (mutates(workload_)) operations_[i] = op(position_ + i);
  }
  completions_.clear();
  return Keys(keys_).first(count);
}

void QueryRunner::run(Subject& subject, TimingMode timing, const Chunk& chunk) {
  if (mutates(workload_)) {
    subject.apply(chunk, operations_.data());
  } else if (workload_ == Workload::prefix) {
    subject.complete(chunk, kCompletions, completions_, completion_ends_.data());
  } else if (timing == TimingMode::batch) {
    subject.look_up_batch(chunk.keys, chunk.answers);
  } else {
    subject.look_up(chunk);
  }
}

void QueryRunner::check(std::size_t count) const {
  bool wrong = false;
  if (workload_ == Workload::prefix) {
    for (std::size_t i = 0, begin = 0; i < count; begin = completion_ends_[i++]) {
      const auto lines = std::string_view(completions_).substr(begin, completion_ends_[i] - begin);
      wrong |= completions_digest(lines) != truth(position_ + i);
    }
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      const bool expected = (truth(position_ + i) & 1) != 0;
      wrong |= (answers_[i] != expected) & (exact_ | expected);
    }
  }
  if (wrong)
    throw std::runtime_error(
        fmt::format("it answered wrongly in the {} workload", name(workload_)));
}

}  // namespace memberbench
