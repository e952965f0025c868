#pragma once

// Recognises the lines and fields that show a file to be something other than a plain list.

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace memberbench {

bool is_number(std::string_view field);
// Returns whether the field is 32 or more hex digits.
bool is_hash(std::string_view field);
bool is_ip_address(std::string_view field);
// Returns whether the text could be a domain, an address or a range of them.
bool is_host(std::string_view text);

// Returns whether the fields of a row are likely to be column names, and not somebody's data. Only
// such fields may be quoted in a message, which can end up in a log.
bool look_like_names(std::span<const std::string> fields);
// Returns the names in quotes, shortened to fit a message.
std::string quoted_names(std::span<const std::string> names);

// Returns the mark of a line that reads as a comment: "# Title" does, and the hashtag "#title" does
// not. Rarer marks, and marks without text, count only on the first line of a file.
std::optional<std::string_view> comment_mark(std::string_view line, bool is_first);
// Returns the line up to a comment that starts it, or that follows a space or a tab.
std::string_view without_comment(std::string_view line, std::string_view prefix);

// Returns whether the line is the rule under a printed table's header, such as "----+----".
bool is_table_rule(std::string_view line);
// Returns whether the line is such as "(2 rows)".
bool is_row_count(std::string_view line);

// These look at the first block of a file.
bool looks_binary(std::string_view start);
bool looks_like_json(std::string_view start);

// Returns what kind of file has lines like this one, where no option could take keys out of it.
std::optional<std::string_view> foreign_format(std::string_view line);

}  // namespace memberbench
