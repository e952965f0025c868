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
// give the same keys in the same order on every compiler and platform. A `type` decodes those same
// keys to their bytes.
KeySet generate(std::string_view kind, std::size_t count, std::uint64_t seed,
                KeyType type = KeyType::text);

// Throws InputError unless keys of this kind are of this type. Every kind is text too.
void check_kind_has_type(std::string_view kind, KeyType type);

// Returns an upper estimate of the memory that generate() needs.
std::uint64_t bytes_to_generate(std::string_view kind, std::size_t count);

}  // namespace memberbench
