#pragma once

#include <string_view>

#include "benchmarks/system/clock.h"

namespace memberbench {

// Says on standard error what is being done. On a terminal it is one line with the time left;
// elsewhere, a line for each change of activity.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Work is counted in expected seconds; how long finished work took corrects the rest.
  void expect(double seconds) {
    expected_ += seconds;
    start_ = Clock::now();
  }
  void finish(double seconds);
  void show(std::string_view activity);

 private:
  void draw() const;

  bool terminal_;
  Clock::time_point start_ = Clock::now();
  double expected_ = 0;
  double finished_ = 0;
  std::string activity_;
};

}  // namespace memberbench
