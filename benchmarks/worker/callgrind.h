#pragma once

// Instructions per lookup, counted by running a worker under Valgrind's callgrind. Unlike a time,
// the count is the same on every run, so a gate on it can be tight on a noisy machine.

#include <string>
#include <vector>

#include "benchmarks/api/run_cli.h"
#include "benchmarks/system/posix.h"
#include "benchmarks/worker/messages.h"

namespace memberbench {

// Throws InputError if Valgrind is missing or could not run this build.
void check_can_count(const Program& program);

// The driver's side.
class Callgrind {
 public:
  Callgrind();

  // Returns what to put in front of a worker's command.
  std::vector<std::string> command() const;
  // Returns the count of the worker's latest counted_lookups(). Throws a Exclusion if there is
  // none.
  std::uint64_t last_count() const;

 private:
  std::string path() const;

  Descriptor dumps_;
};

// The worker's side. Returns how many lookups were counted.
std::uint64_t counted_lookups(const Subject& subject, KeySpan stream, Mode mode);

}  // namespace memberbench
