#include "datasets/key_files/text_source.h"

#include <utility>

namespace memberbench {
namespace {

constexpr std::size_t kBlockSize = 1 << 18;

}  // namespace

TextSource::TextSource(const std::string& path) : file_(path), raw_(kBlockSize, '\0') {}

std::string_view TextSource::next() {
  std::string_view block = file_.read(raw_);
  if (!std::exchange(started_, true)) block = inspect_start(block);
  if (!from_.isValid()) return block;
  const std::string_view text = decode(block);
  return text.empty() && !block.empty() ? next() : text;  // the block ended inside a character
}

std::string_view TextSource::inspect_start(std::string_view block) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark = 0;
  const char* found = ucnv_detectUnicodeSignature(
      block.data(), static_cast<std::int32_t>(block.size()), &mark, &status);
  const std::string_view encoding = found == nullptr ? "" : found;
  if (encoding == "UTF-8") return block.substr(mark);
  // The marks of rarer encodings are ordinary text: UTF-7's is "+/v8".
  if (!encoding.starts_with("UTF-16") && !encoding.starts_with("UTF-32")) return block;

  from_.adoptInstead(ucnv_open(found, &status));
  to_.adoptInstead(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  pivot_.resize(kBlockSize);
  pivot_source_ = pivot_target_ = pivot_.data();
  decoded_.resize(2 * kBlockSize);
  return block.substr(mark);
}

std::string_view TextSource::decode(std::string_view block) {
  UErrorCode status = U_ZERO_ERROR;
  const char* source = block.data();
  char* target = decoded_.data();
  ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, target + decoded_.size(), &source,
                 source + block.size(), pivot_.data(), &pivot_source_, &pivot_target_,
                 pivot_.data() + pivot_.size(), /*reset=*/0, /*flush=*/block.empty(), &status);
  if (U_FAILURE(status))
    refuse("the text is not valid in the encoding that its byte-order mark names");
  return {decoded_.data(), target};
}

}  // namespace memberbench
