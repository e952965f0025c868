#pragma once

#include <csv.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace memberbench {

// As a separator, this stands for any run of spaces and tabs. Quotes are then plain text.
inline constexpr char kSpaces = ' ';

// Puts lines together into the rows of a table. With `quotes`, a field may be quoted as in
// RFC 4180, and so hold separators and line breaks.
class RowReader {
 public:
  struct Field {
    std::string_view text;
    bool lost_padding = false;  // whether spaces outside its quotes were dropped
  };

  RowReader(char separator, bool quotes);
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  ~RowReader() { csv_free(&parser_); }

  // Returns true if the line completes a row, and false if it ends inside quotes.
  bool add(std::string_view line, std::size_t number);
  bool is_inside_quotes() const { return inside_quotes_; }

  // These describe the latest row. They are valid until the next add(), while the line is.
  std::span<const Field> fields() const { return fields_; }
  std::size_t first_line() const { return first_line_; }
  // Returns the row's lines as they were written, or nothing if they have no quote.
  std::string_view quoted_text() const { return quoted_text_; }

 private:
  void split_plainly(std::string_view line);
  static void end_field(void* text, std::size_t size, void* reader) noexcept;
  static void end_row(int terminator, void* reader) noexcept;

  char separator_;
  bool quotes_;
  csv_parser parser_{};
  bool inside_quotes_ = false;
  std::size_t first_line_ = 0;
  std::string quoted_text_;
  std::string unquoted_;  // the fields of a quoted row, end to end
  std::vector<std::size_t> field_ends_;
  std::vector<Field> fields_;
};

}  // namespace memberbench
