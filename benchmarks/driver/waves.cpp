#include "benchmarks/driver/waves.h"

#include <algorithm>

namespace memberbench {
namespace {

ExpectedCost together(ExpectedCost a, ExpectedCost b) {
  return {a.resident + b.resident, std::max(a.peak + b.resident, a.resident + b.peak)};
}

}  // namespace

std::vector<Wave> plan_waves(std::span<const ExpectedCost> contenders,
                             std::optional<ExpectedCost> reference, std::uint64_t budget) {
  std::vector<Wave> waves;
  std::vector<ExpectedCost> loads;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const auto fits = [&](ExpectedCost load) {
      return together(load, contenders[i]).peak <= budget;
    };
    if (!fits({})) continue;
    const auto wave = static_cast<std::size_t>(std::ranges::find_if(loads, fits) - loads.begin());
    if (wave == waves.size()) {
      const bool with_reference = reference && fits(*reference);
      waves.push_back({.with_reference = with_reference});
      loads.push_back(with_reference ? *reference : ExpectedCost{});
    }
    waves[wave].members.push_back(i);
    loads[wave] = together(loads[wave], contenders[i]);
  }
  return waves;
}

}  // namespace memberbench
