#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace memberbench {

// Returns the value to three significant digits, and never an exponent: 0.0123, 12.3, 12345.
std::string figure(double value);
// Returns a fraction as a percentage: 1.00%.
std::string percentage(double fraction);
// Returns a size in powers of 1000: 12.0 MB.
std::string byte_size(double bytes);
// Returns the same, or "-" for a size that is not known.
std::string byte_size(const std::optional<std::uint64_t>& bytes);
// Returns the number with commas: 10,000,000.
std::string grouped(std::uint64_t number);

// Returns a time with a fitting unit: 12.3 ns, 1.00 ms.
std::string duration(double nanoseconds);

// Returns the text with spaces for its control characters, which a terminal would obey.
std::string printable(std::string text);

using Cells = std::vector<std::string>;

// Lines up cells: the first column to the left, the others to the right. A line of one cell is a
// heading, and does not widen its column.
std::string aligned(const std::vector<Cells>& lines);

// Returns printable text as a code span, the one form in which GitHub makes no link or mention of
// it. It is safe in a table's cell too.
std::string markdown_code(const std::string& text);
// The first line is the header. The cells are Markdown already.
std::string markdown_table(const std::vector<Cells>& lines);

}  // namespace memberbench
