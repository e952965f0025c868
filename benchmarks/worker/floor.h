#pragma once

#include "benchmarks/catalog/catalog.h"

namespace memberbench {

// Returns the probes. They run in the same rounds as the contenders, and measure the machine.
// "(nothing)" answers at once. The others read one random cache line a lookup, in a buffer the size
// of a filter or of a compact table: in loop mode each address depends on the last value read, and
// in batch mode the reads are prefetched.
std::vector<ConfiguredContender> floor_probes();

}  // namespace memberbench
