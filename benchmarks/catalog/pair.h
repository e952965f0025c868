#pragma once

// A filter in front of an exact structure, both chosen at run time.

#include "benchmarks/catalog/catalog.h"

namespace memberbench {

// Throws InputError unless the first is a filter in memory, and the second is exact.
ConfiguredContender pair_of(const ConfiguredContender& filter, const ConfiguredContender& exact);

struct Tiers {
  const Subject* filter;  // null unless the subject is a pair
  const Subject* last;    // the subject itself, unless it is a pair
};

Tiers tiers_of(const Subject& subject);

}  // namespace memberbench
