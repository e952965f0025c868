#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace memberbench {

// What a contender's worker is expected to need: once built, and at the most while building.
struct Footprint {
  std::uint64_t resident = 0;
  std::uint64_t peak = 0;
};

// Contenders that are in memory together, by their indexes.
struct Wave {
  std::vector<std::size_t> members;
  bool with_reference = false;
};

// Splits the contenders into waves that each fit in `budget`, given that workers build one at a
// time. If one wave will not do, each keeps room for the reference, through which rows of different
// waves are compared; a contender too large to share with it runs alone. One that exceeds the
// budget by itself is in no wave.
std::vector<Wave> plan_waves(std::span<const Footprint> contenders,
                             std::optional<Footprint> reference, std::uint64_t budget);

}  // namespace memberbench
