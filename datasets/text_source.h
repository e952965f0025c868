#pragma once

#include <unicode/ucnv.h>
#include <zlib.h>

#include <memory>
#include <string>
#include <string_view>

namespace memberbench {

// The text of a file, or of standard input for "-", a block at a time. Gzip is unpacked. Text
// that starts with a byte-order mark is converted to UTF-8, less the mark; any other stays bytes.
class TextSource {
 public:
  explicit TextSource(const std::string& path);

  // Empty at the end. Valid until the next call.
  std::string_view next();

  // Throws an InputError that names the file.
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::string_view read();
  std::string_view inspect_start(std::string_view block);
  std::string_view decode(std::string_view block);

  std::string path_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  bool started_ = false;
  std::string raw_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::u16string pivot_;
  char16_t* pivot_source_ = nullptr;
  char16_t* pivot_target_ = nullptr;
  std::string decoded_;
};

}  // namespace memberbench
