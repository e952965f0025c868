#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace memberbench {

// Keys are any bytes. A structure copies what it needs, so they may be freed after the call.
using Keys = std::span<const std::string_view>;

// An exact structure throws std::length_error if asked to store a longer key. Any key may be
// looked up.
inline constexpr std::size_t kMaxKeyLength = 65535;

}  // namespace memberbench
