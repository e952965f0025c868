#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace memberbench {

// A view of keys that lie end to end in one buffer: key i is bytes[offsets[i], offsets[i + 1]).
struct KeySpan {
  const char* bytes = nullptr;
  std::span<const std::uint64_t> offsets;

  std::size_t size() const { return offsets.size() - 1; }
  std::size_t byte_size() const { return offsets.back() - offsets.front(); }

  std::string_view operator[](std::size_t i) const {
    return {bytes + offsets[i], offsets[i + 1] - offsets[i]};
  }

  KeySpan subspan(std::size_t first, std::size_t count) const {
    return {bytes, offsets.subspan(first, count + 1)};
  }

  // Returns every `stride`-th key.
  std::vector<std::string_view> views(std::size_t stride = 1) const {
    std::vector<std::string_view> result;
    result.reserve(size() / stride + 1);
    for (std::size_t i = 0; i < size(); i += stride) result.push_back((*this)[i]);
    return result;
  }
};

// Owns the buffer behind a KeySpan.
class KeyList {
 public:
  void push_back(std::string_view key) {
    bytes_.append(key);
    offsets_.push_back(bytes_.size());
  }

  void clear() {
    bytes_.clear();
    offsets_.resize(1);
  }

  KeySpan span() const { return {bytes_.data(), offsets_}; }
  std::size_t size() const { return offsets_.size() - 1; }
  std::size_t byte_size() const { return bytes_.size(); }
  std::string_view operator[](std::size_t i) const { return span()[i]; }

 private:
  std::string bytes_;
  std::vector<std::uint64_t> offsets_{0};
};

}  // namespace memberbench
