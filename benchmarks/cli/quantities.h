#pragma once

#include <cstdint>
#include <string_view>

namespace memberbench {

// All ignore letter case, and throw InputError.

// Parses 500, 100k, 1.5m or 1b as a whole number from 1 to kMaxKeys.
std::size_t parse_key_count(std::string_view text);

// Parses a size such as 4096, 200MB or 1.5 GiB.
std::uint64_t parse_byte_size(std::string_view text);

// Parses a time such as 500ns or 1.5 ms. The unit is required.
double parse_nanoseconds(std::string_view text);

}  // namespace memberbench
