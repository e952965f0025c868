#include "benchmarks/cli/quantities.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>

#include "datasets/generators/generate.h"
#include "datasets/input_error.h"

namespace memberbench {
namespace {

// NaN unless the text is a number followed by one of the units.
double quantity(std::string_view text, const std::map<std::string, double>& units) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const auto unit =
      units.find(absl::AsciiStrToLower(absl::StripAsciiWhitespace(std::string(end, text.end()))));
  return error == std::errc() && unit != units.end() ? number * unit->second : NAN;
}

}  // namespace

std::size_t parse_key_count(std::string_view text) {
  const double count = quantity(text, {{"", 1}, {"k", 1e3}, {"m", 1e6}, {"b", 1e9}});
  if (count >= 1 && count <= kMaxKeys && std::abs(count - std::round(count)) < 1e-6)
    return std::llround(count);
  throw InputError(
      fmt::format("'{}' is not a number of keys from 1 to 1b, such as 500, 100k or 10m", text));
}

std::uint64_t parse_byte_size(std::string_view text) {
  const double bytes = quantity(text, {{"", 1},
                                       {"b", 1},
                                       {"kb", 1e3},
                                       {"mb", 1e6},
                                       {"gb", 1e9},
                                       {"tb", 1e12},
                                       {"kib", 0x1p10},
                                       {"mib", 0x1p20},
                                       {"gib", 0x1p30},
                                       {"tib", 0x1p40}});
  if (bytes >= 1 && bytes < 0x1p60) return std::llround(bytes);
  throw InputError(fmt::format("'{}' is not an amount of memory, such as 200MB or 4GiB", text));
}

double parse_nanoseconds(std::string_view text) {
  const double ns =
      quantity(text, {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9}});
  if (ns > 0 && ns < 1e15) return ns;
  throw InputError(fmt::format("'{}' is not a time with its unit, such as 500ns or 1ms", text));
}

}  // namespace memberbench
