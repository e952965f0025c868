#pragma once

// Atomic access to ordinary words, and a lock. The words are not std::atomic, because the thread
// that holds the lock reads them as plain memory, with vector instructions.

#include <chrono>
#include <cstdint>
#include <thread>
#include <type_traits>

namespace memberbench::detail {

template <int kOrder = __ATOMIC_ACQUIRE, class T>
T atomic_read(const T& word) {
  return __atomic_load_n(&word, kOrder);
}

template <int kOrder = __ATOMIC_RELEASE, class T>
void atomic_write(T& word, std::type_identity_t<T> value) {
  __atomic_store_n(&word, value, kOrder);
}

// A lock of one byte, for short holds. It may be moved while it is free.
class YieldingLock {
 public:
  void lock() {
    if (!try_lock()) [[unlikely]]
      wait_and_lock();
  }

  void unlock() { atomic_write(is_held_, false); }
  bool is_held() const { return atomic_read(is_held_); }

 private:
  bool try_lock() { return !__atomic_exchange_n(&is_held_, true, __ATOMIC_SEQ_CST); }

  // An insert is over in less time than a system call, so a waiter spins at first. After that the
  // holder may be waiting for this CPU. If its priority is lower, only a sleep lets it run.
  [[gnu::noinline]] void wait_and_lock() {
    constexpr std::size_t kSpins = 1000;
    constexpr std::size_t kYields = 1000;
    for (std::size_t tries = 0; is_held() || !try_lock(); ++tries) {
      if (tries > kSpins + kYields) {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      } else if (tries > kSpins) {
        std::this_thread::yield();
      }
    }
  }

  bool is_held_ = false;
};

}  // namespace memberbench::detail
