#include "benchmarks/results/output/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace memberbench {
namespace {

std::string in_thousands(double value, const std::array<std::string_view, 4>& units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return fmt::format("{} {}", figure(value), units.at(unit));
}

}  // namespace

std::string figure(double value) {
  if (value <= 0) return "0";
  // The nudge sends 9.996 to 10.0 rather than 10.00.
  const int whole_digits = static_cast<int>(std::floor(std::log10(value * 1.0005))) + 1;
  return fmt::format("{:.{}f}", value, std::max(0, 3 - whole_digits));
}

std::string percentage(double fraction) { return figure(100 * fraction) + "%"; }

std::string byte_size(double bytes) {
  if (bytes < 999.5) return fmt::format("{:.0f} B", bytes);
  return in_thousands(bytes / 1000, {"kB", "MB", "GB", "TB"});
}

std::string byte_size(const std::optional<std::uint64_t>& bytes) {
  return bytes ? byte_size(static_cast<double>(*bytes)) : "-";
}

std::string duration(double nanoseconds) {
  return in_thousands(nanoseconds, {"ns", "us", "ms", "s"});
}

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return text;
}

std::string markdown_code(const std::string& text) {
  // A backslash is doubled where it would cancel the one that keeps a bar from ending the cell.
  std::string body;
  std::size_t backslashes = 0;
  for (const char each : text) {
    if (each == '|') body.append(backslashes + 1, '\\');
    body += each;
    backslashes = each == '\\' ? backslashes + 1 : 0;
  }
  const auto ticks = std::ranges::count(text, '`');
  if (ticks == 0) return text.empty() ? "" : fmt::format("`{}`", body);
  return fmt::format("{0} {1} {0}", std::string(ticks + 1, '`'), body);
}

std::string markdown_table(const std::vector<Cells>& lines) {
  std::string text;
  for (const Cells& cells : lines) {
    text += fmt::format("| {} |\n", fmt::join(cells, " | "));
    if (&cells == lines.data())
      text += fmt::format("|---|{}|\n", fmt::join(Cells(cells.size() - 1, "--:"), "|"));
  }
  return text;
}

std::string aligned(const std::vector<Cells>& lines) {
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
