#include <fmt/format.h>

#include <algorithm>

#include "datasets/key_files/key_reader.h"
#include "datasets/key_files/line_kinds.h"
#include "datasets/key_files/row_reader.h"
#include "structures/keys.h"

namespace memberbench {
namespace {

constexpr std::string_view kIfPlainQuotes = "if its quotes are plain text, give --no-quotes";

class TableReader {
 public:
  TableReader(KeyReader& reader, const TableLayout& layout)
      : reader_(reader),
        layout_(layout),
        rows_(layout.separator, reader.file.quotes.value_or(true)),
        quotes_are_certain_(reader.file.quotes.has_value()) {}

  void read() {
    const std::string too_long = fmt::format(
        "has a field of over 16 MiB, or a quote that is never closed; {}", kIfPlainQuotes);
    reader_.for_each_line(kLargestRow, too_long, [&](std::string_view line, std::size_t number) {
      if (!rows_.is_inside_quotes() && !starts_row(line, number)) return;
      if (rows_.add(line, number) && rows_.first_line() > layout_.header_line) take_row();
      if (rows_.quoted_text().size() > kLargestRow) refuse(too_long);
    });
    if (rows_.is_inside_quotes())
      refuse(fmt::format("has a quote that is never closed; {}", kIfPlainQuotes));
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) { reader_.refuse(rows_.first_line(), cause); }

  // Returns false for a comment. Only where spaces separate the fields can a comment end a line:
  // elsewhere, "Flat #4" is a value.
  bool starts_row(std::string_view& line, std::size_t number) {
    const std::string_view text = trimmed(line);
    const std::optional<std::string>& prefix = reader_.file.comment;
    const bool is_below_header = number > layout_.header_line;
    const bool is_first = is_below_header ? !std::exchange(has_started_, true) : number == 1;
    if (is_below_header && (is_row_count(text) || (is_first && is_table_rule(text))))
      reader_.refuse_printed_table();
    if (prefix) {
      if (layout_.separator == kSpaces) line = without_comment(line, *prefix);
      if (prefix->empty() || !text.starts_with(*prefix)) return true;
    } else if (layout_.header_is_comment) {
      if (number > layout_.header_line && !comment_mark(text, true)) return true;
    } else {
      const auto mark = comment_mark(text, is_first && layout_.header_line == 0);
      if (mark && is_below_header) reader_.refuse_comment(number, *mark);
      return true;
    }
    ++reader_.reading.comment_rows;
    return false;
  }

  void take_row() {
    const auto fields = rows_.fields();
    if (!rows_.quoted_text().empty()) check_quotes();
    for (std::size_t i = layout_.width; i < fields.size(); ++i) {
      if (trimmed(fields[i].text).empty()) continue;
      // A hosts file may list aliases, and the text after a hash or a user may hold colons.
      const bool key_is_unharmed =
          layout_.separator == kSpaces || (layout_.separator == ':' && layout_.column == 0);
      if (!key_is_unharmed)
        refuse(
            fmt::format("has more than the table's {} fields; is a quote missing?", layout_.width));
      ++reader_.reading.wide_rows;
      break;
    }
    const auto key = layout_.column < fields.size() ? fields[layout_.column] : RowReader::Field{};
    if (!rows_.quoted_text().empty() && trimmed(key.text).find('\n') != std::string_view::npos)
      refuse(fmt::format("has a line break inside its key; {}", kIfPlainQuotes));
    const bool is_null = trimmed(key.text) == kNullField &&
                         rows_.quoted_text().find("\"\\N\"") == std::string_view::npos;
    reader_.take(is_null ? "" : key.text, rows_.first_line(), key.lost_padding);
  }

  // Many exports do not quote at all. There, a value that starts with a quote would swallow the
  // fields and rows up to the next quote, so a row that could be read either way is refused.
  void check_quotes() {
    if (quotes_are_certain_) return;
    const std::string_view text = rows_.quoted_text();
    const char separator = layout_.separator;
    const bool spans_lines = text.find('\n') + 1 < text.size();
    const bool hides_separator =
        static_cast<std::size_t>(std::ranges::count(text, separator)) >= rows_.fields().size();
    if (!hides_separator) return;

    bool each_line_is_a_row = true;
    LineSplitter().feed(text, [&](std::string_view line, std::size_t /*number*/) {
      const std::size_t width = std::ranges::count(line, separator) + 1;
      each_line_is_a_row &= line.empty() || width == layout_.width;
    });
    // CSV does have quotes as a rule, and its commas are often those of a sentence.
    const bool is_csv = separator == ',' || separator == ';';
    const bool is_prose = text.find(std::string{separator, ' '}) != text.npos;
    if (is_csv ? each_line_is_a_row && !is_prose : each_line_is_a_row || spans_lines) {
      refuse(
          fmt::format("has quotes around what could be several fields or rows; {}, and "
                      "otherwise --quotes",
                      kIfPlainQuotes));
    }
    quotes_are_certain_ = is_csv && !each_line_is_a_row;
  }

  KeyReader& reader_;
  const TableLayout& layout_;
  RowReader rows_;
  bool quotes_are_certain_;
  bool has_started_ = false;
};

}  // namespace

void read_table(KeyReader& reader, const TableLayout& layout) {
  reader.reading.place = fmt::format(
      "{}, {}",
      layout.width == 1 ? "its only column"
                        : fmt::format("column {} of {}, split at {}", layout.column + 1,
                                      layout.width, separator_in_words(layout.separator)),
      layout.header_line == 0 ? "with no header"
                              : fmt::format("below line {}", layout.header_line));
  TableReader(reader, layout).read();
}

}  // namespace memberbench
