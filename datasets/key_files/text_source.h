#pragma once

#include <unicode/ucnv.h>

#include <string>
#include <string_view>

#include "datasets/key_files/unpacked_file.h"

namespace memberbench {

// The text of an UnpackedFile, a block at a time. Text that starts with a byte-order mark is
// converted to UTF-8, less the mark. Any other text is left as bytes.
class TextSource {
 public:
  explicit TextSource(const std::string& path);

  // Returns the next block, which is valid until the next call. It is empty at the end.
  std::string_view next();

  // Throws an InputError that names the file.
  [[noreturn]] void refuse(std::string_view cause) { file_.refuse(cause); }

  const std::string& content_name() const { return file_.content_name(); }

 private:
  std::string_view inspect_start(std::string_view block);
  std::string_view decode(std::string_view block);

  UnpackedFile file_;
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
