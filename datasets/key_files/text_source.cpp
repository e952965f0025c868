#include "datasets/key_files/text_source.h"

namespace memberbench {

TextSource::TextSource(const std::string& path)
    : file_(path), raw_(TextDecoder::kBlockSize, '\0') {}

std::string_view TextSource::next() {
  const std::string_view block = file_.read(raw_);
  const auto text = decoder_.decode(block);
  if (!text) refuse(TextDecoder::kInvalid);
  return text->empty() && !block.empty() ? next() : *text;  // the block held no whole character
}

}  // namespace memberbench
