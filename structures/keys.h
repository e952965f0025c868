#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

namespace memberbench {

// Keys are any bytes. A structure copies what it needs, so they may be freed after the call.
using Keys = std::span<const std::string_view>;

// Whatever converts to a std::string_view, or is a contiguous range of bytes.
template <class T>
concept StringLike = std::convertible_to<T, std::string_view> ||
                     (std::ranges::contiguous_range<T> && std::ranges::sized_range<T> &&
                      sizeof(std::ranges::range_value_t<T>) == 1);

// An integer that may be a key. Characters and bool are not.
template <class T>
concept IdLike = std::integral<T> && sizeof(T) >= sizeof(int) && sizeof(T) <= sizeof(std::uint64_t);

// One key, as an argument. It is made implicitly from a string, an array of bytes such as a digest,
// or an integer. An integer stands for its 8 bytes, most significant first. Those last only to the
// end of the statement, so never keep a KeyView in a variable.
class KeyView : public std::string_view {
 public:
  using std::string_view::string_view;

  template <StringLike Text>
  KeyView(const Text& text) : std::string_view(view_of(text)) {}

  template <IdLike Id>
  KeyView(Id id, std::uint64_t&& room = 0)
      : std::string_view(reinterpret_cast<const char*>(&room), sizeof room) {
    room = __builtin_bswap64(static_cast<std::uint64_t>(id));
  }

 private:
  template <class Text>
  static std::string_view view_of(const Text& text) {
    if constexpr (std::convertible_to<const Text&, std::string_view>) {
      return text;
    } else {
      return {reinterpret_cast<const char*>(std::ranges::data(text)), std::ranges::size(text)};
    }
  }
};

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
