#pragma once

#include <cstdint>

#include "datasets/key_set.h"
#include "datasets/seen_keys.h"

namespace memberbench {

// Fills set.absent with distinct keys of the lengths and alphabet of set.present, which `seen`
// holds. A text key is the start of one present key and the end of another. A key of another type
// has each byte from a different one. Throws InputError if no key of that width is absent.
void derive_absent_keys(KeySet& set, SeenKeys& seen, std::uint64_t seed);

}  // namespace memberbench
