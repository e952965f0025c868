#pragma once

#include "memberbench/datasets/key_set.h"
#include "memberbench/harness/contender.h"
#include "memberbench/results/curves.h"

namespace memberbench {

// How many present keys measure_curves() needs.
std::size_t keys_for_curves(std::size_t capacity);

// Nothing is timed, so the filters are built in this process. A false negative throws.
Curves measure_curves(const Contenders& filters, const KeySet& keys, std::size_t capacity,
                      const Options& options);

}  // namespace memberbench
