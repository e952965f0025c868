#include <fmt/format.h>

#include "memberbench/cli/commands.h"
#include "memberbench/harness/standard_streams.h"
#include "memberbench/results/json_types.h"

namespace memberbench {

int list_command(bool as_json, const Contenders& contenders) {
  Json entries = Json::array();
  for (const Contender& listed : contenders) {
    const Contender each = listed.loaded();
    const std::vector<std::string> capabilities = each.capabilities.names();
    entries.push_back({{"name", each.name},
                       {"family", each.family},
                       {"exact", each.exact},
                       {"capabilities", capabilities},
                       {"available", each.available()},
                       {"missing", each.missing}});
    if (as_json) continue;
    print(fmt::format(
        "{:<20} {:<9} {:<12} {}\n", each.name, each.family, each.exact ? "exact" : "approximate",
        each.available() ? fmt::format("{}", fmt::join(capabilities, ", ")) : each.missing));
  }
  if (as_json) print(fmt::format("{}\n", json_text(entries, 2)));
  return 0;
}

}  // namespace memberbench
