#include "benchmarks/results/curves.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "benchmarks/results/output/text.h"

namespace memberbench {
namespace {

std::string curve_table(const Curves& curves, const std::string& curve) {
  const bool by_target = curve == "target";
  std::vector<std::vector<std::string>> lines{
      {"", curve, "measured ", "95% interval", "theory", "bits/key"}};
  if (by_target) lines[0].emplace_back("bound");
  std::string structure;
  for (const CurvePoint& point : curves.points) {
    if (point.curve != curve) continue;
    const Estimate measured = point.fpr.measured();
    const bool overloaded = curve == "hashes" || (curve == "load" && point.x > 1);
    lines.push_back(
        {std::exchange(structure, point.structure) == point.structure ? "" : point.structure,
         curve == "hashes" ? fmt::format("{}", point.x) : fmt::format("{:g}%", 100 * point.x),
         percentage(measured.value) + (!overloaded && point.fpr.misses_target() ? "!" : " "),
         fmt::format("{} to {}", percentage(measured.low), percentage(measured.high)),
         point.fpr.theory ? percentage(*point.fpr.theory) : "-", figure(point.bits_per_key)});
    if (by_target)
      lines.back().push_back(measured.value > 0 ? figure(-std::log2(measured.value)) : "-");
  }
  return lines.size() > 1 ? aligned(lines) : "";
}

}  // namespace

std::string curves_table(const Curves& curves) {
  std::string text;
  for (const auto& [curve, heading] :
       {std::pair{"load", "As a filter fills, in percent of its capacity"},
        std::pair{"target", "By target, beside the bound of log2(1 / measured) bits a key"},
        std::pair{"hashes", "By the number of hashes, at the same size"}}) {
    const std::string table = curve_table(curves, curve);
    if (!table.empty()) text += fmt::format("\n{}\n{}", heading, table);
  }
  text += "\n! above the target.";
  text += curves.pooled > 1 ? fmt::format(" Each line pools {} filters.\n", curves.pooled) : "\n";
  for (const Omission& omission : curves.omitted)
    text += fmt::format("Left out {}: {}\n", omission.name, omission.reason);
  return text;
}

}  // namespace memberbench
