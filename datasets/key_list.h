#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "structures/keys.h"

namespace memberbench {

using KeySpan = KeyColumn<std::uint64_t>;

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
