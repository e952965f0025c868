#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "../../saved_file.h"
#include "buffer.h"
#include "format.h"

namespace memberbench::detail {

// Takes from a file what a FileWriter put there, in the same order. Nothing in the file is trusted:
// a structure must require() all that its lookups and changes rely on to stay within its arrays.
class FileReader {
 public:
  FileReader(const SavedFile& file, KeyForm expected) : file_(file) {
    if (file.key_form() == expected) return;
    constexpr std::array kByForm{
        "neither case-folded nor decoded, so open it without a KeyForm",
        "case-folded, so open it with KeyForm::folded, and pass each query through fold_case()",
        "decoded from hex, so open it with KeyForm::hex, and make each query with decode_key()",
        "UUIDs, so open it with KeyForm::uuid, and make each query with decode_key()",
        "64-bit numbers, so open it with KeyForm::u64"};
    file.refuse(std::string("its keys are ") +
                kByForm.at(static_cast<std::size_t>(file.key_form())));
  }

  // Reads the start of a structure's record, and returns its seed.
  std::uint64_t begin(std::string_view kind, std::string_view hash) {
    if (const std::string_view found = text(); found != kind)
      file_.refuse("it holds a " + std::string(found) + ", not a " + std::string(kind));
    require(text() == hash);
    return number();
  }

  std::uint64_t number(std::uint64_t least = 0, std::uint64_t most = UINT64_MAX) {
    const std::uint64_t value = file_.number_at(offset_);
    require(least <= value && value <= most);
    skip(sizeof value);
    return value;
  }

  // Borrows an array from the file.
  template <class T>
  Buffer<T> array() {
    const std::uint64_t size = number();
    offset_ += -offset_ % kArrayAlignment;
    const std::string_view bytes = file_.bytes_at(offset_, size);
    require(size % sizeof(T) == 0);
    skip(size);
    return {{reinterpret_cast<const T*>(bytes.data()), size / sizeof(T)}, file_.owner_};
  }

  std::uint64_t version() const { return file_.version(); }
  void require(bool is_consistent) const { file_.require(is_consistent); }
  void finish() const { require(offset_ == file_.file_bytes()); }

 private:
  std::string_view text() {
    const std::string_view found = file_.text_at(offset_);
    skip(sizeof(std::uint64_t) + found.size());
    return found;
  }

  void skip(std::size_t bytes) { offset_ += bytes + -bytes % sizeof(std::uint64_t); }

  const SavedFile& file_;
  std::size_t offset_ = sizeof(FileHeader);
};

}  // namespace memberbench::detail
