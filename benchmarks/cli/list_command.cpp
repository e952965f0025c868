#include <fmt/ranges.h>

#include "benchmarks/catalog/parameter_values.h"
#include "benchmarks/cli/commands.h"
#include "benchmarks/results/json_types.h"
#include "benchmarks/system/standard_streams.h"

namespace memberbench {

int list_command(bool as_json, const Catalog& catalog) {
  Json entries = Json::array();
  std::string text;
  for (const Listing& listing : catalog.listings()) {
    const ConfiguredContender each = catalog.find(listing.contender.name);
    std::vector<std::string> parameters;
    std::ranges::transform(each.parameters, std::back_inserter(parameters), describe);
    entries.push_back({{"name", each.name},
                       {"family", each.family},
                       {"description", each.description},
                       {"origin", name(each.origin)},
                       {"exact", each.exact},
                       {"capabilities", each.capabilities},
                       {"parameters", parameters},
                       {"notes", each.notes},
                       {"available", each.is_available()},
                       {"missing", each.missing}});
    text += fmt::format("{:<20} {:<9} {:<5} {:<12} {}{}\n", each.name, each.family,
                        name(each.origin), each.exact ? "exact" : "approximate",
                        fmt::join(each.capabilities, ", "), each.missing);
    for (const auto& lines : {std::vector{each.description}, parameters, each.notes}) {
      for (const std::string& line : lines) text += line.empty() ? "" : "    " + line + '\n';
    }
  }
  print(as_json ? json_text(entries, 2) + '\n' : text);
  return 0;
}

}  // namespace memberbench
