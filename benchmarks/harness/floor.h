#pragma once

#include "memberbench/harness/contender.h"

namespace memberbench {

// Stand-ins that run among the contenders, in the same rounds, and measure the machine instead.
// "(nothing)" answers at once. The others read one random cache line a lookup, in a buffer the size
// of a filter or of a compact table: in loop mode each address depends on the last value read, and
// in batch mode the reads are prefetched.
Contenders floor_probes();

inline constexpr const char* kNothingProbe = "(nothing)";

}  // namespace memberbench
