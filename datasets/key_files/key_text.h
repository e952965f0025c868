#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace memberbench {

// Returns the text without the spaces, tabs and line breaks around it.
std::string_view trimmed(std::string_view text);

// Returns the text in Unicode's NFKC_Casefold form, in which "ＡＮＮ", "Ann" and "ann" are one
// name. Nothing if the text is not UTF-8.
std::optional<std::string> folded(std::string_view text);

}  // namespace memberbench
