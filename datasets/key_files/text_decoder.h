#pragma once

#include <unicode/ucnv.h>

#include <optional>
#include <string>
#include <string_view>

namespace memberbench {

// Converts text that starts with a byte-order mark to UTF-8, less the mark. Any other text is left
// as bytes.
class TextDecoder {
 public:
  static constexpr std::size_t kBlockSize = 1 << 18;
  static constexpr std::size_t kLongestMark = 4;
  static constexpr std::string_view kInvalid =
      "the text is not valid in the encoding that its byte-order mark names";

  // Takes the next block, of at most kBlockSize bytes. The first must hold the whole mark, and an
  // empty one ends the text. The result is valid until the next call, and is nothing for kInvalid.
  std::optional<std::string_view> decode(std::string_view block);

 private:
  std::string_view inspect_start(std::string_view block);

  bool started_ = false;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::u16string pivot_;
  char16_t* pivot_source_ = nullptr;
  char16_t* pivot_target_ = nullptr;
  std::string decoded_;
};

}  // namespace memberbench
