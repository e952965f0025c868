#include "benchmarks/driver/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "benchmarks/system/standard_streams.h"

namespace memberbench {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

Progress::Progress() : terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (terminal_) std::fputs(kClearLine, stderr);
}

void Progress::finish(double seconds) {
  finished_ += seconds;
  if (terminal_) draw();
}

void Progress::show(std::string_view activity) {
  activity_ = activity;
  if (terminal_) {
    draw();
  } else {
    say(activity_);
  }
}

// It uses fputs, which does not throw, because after a hang-up the results must still be saved.
void Progress::draw() const {
  std::string line = fmt::format("{}{:.55}", kClearLine, activity_);
  if (expected_ > 0) {
    const double prior = expected_ / 4;
    const double slowness = (seconds_since(start_) + prior) / (finished_ + prior);
    const auto left = static_cast<int>(std::max(expected_ - finished_, 0.0) * slowness) + 1;
    line += fmt::format(", about {}:{:02} left", left / 60, left % 60);
  }
  std::fputs(line.c_str(), stderr);
}

}  // namespace memberbench
