#pragma once

#include <cstdint>

#include "../../hash.h"
#include "../../pipeline.h"

namespace memberbench::detail {

// Returns one of the cache lines in `bytes` of memory, by the high bits of a hash. Scaling the hash
// to bytes rather than to an index saves each lookup a shift.
template <class Line>
const Line& line_for(std::uint64_t hash, const Line* lines, std::size_t bytes) {
  static_assert(sizeof(Line) == kCacheLine);
  return *reinterpret_cast<const Line*>(reinterpret_cast<const char*>(lines) +
                                        (reduce(hash, bytes) & -kCacheLine));
}

}  // namespace memberbench::detail
