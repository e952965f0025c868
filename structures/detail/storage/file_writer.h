#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../hashing/xxhash.h"
#include "format.h"

namespace memberbench::detail {

// Lays a file out as a list of pieces. Arrays are not copied, so they must outlive the writer.
class FileWriter {
 public:
  explicit FileWriter(std::uint64_t key_form) : header_{.key_form = key_form} {}
  FileWriter(const FileWriter&) = delete;

  // Starts a structure's record.
  void begin(std::string_view kind, std::string_view hash, std::uint64_t seed) {
    text(kind);
    text(hash);
    number(seed);
  }

  void number(std::uint64_t value) { append(bytes_of(keep(value))); }

  template <class T>
  void array(std::span<const T> items) {
    number(items.size_bytes());
    pad_to(kArrayAlignment);
    append({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  }

  // Keeps a value alive as long as the writer.
  template <class T>
  T& keep(T value) {
    const auto kept = std::make_shared<T>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }

  // Completes the header, and returns the pieces of the file.
  std::span<const std::string_view> finish() {
    header_.file_bytes = size_;
    pieces_.front() = bytes_of(header_).substr(kChecksummedFrom);
    header_.checksum = xxhash::hash_of_pieces(pieces_);
    pieces_.front() = bytes_of(header_);
    return pieces_;
  }

 private:
  template <class T>
  static std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  void text(std::string_view value) {
    number(value.size());
    append(keep(std::string(value)));
  }

  void append(std::string_view bytes) {
    pieces_.push_back(bytes);
    size_ += bytes.size();
    pad_to(sizeof(std::uint64_t));
  }

  void pad_to(std::size_t alignment) {
    static constexpr std::array<char, kArrayAlignment> kZeros{};
    size_ += pieces_.emplace_back(kZeros.data(), -size_ % alignment).size();
  }

  FileHeader header_;
  std::vector<std::string_view> pieces_{bytes_of(header_)};
  std::size_t size_ = sizeof header_;
  std::vector<std::shared_ptr<const void>> kept_;
};

}  // namespace memberbench::detail
