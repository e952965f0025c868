#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct archive;

namespace memberbench {

// The bytes of a file, or of standard input for "-". A compressed file is decompressed, and an
// archive stands for the one file that it holds. Every member throws InputError if the data is
// damaged, cut short or followed by other data, or if an archive holds several files.
//
// A program that uses this must ignore SIGPIPE, because gzip data is piped through gzip(1).
class UnpackedFile {
 public:
  explicit UnpackedFile(const std::string& path);
  UnpackedFile(const UnpackedFile&) = delete;

  // Fills the buffer, unless the data ends first. Returns the part that was filled.
  std::string_view read(std::span<char> buffer);

  // Returns the name that the content would have as a plain file: "a.csv" for "a.csv.gz".
  const std::string& content_name() const { return content_name_; }

  // Throws an InputError that names the file and the cause. If the file is an archive of several
  // files, that is given as the cause instead, since the wrong one may have been read.
  [[noreturn]] void refuse(std::string_view cause);

 private:
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_to_unpack() const;
  std::int64_t read_packed(const void** block);
  bool find_member();
  void check_no_other_member();
  void check_nothing_left_over();

  std::string path_;
  std::string content_name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string packed_;
  std::int64_t packed_bytes_read_ = 0;
  std::string last_packed_bytes_;
  bool has_member_ = false;
  bool at_end_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace memberbench
