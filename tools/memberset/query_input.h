#pragma once

#include <string>
#include <string_view>

#include "datasets/key_files/text_decoder.h"

namespace memberbench {

// The text on standard input. Unlike a TextSource it never waits to fill a block, since whoever
// sends a line may be waiting for its answer.
class QueryInput {
 public:
  // Input that does not start like text is refused, unless `takes_any_bytes`.
  explicit QueryInput(bool takes_any_bytes) : takes_any_bytes_(takes_any_bytes) {}

  // Returns the text that has arrived, which is valid until the next call. It is empty at the end.
  std::string_view next();

 private:
  std::string_view read_block();

  bool takes_any_bytes_;
  bool started_ = false;
  bool at_end_ = false;
  std::string raw_ = std::string(TextDecoder::kBlockSize, '\0');
  TextDecoder decoder_;
};

}  // namespace memberbench
