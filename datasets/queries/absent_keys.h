#pragma once

#include <cstdint>

#include "datasets/key_set.h"
#include "datasets/seen_keys.h"

namespace memberbench {

// Fills set.absent with distinct keys of the lengths and alphabet of set.present, which `seen`
// holds. Each is the start of one present key and the end of another.
void derive_absent_keys(KeySet& set, SeenKeys& seen, std::uint64_t seed);

}  // namespace memberbench
