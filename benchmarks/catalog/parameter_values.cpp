#include "benchmarks/catalog/parameter_values.h"

#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include <cmath>

#include "datasets/input_error.h"

namespace memberbench {
namespace {

constexpr const char* kFpr = "fpr";

std::string allowed_values(const Parameter& parameter) {
  if (!parameter.choices.empty())
    return fmt::format("{}={}", parameter.name, fmt::join(parameter.choices, "|"));
  return fmt::format("{}={} to {}{}", parameter.name, parameter.least, parameter.most,
                     parameter.is_integer ? ", whole" : "");
}

// Returns the value as names spell it, or nothing if the parameter does not allow it.
std::optional<std::string> accepted(const Parameter& parameter, const std::string& text) {
  if (!parameter.choices.empty())
    return std::ranges::count(parameter.choices, text) > 0 ? std::optional(text) : std::nullopt;
  double value = NAN;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  const bool is_allowed = end == text.data() + text.size() && value >= parameter.least &&
                          value <= parameter.most &&
                          (!parameter.is_integer || value == std::floor(value));
  return is_allowed ? std::optional(fmt::format("{}", value)) : std::nullopt;
}

}  // namespace

std::string describe(const Parameter& parameter) {
  return fmt::format("{} ({}): {}", allowed_values(parameter),
                     parameter.name == kFpr ? "--fpr" : parameter.default_value(),
                     parameter.description);
}

void set_parameters(ConfiguredContender& contender, std::string_view settings) {
  std::vector<Parameter>& declared = contender.parameters;
  if (!contender.exact)
    declared.insert(declared.begin(), Parameter::number(kFpr, "The target false-positive rate", 0,
                                                        kMinFpr, 0.999999));
  const std::vector<std::string> words =
      absl::StrSplit(std::string(settings), ':', absl::SkipEmpty());
  std::map<std::string, std::string>& values = contender.values.values;
  for (const std::string& word : words) {
    const std::pair<std::string, std::string> given = absl::StrSplit(word, absl::MaxSplits('=', 1));
    const auto parameter = std::ranges::find(declared, given.first, &Parameter::name);
    const auto value =
        parameter == declared.end() ? std::nullopt : accepted(*parameter, given.second);
    if (value && values.emplace(given.first, *value).second) continue;
    std::vector<std::string> allowed;
    std::ranges::transform(declared, std::back_inserter(allowed), allowed_values);
    throw InputError(fmt::format(
        "{} cannot take '{}'{}; it takes {}", contender.name, word, value ? " as well" : "",
        allowed.empty() ? "no parameters" : fmt::to_string(fmt::join(allowed, "; "))));
  }
  if (!contender.exact && values.contains(kFpr)) contender.fpr = contender.values.number(kFpr);
  for (const Parameter& parameter : declared) {
    const auto [entry, is_default] = values.try_emplace(parameter.name, parameter.default_value());
    if (!is_default) contender.name += fmt::format(":{}={}", entry->first, entry->second);
  }
}

}  // namespace memberbench
