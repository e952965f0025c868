#include "benchmarks/results/analysis/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "benchmarks/results/output/text.h"

namespace memberbench {
namespace {

std::string word(Verdict verdict) {
  constexpr std::array kWords{"worse", "better", "inconclusive", "same"};
  return kWords.at(static_cast<std::size_t>(verdict));
}

const Cells& header() {
  static const Cells cells{"", "base", "new", "change", "verdict"};
  return cells;
}

std::string tally(const std::vector<Finding>& findings) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(findings, verdict, &Finding::verdict);
  };
  return fmt::format("{} worse, {} better, {} inconclusive, {} same.", count(Verdict::worse),
                     count(Verdict::better), count(Verdict::inconclusive), count(Verdict::same));
}

}  // namespace

std::string percent_change(double factor) { return fmt::format("{:+.1f}%", 100 * (factor - 1)); }

bool Comparison::any_worse() const {
  return std::ranges::count(findings, Verdict::worse, &Finding::verdict) > 0;
}

std::string Comparison::text() const {
  std::vector<Cells> lines{header()};
  for (const Finding& each : findings)
    lines.push_back({each.name, each.before, each.after, each.change, word(each.verdict)});
  std::string text = aligned(lines) + '\n';
  for (const std::string& note : notes) text += note + '\n';
  return text + tally(findings) + '\n';
}

// What a reviewer must see comes first, and the rest is folded away.
std::string Comparison::markdown() const {
  std::vector<Finding> sorted = findings;
  std::ranges::stable_sort(sorted, {}, &Finding::verdict);
  std::vector<Cells> changed{header()};
  std::vector<Cells> others{header()};
  for (const Finding& each : sorted) {
    const bool stands_out = each.verdict <= Verdict::better;
    (stands_out ? changed : others)
        .push_back({markdown_code(each.name), each.before, each.after, each.change,
                    stands_out ? "**" + word(each.verdict) + "**" : word(each.verdict)});
  }
  std::string text = fmt::format("**{}**\n\n", tally(findings));
  if (changed.size() > 1) text += markdown_table(changed) + '\n';
  for (const std::string& note : notes) text += fmt::format("- {}\n", markdown_code(note));
  if (others.size() == 1) return text;
  return fmt::format("{}\n<details><summary>The other rows</summary>\n\n{}\n</details>\n", text,
                     markdown_table(others));
}

}  // namespace memberbench
