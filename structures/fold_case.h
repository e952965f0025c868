#pragma once

// The one header that needs ICU (libicu-dev). Link with -licuuc, or memberbench::fold_case in
// CMake.

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ustring.h>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "keys.h"

namespace memberbench {

namespace detail {

inline std::optional<std::string> fold_unicode(std::string_view text) {
  if (text.size() > INT32_MAX) throw std::length_error("the text is longer than 2 GiB");
  const icu::StringPiece source(text.data(), static_cast<std::int32_t>(text.size()));
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, source.data(), source.size(), &status);
  if (status == U_INVALID_CHAR_FOUND) return std::nullopt;

  status = U_ZERO_ERROR;
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_SUCCESS(status)) normalizer->normalizeUTF8(0, source, sink, nullptr, status);
  if (U_FAILURE(status)) throw std::runtime_error(u_errorName(status));
  return result;
}

}  // namespace detail

// Returns the key as --fold-case makes it, or nothing if it is not UTF-8. That is Unicode's
// NFKC_Casefold form, in which "ＡＮＮ", "Ann" and "ann" are one name, without the spaces, tabs and
// line breaks at its ends.
inline std::optional<std::string> fold_case(std::string_view key) {
  std::optional<std::string> folded(key);
  std::uint8_t high_bits = 0;
  for (char& byte : *folded) {
    const auto code = static_cast<std::uint8_t>(byte);
    high_bits |= code;
    byte = static_cast<char>(code | (static_cast<std::uint8_t>(code - 'A') < 26 ? 0x20 : 0));
  }
  if (high_bits >= 0x80) folded = detail::fold_unicode(key);
  // Folding can itself put a space at an end: that is what a no-break space becomes.
  if (folded && trimmed(*folded).size() < folded->size()) folded = std::string(trimmed(*folded));
  return folded;
}

}  // namespace memberbench
