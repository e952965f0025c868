#pragma once

#include <functional>
#include <memory>
#include <span>

#include "benchmarks/worker/query_runner.h"

namespace memberbench {

// Runs a warm-up and then a timed pass, on one thread for each runner. With several, the pass's
// time is such that operations / seconds is their total throughput.
Pass timed_pass(Subject& subject, std::span<const std::unique_ptr<QueryRunner>> runners,
                const PassRequest& request, bool has_batch);

// The insert workload. A pass grows an empty structure to the whole dataset, so that every rehash
// is in it. A structure that would take minutes over that is instead built from half of the keys,
// the mean size of the growth, and timed on inserts there.
class InsertWorkload {
 public:
  using Builder = std::function<std::unique_ptr<Subject>(Keys)>;

  InsertWorkload(Builder build, const SharedKeys& present, bool exact)
      : build_(std::move(build)), present_(present), exact_(exact) {}

  Pass pass(const PassRequest& request);

 private:
  bool grow(const PassRequest& request, Pass& pass);

  Builder build_;
  const SharedKeys& present_;
  bool exact_;
  std::size_t start_keys_ = 0;
};

}  // namespace memberbench
