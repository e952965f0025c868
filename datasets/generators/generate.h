#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/key_set.h"

namespace memberbench {

inline constexpr std::size_t kMaxKeys = 1'000'000'000;

std::vector<std::string> key_kinds();

// `count` distinct keys of one of key_kinds(), and kStreamLength absent ones. The same arguments
// give the same keys in the same order on every compiler and platform.
KeySet generate(std::string_view kind, std::size_t count, std::uint64_t seed);

// Returns an upper estimate of the memory that generate() needs.
std::uint64_t bytes_to_generate(std::string_view kind, std::size_t count);

}  // namespace memberbench
