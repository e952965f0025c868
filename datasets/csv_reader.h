#pragma once

#include <csv.h>

#include <cstddef>
#include <exception>
#include <functional>
#include <string_view>

namespace memberbench {

// Delimited text with quoting as in RFC 4180, parsed by libcsv as it arrives. Spaces around a field
// are dropped, unless they are inside its quotes. A callback's exception leaves through feed().
class CsvReader {
 public:
  struct Field {
    std::size_t column;
    std::string_view text;
    bool was_padded;
  };

  CsvReader(char delimiter, std::function<void(const Field&)> on_field,
            std::function<void()> on_row);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader() { csv_free(&parser_); }

  void feed(std::string_view text);
  // Returns false if the text ended inside quotes.
  bool finish();

  // Where the row that is being read began.
  std::size_t line() const { return line_; }
  // Of the buffer that holds one field.
  std::size_t held_bytes() { return csv_get_buffer_size(&parser_); }

 private:
  static void end_field(void* text, std::size_t size, void* reader);
  static void end_row(int terminator, void* reader);
  template <class Callback>
  void guarded(Callback callback) noexcept;

  csv_parser parser_{};
  std::function<void(const Field&)> on_field_;
  std::function<void()> on_row_;
  std::exception_ptr thrown_;
  std::size_t line_ = 1;
  std::size_t lines_in_fields_ = 0;
  std::size_t column_ = 0;
  int last_terminator_ = 0;
};

}  // namespace memberbench
