#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "benchmarks/worker/placement.h"

namespace memberbench {

// Contenders that are in memory together, by their indexes.
struct Wave {
  std::vector<std::size_t> members;
  bool with_reference = false;
};

// Splits the contenders into waves that each fit in `budget`, given that workers build one at a
// time. Each keeps room for the reference, if there is one, through which rows of different
// waves are compared; a contender too large to share with it runs alone. One that exceeds the
// budget by itself is in no wave.
std::vector<Wave> plan_waves(std::span<const ExpectedCost> contenders,
                             std::optional<ExpectedCost> reference, std::uint64_t budget);

}  // namespace memberbench
