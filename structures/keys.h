#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

namespace memberbench {

// Keys are any bytes. A structure copies what it needs, so they may be freed after the call.
using Keys = std::span<const std::string_view>;

// An exact structure throws std::length_error if asked to store a longer key. Any key may be
// looked up.
inline constexpr std::size_t kMaxKeyLength = 65535;

// Returns the text without the spaces, tabs and line breaks around it, as a key file's keys are.
inline std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// A view of keys that lie end to end in one buffer, as in an Arrow array of strings. Key i is
// bytes[offsets[i], offsets[i + 1]), so there is one offset more than there are keys. The offsets
// must not fall, and are not checked.
template <std::integral Offset>
struct KeyColumn {
  const char* bytes = nullptr;
  std::span<const Offset> offsets;

  std::size_t size() const { return offsets.empty() ? 0 : offsets.size() - 1; }

  std::string_view operator[](std::size_t i) const {
    return {bytes + offsets[i], static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
  }

  // Returns `count` of the keys, from the one at `first`.
  KeyColumn subspan(std::size_t first, std::size_t count) const {
    return {bytes, offsets.subspan(first, count + 1)};
  }

  // Returns the length of all the keys together.
  std::size_t byte_size() const {
    return offsets.empty() ? 0 : static_cast<std::size_t>(offsets.back() - offsets.front());
  }

  // Returns a view of every `stride`-th key.
  std::vector<std::string_view> views(std::size_t stride = 1) const {
    std::vector<std::string_view> result;
    result.reserve(size() / stride + 1);
    for (std::size_t i = 0; i < size(); i += stride) result.push_back((*this)[i]);
    return result;
  }
};

template <std::ranges::contiguous_range Offsets>
KeyColumn(const char*, const Offsets&) -> KeyColumn<std::ranges::range_value_t<Offsets>>;

}  // namespace memberbench
