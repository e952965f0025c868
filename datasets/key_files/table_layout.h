#pragma once

// What the first lines of a file tell about its shape: whether it is a table, and where a column
// is.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "datasets/key_files/key_file.h"

namespace memberbench {

struct Line {
  std::string text;
  std::size_t number = 0;
};

struct TableLayout {
  char separator = ',';
  std::size_t column = 0;       // counted from 0
  std::size_t header_line = 0;  // 0 if there is no header
  bool header_is_comment = false;
  std::size_t width = 0;  // the number of fields in a row
};

// Keys often hold bars, colons and spaces, so these make a table only on further evidence.
bool is_common_in_keys(char separator);

// Returns the separator as a message names it: "tabs", "':'".
std::string separator_in_words(char separator);

// The first rows of a file, as each possible separator would split them.
class TableSample {
 public:
  TableSample(std::span<const Line> lines, const KeyFile& file);

  bool looks_like_table() const { return likeliest().is_table; }
  char likeliest_separator() const { return likeliest().separator; }
  // Returns "the columns 'id', 'name'", or only "2 columns" if the first row may be data.
  std::string columns_in_words() const;

  // Finds a column by its name in any letter case or, in a table without a header, by its number
  // from 1. Throws InputError if two columns have the name, or if two separators fit equally well.
  std::optional<TableLayout> find(const std::string& column) const;

  // Returns a separator that is in most rows, though the file does not look like a table.
  std::optional<char> possible_separator() const;

 private:
  struct Row {
    Line line;
    std::vector<std::string> fields;

    std::size_t filled() const;
  };

  // The rows that are not blank, as one separator splits them.
  struct Split {
    char separator;
    std::vector<Row> rows;
    std::vector<Row> comments;  // those above the first row, less their marks
    std::size_t usual_width = 0;
    bool is_table = false;

    void read(std::span<const Line> lines, const KeyFile& file);
    bool divides_most_rows() const;
    bool holds_records() const;
    std::size_t rows_of_width(std::size_t width) const;
    std::size_t usually_filled() const;
    const Row* header_with(const std::string& column) const;
  };

  const Split& likeliest() const;
  TableLayout by_number(std::size_t column) const;

  std::vector<Split> splits_;
};

}  // namespace memberbench
