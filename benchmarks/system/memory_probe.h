#pragma once

#include <cstdint>

namespace memberbench {

// This process's memory at one moment, as the allocator and the kernel see it. Nothing is asked of
// the structure, so every contender is measured the same way.
struct MemoryUse {
  std::int64_t allocated = 0;  // live malloc blocks, their headers and padding included
  std::int64_t mapped = 0;     // private writable mappings that are not malloc's
  std::int64_t resident = 0;
  std::int64_t huge_pages = 0;

  // Returns free memory to the system first, so that `resident` is about what is in use.
  static MemoryUse now();

  // Returns what was acquired since `earlier`. Mappings count only as far as they are resident,
  // since address space that is merely reserved costs nothing.
  std::uint64_t bytes_over(const MemoryUse& earlier) const;
};

// The highest resident size since this was constructed, less the size then.
class PeakWatch {
 public:
  PeakWatch();
  std::uint64_t growth() const;

 private:
  std::int64_t start_;
};

}  // namespace memberbench
