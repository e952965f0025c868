#include "benchmarks/system/memory_probe.h"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "benchmarks/system/system_files.h"

namespace memberbench {
namespace {

std::int64_t status(std::string_view label) {
  return read_bytes("/proc/self/status", label).value_or(0);
}

// glibc counts the freed blocks in its per-thread cache as live, up to 230 kB of them. With the
// cache full at every reading they cancel out, and a structure of a few kilobytes reads true.
void fill_thread_cache() {
  constexpr std::size_t kLargestCached = 1032;
  for (std::size_t size = 24; size <= kLargestCached; size += 16) {
    std::array<void* volatile, 32> blocks{};
    for (auto& block : blocks) block = std::malloc(size);
    for (void* block : blocks) std::free(block);
  }
}

}  // namespace

MemoryUse MemoryUse::now() {
  fill_thread_cache();
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  return {.allocated = static_cast<std::int64_t>(heap.uordblks + heap.hblkhd),
          .mapped = status("VmData") - static_cast<std::int64_t>(heap.arena + heap.hblkhd),
          .resident = status("RssAnon"),
          .huge_pages = read_bytes("/proc/self/smaps_rollup", "AnonHugePages").value_or(0)};
}

std::uint64_t MemoryUse::bytes_over(const MemoryUse& earlier) const {
  const std::int64_t direct = std::min(mapped - earlier.mapped, resident - earlier.resident);
  return std::max<std::int64_t>(allocated - earlier.allocated, 0) +
         std::max<std::int64_t>(direct, 0);
}

PeakWatch::PeakWatch() : start_(status("VmRSS")) {
  std::ofstream("/proc/self/clear_refs") << 5;  // resets VmHWM
}

std::uint64_t PeakWatch::growth() const {
  return std::max<std::int64_t>(status("VmHWM") - start_, 0);
}

}  // namespace memberbench
