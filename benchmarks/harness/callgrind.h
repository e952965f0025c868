#pragma once

// Instructions per lookup, counted by running a worker under Valgrind's callgrind. Unlike a time,
// the count is the same on every run, so a gate on it can be tight on a noisy machine.

#include <string>
#include <vector>

#include "memberbench/harness/messages.h"
#include "memberbench/harness/posix.h"
#include "memberbench/harness/subject.h"

namespace memberbench {

// Throws InputError if Valgrind is missing or could not run this build.
void check_can_count();

// The parent's side.
class Callgrind {
 public:
  Callgrind();

  // What to put in front of a worker's command.
  std::vector<std::string> command() const;
  // Of the worker's latest counted_lookups(). Throws a Dropout if there is none.
  std::uint64_t last_count() const;

 private:
  std::string path() const;

  Descriptor dumps_;
};

// The worker's side. Returns how many lookups were counted.
std::uint64_t counted_lookups(const Subject& subject, KeySpan stream, Mode mode);

}  // namespace memberbench
