#pragma once

// The part of a record that is a list of keys, in ascending order and without repeats. It is two
// arrays: each key's length in 16 bits, and the keys end to end.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "file_reader.h"
#include "file_writer.h"

namespace memberbench::detail {

// `stream(add)` must call `add` with each key, in order.
template <class Stream>
void write_sorted_keys(FileWriter& file, Stream stream) {
  auto& lengths = file.keep(std::vector<std::uint16_t>());
  auto& bytes = file.keep(std::string());
  stream([&](std::string_view key) {
    lengths.push_back(static_cast<std::uint16_t>(key.size()));
    bytes += key;
  });
  file.array<std::uint16_t>(lengths);
  file.array<char>(bytes);
}

// Returns views of the file's own bytes.
inline std::vector<std::string_view> read_sorted_keys(FileReader& file) {
  const auto lengths = file.array<std::uint16_t>();
  const auto bytes = file.array<char>();
  std::string_view rest(bytes.data(), bytes.size());
  std::vector<std::string_view> keys;
  keys.reserve(lengths.size());
  for (const std::size_t length : lengths.items()) {
    const std::string_view key = rest.substr(0, length);
    file.require(key.size() == length && (keys.empty() || keys.back() < key));
    keys.push_back(key);
    rest.remove_prefix(length);
  }
  file.require(rest.empty());
  return keys;
}

}  // namespace memberbench::detail
