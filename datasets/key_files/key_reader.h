#pragma once

// What the readers of lists, tables and JSON have in common.

#include <functional>
#include <span>
#include <string_view>

#include "datasets/key_files/key_file.h"
#include "datasets/key_files/line_splitter.h"
#include "datasets/key_files/table_layout.h"
#include "datasets/key_files/text_source.h"
#include "structures/keys.h"

namespace memberbench {

// No row of a table, and no JSON record, may be longer than this.
inline constexpr std::size_t kLargestRow = 16 << 20;
// No line of a list may be longer than this, with the spaces around its key.
inline constexpr std::size_t kLongestLine = 2 * kMaxKeyLength;
inline constexpr std::string_view kKeyTooLong = "is longer than the limit of 65,535 bytes a key";
// PostgreSQL and MySQL export a null as this.
inline constexpr std::string_view kNullField = "\\N";

// One pass over a file. It supplies the text, and cleans and counts the keys that are found in it.
class KeyReader {
 public:
  KeyReader(const KeyFile& file, Reading& reading, std::function<void(std::string_view)> on_key);

  const KeyFile& file;
  Reading& reading;
  TextSource source;
  // The block of text that is read next. It starts as the first, and is empty at the end.
  std::string_view block;

  // Calls `visit(line, number)` for each line. A line of over `limit` bytes is refused.
  template <class Visit>
  void for_each_line(std::size_t limit, std::string_view too_long, Visit visit) {
    LineSplitter lines;
    for (; !block.empty(); block = source.next()) {
      lines.feed(block, visit);
      if (lines.unfinished_bytes() > limit) refuse(lines.number(), too_long);
    }
    lines.finish(visit);
  }

  // Trims the text, folds or decodes it if asked to, and passes it on as a key. An empty one is a
  // blank row.
  void take(std::string_view text, std::size_t line, bool was_padded = false);

  [[noreturn]] void refuse(std::size_t line, std::string_view cause);
  [[noreturn]] void refuse_comment(std::size_t line, std::string_view mark);
  [[noreturn]] void refuse_printed_table();

 private:
  std::string_view decode(std::string_view text, std::size_t line);

  std::function<void(std::string_view)> on_key_;
  std::string decoded_;
};

// Each reads the whole file. `sample` is its first lines.
void read_list(KeyReader& reader, std::span<const Line> sample);
void read_table(KeyReader& reader, const TableLayout& layout);
void read_json(KeyReader& reader);

}  // namespace memberbench
