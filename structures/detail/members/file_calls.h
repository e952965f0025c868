#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include "../../draft_file.h"
#include "../../saved_file.h"
#include "../storage/file_reader.h"
#include "../storage/file_writer.h"

namespace memberbench::detail {

// The members that save and open a structure S, which supplies a private write(FileWriter&) and a
// private constructor from a FileReader. They throw FileError.
template <class S>
class FileCalls {
 public:
  // Writes a file that replaces any other of that name at once, or not at all.
  void save(const std::filesystem::path& path, KeyForm form = KeyForm::as_given) const {
    FileWriter writer(static_cast<std::uint64_t>(form));
    write_record(writer);
    DraftFile(path, writer.finish()).replace_destination();
  }

  // Returns the bytes that save() would write.
  std::vector<std::byte> to_bytes(KeyForm form = KeyForm::as_given) const {
    FileWriter writer(static_cast<std::uint64_t>(form));
    write_record(writer);
    const std::span<const std::string_view> pieces = writer.finish();
    std::vector<std::byte> bytes;
    bytes.reserve(load<FileHeader>(pieces.front().data()).file_bytes);
    for (const std::string_view piece : pieces) {
      const auto more = std::as_bytes(std::span(piece));
      bytes.insert(bytes.end(), more.begin(), more.end());
    }
    return bytes;
  }

  // Maps a saved file, checks it, and looks keys up in place. The first change makes a copy in
  // memory, and leaves the file as it is. `form` must be the one that it was saved with.
  static S open(const std::filesystem::path& path, KeyForm form = KeyForm::as_given) {
    return open(SavedFile::map(path), form);
  }

  // Does the same with bytes that the caller holds, as SavedFile::view() describes.
  static S open(std::span<const std::byte> bytes, KeyForm form = KeyForm::as_given) {
    return open(SavedFile::view(bytes), form);
  }

  static S open(const SavedFile& file, KeyForm form = KeyForm::as_given) {
    FileReader reader(file, form);
    S structure = read_record(reader);
    reader.finish();
    return structure;
  }

  // These let one structure's record hold another's. Only the library has a writer or a reader.
  void write_record(FileWriter& writer) const { static_cast<const S&>(*this).write(writer); }
  static S read_record(FileReader& reader) { return S(reader); }
};

}  // namespace memberbench::detail
