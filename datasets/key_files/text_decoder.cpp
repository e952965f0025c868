#include "datasets/key_files/text_decoder.h"

#include <utility>

namespace memberbench {

std::string_view TextDecoder::inspect_start(std::string_view block) {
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

std::optional<std::string_view> TextDecoder::decode(std::string_view block) {
  const bool is_last = block.empty();
  if (!std::exchange(started_, true)) block = inspect_start(block);
  if (!from_.isValid()) return block;

  UErrorCode status = U_ZERO_ERROR;
  const char* source = block.data();
  char* target = decoded_.data();
  ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, target + decoded_.size(), &source,
                 source + block.size(), pivot_.data(), &pivot_source_, &pivot_target_,
                 pivot_.data() + pivot_.size(), /*reset=*/0, /*flush=*/is_last, &status);
  if (U_FAILURE(status)) return std::nullopt;
  return std::string_view(decoded_.data(), target);
}

}  // namespace memberbench
