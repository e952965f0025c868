#include "memberbench/results/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace memberbench {

std::string figure(double value) {
  if (value <= 0) return "0";
  // The nudge sends 9.996 to 10.0 rather than 10.00.
  const int whole_digits = static_cast<int>(std::floor(std::log10(value * 1.0005))) + 1;
  return fmt::format("{:.{}f}", value, std::max(0, 3 - whole_digits));
}

std::string percentage(double fraction) { return figure(100 * fraction) + "%"; }

std::string byte_size(double bytes) {
  constexpr std::array kUnits{"B", "kB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{} {}", unit == 0 ? fmt::format("{:.0f}", bytes) : figure(bytes),
                     kUnits.at(unit));
}

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string aligned(const std::vector<std::vector<std::string>>& lines) {
  std::vector<std::size_t> widths;
  for (const auto& cells : lines) {
    if (cells.size() == 1) continue;
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const auto& cells : lines) {
    std::string line = fmt::format("{:<{}}", cells[0], widths.empty() ? 0 : widths[0]);
    for (std::size_t i = 1; i < cells.size(); ++i)
      line += fmt::format(" {:>{}}", cells[i], widths[i]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace memberbench
