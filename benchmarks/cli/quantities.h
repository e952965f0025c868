#pragma once

#include <cstdint>
#include <string_view>

namespace memberbench {

// All ignore letter case, and throw InputError.

// 500, 100k, 1.5m, 1b: a whole number from 1 to kMaxKeys.
std::size_t parse_key_count(std::string_view text);

// 4096, 200MB, 1.5 GiB
std::uint64_t parse_byte_size(std::string_view text);

// 500ns, 1.5 ms. The unit is required.
double parse_nanoseconds(std::string_view text);

}  // namespace memberbench
