#pragma once

#include "benchmarks/catalog/catalog.h"
#include "benchmarks/results/curves.h"
#include "datasets/key_set.h"

namespace memberbench {

// Returns how many present keys measure_curves() needs.
std::size_t keys_for_curves(std::size_t capacity);

// Nothing is timed, so the filters are built in this process. A false negative throws.
Curves measure_curves(const std::vector<ConfiguredContender>& filters, const KeySet& keys,
                      std::size_t capacity, const Options& options);

}  // namespace memberbench
