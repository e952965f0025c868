#pragma once

#include <string>
#include <string_view>

#include "datasets/key_files/text_decoder.h"
#include "datasets/key_files/unpacked_file.h"

namespace memberbench {

// The text of an UnpackedFile as a TextDecoder gives it, a block at a time.
class TextSource {
 public:
  explicit TextSource(const std::string& path);

  // Returns the next block, which is valid until the next call. It is empty at the end.
  std::string_view next();

  // Throws an InputError that names the file.
  [[noreturn]] void refuse(std::string_view cause) { file_.refuse(cause); }

  const std::string& content_name() const { return file_.content_name(); }

 private:
  UnpackedFile file_;
  std::string raw_;
  TextDecoder decoder_;
};

}  // namespace memberbench
