#include "datasets/key_files/key_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "structures/fold_case.h"
#include "structures/options.h"

namespace memberbench {

KeyReader::KeyReader(const KeyFile& file, Reading& reading,
                     std::function<void(std::string_view)> on_key)
    : file(file),
      reading(reading),
      source(file.path),
      block(source.next()),
      on_key_(std::move(on_key)) {}

void KeyReader::take(std::string_view text, std::size_t line, bool was_padded) {
  std::string_view key = trimmed(text);
  was_padded |= key.size() != text.size();
  std::optional<std::string> plain;
  if (file.fold_case && key.size() <= kMaxKeyLength) {
    plain = fold_case(key);
    if (!plain) refuse(line, "is not UTF-8, which --fold-case needs; save the file as UTF-8");
    key = *plain;
  }
  if (key.size() > kMaxKeyLength) refuse(line, kKeyTooLong);
  if (key.empty()) {
    ++reading.blank_rows;
    return;
  }
  constexpr std::size_t kFirstKeys = 3;
  if (reading.keys++ < kFirstKeys) reading.first_keys.emplace_back(key);
  if (file.key_type != KeyType::text) key = decode(key, line);
  reading.trimmed_rows += was_padded;
  reading.shortest = std::min(reading.shortest, key.size());
  reading.longest = std::max(reading.longest, key.size());
  on_key_(key);
}

std::string_view KeyReader::decode(std::string_view text, std::size_t line) {
  const bool is_first = reading.keys == 1;
  if (const std::string_view cause = decode_key(file.key_type, text, decoded_); !cause.empty()) {
    const bool may_be_header = is_first && std::isalpha(static_cast<unsigned char>(text[0])) != 0;
    refuse(line,
           fmt::format("{}{}", cause,
                       may_be_header ? "; if it is a header, give its name to --column" : ""));
  }
  if (!is_first && decoded_.size() != reading.longest) {
    refuse(line, fmt::format("has {} hex digits, and the keys before it have {}; --key-type hex "
                             "needs keys of one width",
                             2 * decoded_.size(), 2 * reading.longest));
  }
  return decoded_;
}

void KeyReader::refuse(std::size_t line, std::string_view cause) {
  source.refuse(fmt::format("line {} {}", line, cause));
}

void KeyReader::refuse_comment(std::size_t line, std::string_view mark) {
  refuse(line,
         fmt::format("looks like a comment; give --comment '{}' to skip comments, or {}", mark,
                     reading.place.empty() ? "--whole-lines if each line is a key"
                                           : "--comment '' if there are none"));
}

void KeyReader::refuse_printed_table() {
  source.refuse(
      "this looks like a table as a database shell prints it; export it as CSV (psql --csv, mysql "
      "--batch, sqlite3 -csv) and give --column, or give --whole-lines if each line is a key");
}

}  // namespace memberbench
