#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace memberbench {

// Three significant digits, and never an exponent: 0.0123, 12.3, 12345.
std::string figure(double value);
// A fraction as a percentage: 1.00%.
std::string percentage(double fraction);
// In powers of 1000: 12.0 MB.
std::string byte_size(double bytes);
// 10,000,000
std::string grouped(std::uint64_t number);

// Lines up cells: the first column to the left, the others to the right. A line of one cell is a
// heading, and does not widen its column.
std::string aligned(const std::vector<std::vector<std::string>>& lines);

}  // namespace memberbench
