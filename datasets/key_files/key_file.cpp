#include "datasets/key_files/key_file.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>

#include "datasets/input_error.h"
#include "datasets/key_files/key_reader.h"
#include "datasets/key_files/line_kinds.h"
#include "datasets/key_files/row_reader.h"
#include "structures/keys.h"

namespace memberbench {
namespace {

constexpr std::size_t kSampleLines = 1000;  // not counting comments
constexpr std::string_view kIfList = "give --whole-lines if each line is a key";

// Decides from the start of a file whether it is a list or a table, and refuses one that is in
// doubt.
class FormatChooser {
 public:
  explicit FormatChooser(KeyReader& reader) : reader_(reader), file_(reader.file) {
    std::size_t data_lines = 0;
    const auto keep = [&](std::string_view text, std::size_t number) {
      if (data_lines == kSampleLines || trimmed(text).empty()) return;
      sample.push_back({std::string(text), number});
      data_lines +=
          !comment_mark(text, true) && !without_comment(text, file_.comment.value_or("")).empty();
    };
    LineSplitter lines;
    lines.feed(reader.block, keep);
    lines.finish(keep);
  }

  // Returns nothing for a list.
  std::optional<TableLayout> table_layout() {
    if (sample.empty()) return std::nullopt;
    if (!file_.separator) check_holds_keys();
    const TableSample table(sample, file_);
    const bool is_table = table.looks_like_table() || is_named_as_table() || is_all_quoted();
    std::optional<TableLayout> layout;
    try {
      if (!file_.column.empty()) layout = table.find(file_.column);
    } catch (const InputError& error) {
      reader_.source.refuse(error.what());
    }
    if (!layout || layout->header_line == 0) check_not_printed();
    if (file_.column.empty() && (is_table || file_.separator)) refuse_without_column(table);
    if (file_.column.empty()) return std::nullopt;
    if (file_.column_is_optional && !is_table) {
      // A list may well hold the column's name as a key. Only its first line can be a header.
      const bool has_header = layout && (layout->header_line == 1 || layout->width > 1);
      return has_header ? layout : std::nullopt;
    }
    if (!layout) {
      refuse("it has no column '{}'; it has {}{}", file_.column, table.columns_in_words(),
             table.looks_like_table() ? "" : ", unless --separator names what splits its lines");
    }
    if (layout->width == 1 && layout->header_line == 0) check_is_one_column(table);
    return layout;
  }

  std::vector<Line> sample;

 private:
  template <class... Values>
  [[noreturn]] void refuse(fmt::format_string<Values...> format, Values&&... values) {
    reader_.source.refuse(fmt::format(format, std::forward<Values>(values)...));
  }

  bool is_named_as_table() const {
    const auto extension = std::filesystem::path(reader_.source.content_name()).extension();
    return strcasecmp(extension.c_str(), ".csv") == 0 || strcasecmp(extension.c_str(), ".tsv") == 0;
  }

  bool is_all_quoted() const {
    const std::size_t quoted = std::ranges::count_if(sample, [](const Line& line) {
      const std::string_view text = trimmed(line.text);
      return text.size() > 1 && text.starts_with('"') && text.ends_with('"');
    });
    return 2 * quoted > sample.size() && file_.quotes.value_or(true);
  }

  void check_holds_keys() {
    if (looks_binary(reader_.block)) {
      refuse(
          "this is not text: it may be binary, a workbook, or UTF-16 without a byte-order mark; "
          "save the keys as UTF-8 text or CSV, or {}",
          kIfList);
    }
    // A line of a table, or of a list of passwords, may by chance look like any of these formats.
    std::size_t lines = 0;
    std::size_t foreign_lines = 0;
    for (const Line& line : sample) {
      const std::string_view text = trimmed(line.text);
      if (comment_mark(text, true)) continue;
      ++lines;
      const auto format = foreign_format(text);
      if (format && (lines <= 20 || 10 * ++foreign_lines > std::min(sample.size(), kSampleLines)))
        refuse("this looks like {}; make a list of the keys in it, or {}", *format, kIfList);
    }
  }

  void check_not_printed() {
    for (const Line& line : std::span(sample).first(std::min<std::size_t>(sample.size(), 3))) {
      const bool is_comment = file_.comment && without_comment(line.text, *file_.comment).empty();
      if (is_table_rule(line.text) && !is_comment) reader_.refuse_printed_table();
    }
  }

  // Whoever asks for column 1 expects a split, unless the file is known to have no other column.
  void check_is_one_column(const TableSample& table) {
    if (file_.separator) {
      if (!TableSample(sample, {.comment = file_.comment}).looks_like_table()) return;
      refuse("its fields are not separated by {}; give another --separator",
             separator_in_words(*file_.separator));
    }
    if (const auto separator = table.possible_separator(); separator && !is_named_as_table()) {
      refuse("it is not clear whether {} separate its fields; if so, give {}, or else {}",
             separator_in_words(*separator), separator_option(*separator), kIfList);
    }
  }

  static std::string separator_option(char separator) {
    if (separator == kSpaces) return "--separator space";
    return separator == '\t' ? "--separator tab" : fmt::format("--separator '{}'", separator);
  }

  [[noreturn]] void refuse_without_column(const TableSample& table) {
    std::string options = "--column";
    if (const char separator = table.likeliest_separator(); is_common_in_keys(separator))
      options += " and " + separator_option(separator);
    if (const auto mark = comment_mark(trimmed(sample[0].text), true); mark && !file_.comment)
      options += fmt::format(" and --comment '{}'", *mark);
    refuse("this looks like a table with {}; choose one with {}, or {}", table.columns_in_words(),
           options, kIfList);
  }

  KeyReader& reader_;
  const KeyFile& file_;
};

// Returns whether JSON follows the comments at the top of the file, if it has any.
bool holds_json(KeyReader& reader) {
  const std::optional<std::string>& prefix = reader.file.comment;
  std::string_view rest = trimmed(reader.block);
  const auto mark = prefix ? std::optional<std::string_view>(*prefix)
                           : comment_mark(rest.substr(0, rest.find_first_of("\r\n")), true);
  while (mark && !mark->empty() && rest.starts_with(*mark))
    rest = trimmed(rest.substr(std::min(rest.find_first_of("\r\n"), rest.size())));
  if (!looks_like_json(rest)) return false;
  if (mark && !prefix) reader.refuse_comment(1, *mark);
  return true;
}

}  // namespace

std::string rows_in_words(const Reading& reading) {
  const auto if_any = [](const char* label, std::size_t rows) {
    return rows == 0 ? "" : fmt::format(", {}: {}", label, fmt::group_digits(rows));
  };
  return fmt::format("blank rows: {}, trimmed: {}{}{}", fmt::group_digits(reading.blank_rows),
                     fmt::group_digits(reading.trimmed_rows),
                     if_any("comments", reading.comment_rows),
                     if_any("with extra fields", reading.wide_rows));
}

void read_keys(KeyFile file, Reading& reading, std::function<void(std::string_view)> on_key) {
  if (file.fold_case && file.key_type != KeyType::text) {
    throw InputError(fmt::format("--fold-case is for text; --key-type {} takes either letter case",
                                 name(file.key_type)));
  }
  file.whole_lines &= file.column.empty() || file.column_is_optional;
  KeyReader reader(file, reading, std::move(on_key));
  if (file.whole_lines) {
    read_list(reader, {});
  } else if (!file.separator && holds_json(reader)) {
    read_json(reader);
  } else if (FormatChooser chooser(reader); const auto layout = chooser.table_layout()) {
    read_table(reader, *layout);
  } else {
    read_list(reader, chooser.sample);
  }
  if (reading.keys == 0) reader.source.refuse("there are no keys in it");
}

KeyList read_queries(const KeyFile& file, Reading& reading) {
  KeyList queries;
  read_keys(file, reading, [&](std::string_view key) { queries.push_back(key); });
  return queries;
}

}  // namespace memberbench
