#pragma once

// The start of a saved file. docs/file-format.md specifies the whole of it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace memberbench::detail {

struct FileHeader {
  // A transfer that drops the eighth bit or converts line breaks spoils this, as it does in PNG.
  static constexpr std::array<char, 8> kMagic{'\x89', 'M', 'B', 'S', '\r', '\n', '\x1a', '\n'};
  static constexpr std::uint64_t kVersion = 2;

  std::array<char, 8> magic = kMagic;
  std::uint64_t checksum = 0;  // It covers all that follows it.
  std::uint64_t version = kVersion;
  std::uint64_t file_bytes = 0;
  std::uint64_t key_form = 0;
};

inline constexpr std::size_t kChecksummedFrom = offsetof(FileHeader, version);
inline constexpr std::size_t kArrayAlignment = 128;

// The names by which a file says which hash its structure uses.
inline constexpr std::string_view kOwnHash = "fold64";
inline constexpr std::string_view kXxh3Hash = "xxh3";
inline constexpr std::string_view kNoHash = "none";

}  // namespace memberbench::detail
