#pragma once

#include <array>
#include <csignal>

namespace memberbench {

struct Interrupted {};

// While one exists, SIGINT, SIGTERM and SIGHUP are noted instead of ending the process.
class InterruptGuard {
 public:
  InterruptGuard() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      previous_[i] = std::signal(kSignals[i], [](int signal) { caught_ = signal; });
      // Under nohup, a hang-up is meant to be ignored.
      if (kSignals[i] == SIGHUP && previous_[i] == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
    }
  }
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals[i], previous_[i]);
  }

  // Returns the signal that was noted, or 0.
  static int caught() { return caught_; }

  static void throw_if_caught() {
    if (caught_ != 0) throw Interrupted{};
  }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
  static inline volatile std::sig_atomic_t caught_ = 0;

  std::array<void (*)(int), kSignals.size()> previous_{};
};

}  // namespace memberbench
