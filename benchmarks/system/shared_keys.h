#pragma once

#include <cstdint>
#include <span>

#include "benchmarks/system/posix.h"
#include "datasets/key_list.h"

namespace memberbench {

// Copies keys, and their truth if any, into a file in memory. Workers inherit the descriptor, so
// all share one copy, and it goes away with the last process however that ends.
Descriptor share_keys(KeySpan keys, std::span<const std::uint64_t> truth = {});

// A read-only mapping of what share_keys() wrote.
class SharedKeys {
 public:
  explicit SharedKeys(int descriptor);
  SharedKeys(const SharedKeys&) = delete;
  SharedKeys& operator=(const SharedKeys&) = delete;
  ~SharedKeys();

  KeySpan keys;
  std::span<const std::uint64_t> truth;

 private:
  std::size_t size_;
  void* mapping_;
};

}  // namespace memberbench
