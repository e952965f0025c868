#pragma once

// What the start of a file tells about its shape: whether it is a table, and where a column is.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace memberbench {

struct TableLayout {
  char delimiter = ',';
  std::size_t column = 0;
  std::size_t header_line = 0;  // 0 if there is no header
  std::size_t width = 0;        // no row may have text beyond this many fields
};

class TableSample {
 public:
  explicit TableSample(std::string_view start);

  // Whether most rows fall into several fields at commas, semicolons or tabs.
  bool looks_like_table() const;
  // The fields of the likeliest header, for a message.
  std::string column_names() const;
  // By its name in any letter case or, in a table without a header, by its number from 1.
  // Throws InputError if two columns have the name.
  std::optional<TableLayout> find(const std::string& column) const;

 private:
  struct Row {
    std::size_t line;
    std::vector<std::string> fields;

    std::size_t filled() const;
  };

  // The rows that are not blank, as one delimiter divides them.
  struct Split {
    char delimiter;
    std::vector<Row> rows;

    std::size_t divided_rows() const;
    std::size_t rows_of_width(std::size_t width) const;
    std::size_t usual_width() const;
    std::size_t usually_filled() const;
    const Row* header_with(const std::string& column) const;
  };

  const Split& likeliest() const;

  std::vector<Split> splits_;
};

}  // namespace memberbench
