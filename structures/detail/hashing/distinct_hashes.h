#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "../../hash.h"
#include "../../keys.h"

namespace memberbench::detail {

// Returns the hashes in ascending order, which also makes the writes that fill a filter local.
inline std::vector<std::uint64_t> distinct_hashes(Keys keys, const Hasher& hasher) {
  std::vector<std::uint64_t> hashes(keys.size());
  std::transform(keys.begin(), keys.end(), hashes.begin(), hasher);
  std::sort(hashes.begin(), hashes.end());
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes;
}

}  // namespace memberbench::detail
