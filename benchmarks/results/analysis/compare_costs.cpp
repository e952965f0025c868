#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/results/analysis/comparison.h"
#include "benchmarks/results/output/text.h"
#include "datasets/input_error.h"

namespace memberbench {
namespace {

constexpr double kMemoryTolerance = 1.02;
// The allocator rounds a large block up to a page.
constexpr double kMemorySlackBytes = 4096;
// A server's account of itself moves with its buffers and its background work.
constexpr double kStoreMemoryTolerance = 1.2;
constexpr double kStoreSlackBytes = 4e6;
constexpr double kInstructionTolerance = 1.03;

Verdict beyond(double before, double after, double tolerance, double slack = 0) {
  if (after > std::max(before * tolerance, before + slack)) return Verdict::worse;
  return before > std::max(after * tolerance, after + slack) ? Verdict::better : Verdict::same;
}

std::string change(double before, double after) {
  return before > 0 ? percent_change(after / before) : "";
}

Finding size(const std::string& name, Bytes base, Bytes next, bool in_store) {
  if (!base || !next) return {name, byte_size(base), byte_size(next), "", Verdict::inconclusive};
  const auto before = static_cast<double>(*base);
  const auto after = static_cast<double>(*next);
  return {name, byte_size(before), byte_size(after), change(before, after),
          in_store ? beyond(before, after, kStoreMemoryTolerance, kStoreSlackBytes)
                   : beyond(before, after, kMemoryTolerance, kMemorySlackBytes)};
}

Finding false_positives(const std::string& name, const Fpr& base, const Fpr& next) {
  const Estimate before = base.measured();
  const Estimate after = next.measured();
  const Verdict verdict = after.low > before.high   ? Verdict::worse
                          : after.high < before.low ? Verdict::better
                                                    : Verdict::same;
  return {name, percentage(before.value), percentage(after.value),
          change(before.value, after.value), verdict};
}

std::string toolchain(const Context& context) {
  const bool is_native = context.flags.find("=native") != std::string::npos;
  return fmt::format("{} on {} with {}{}", context.compiler, context.architecture, context.flags,
                     is_native ? " for " + context.cpu : "");
}

class CostComparer {
 public:
  CostComparer(const Run& base, const Run& next) : base_(base), next_(next) {}

  Comparison compare() {
    for (const StructureResult& before : base_.structures) {
      const StructureResult* after = next_.structure(before.name);
      if (!before.is_ok()) continue;
      if (after != nullptr && after->is_ok()) {
        compare_abilities(before, *after);
        compare_figures(before, *after);
        compare_instructions(before, *after);
      } else if (after == nullptr || after->status == Status::skipped) {
        add({before.name, "ok", after == nullptr ? "missing" : "skipped", "", Verdict::worse});
        if (after != nullptr) note(fmt::format("{} was skipped: {}", after->name, after->reason));
      }
    }
    for (const StructureResult& after : next_.structures) compare_status(after);
    if (base_.settings.fpr != next_.settings.fpr) {
      note(fmt::format("The filters' target went from {} to {}.", percentage(base_.settings.fpr),
                       percentage(next_.settings.fpr)));
    }
    return std::move(comparison_);
  }

 private:
  void add(Finding finding) { comparison_.findings.push_back(std::move(finding)); }

  void note(const std::string& text) {
    if (std::ranges::count(comparison_.notes, text) == 0) comparison_.notes.push_back(text);
  }

  void compare_status(const StructureResult& after) {
    const StructureResult* before = base_.structure(after.name);
    const std::string was = before == nullptr ? "missing" : name(before->status);
    if (after.status == Status::failed) {
      add({after.name, was, "failed", "", Verdict::worse});
      note(fmt::format("{} failed: {}", after.name, after.reason));
    } else if (after.is_ok() && was != "ok") {
      add({after.name, was, "ok", "", was == "failed" ? Verdict::better : Verdict::inconclusive});
    }
  }

  void compare_abilities(const StructureResult& before, const StructureResult& after) {
    const auto lost = [&](const std::string& what) {
      add({before.name + " " + what, "yes", "no", "", Verdict::worse});
    };
    if (before.exact && !after.exact) lost("exact");
    for (const std::string& capability : before.capabilities) {
      if (std::ranges::count(after.capabilities, capability) == 0) lost(capability);
    }
    const bool is_wrong =
        after.check->false_negatives > 0 || (after.exact && after.check->fpr.false_positives > 0);
    if (is_wrong) lost("correct");
  }

  void compare_figures(const StructureResult& before, const StructureResult& after) {
    const std::string& name = before.name;
    const bool in_store = after.build->store.has_value();
    add(size(name + " memory", before.build->memory_bytes, after.build->memory_bytes, in_store));
    if (!after.exact) add(false_positives(name + " FPR", before.check->fpr, after.check->fpr));
    if (before.saved) {
      add(size(name + " file size", before.saved->file_bytes,
               after.saved ? Bytes(after.saved->file_bytes) : std::nullopt, in_store));
    }
    if (!before.after_churn || !after.after_churn) return;
    add(size(name + " memory after churn", before.after_churn->memory_bytes,
             after.after_churn->memory_bytes, in_store));
    if (!after.exact) {
      add(false_positives(name + " FPR after churn", before.after_churn->check.fpr,
                          after.after_churn->check.fpr));
    }
  }

  void compare_instructions(const StructureResult& before, const StructureResult& after) {
    for (const auto& [row, count] : before.instructions) {
      Finding finding{fmt::format("{}/{} instructions", before.name, row), figure(count), "-", "",
                      Verdict::inconclusive};
      if (const auto found = after.instructions.find(row); found == after.instructions.end()) {
        note("Some instructions were not counted in the new run; --instructions counts them.");
      } else {
        finding.after = figure(found->second);
        finding.change = change(count, found->second);
        if (toolchain(base_.context) == toolchain(next_.context)) {
          finding.verdict = beyond(count, found->second, kInstructionTolerance);
        } else {
          note(fmt::format("Instructions are not judged: the base is from {}, the new run from {}.",
                           toolchain(base_.context), toolchain(next_.context)));
        }
      }
      add(finding);
    }
  }

  const Run& base_;
  const Run& next_;
  Comparison comparison_;
};

}  // namespace

Comparison compare_costs(const Run& base, const Run& next) {
  if (base.partial || next.partial) {
    throw InputError(fmt::format("the {} run was cut short by an interrupt; run it again",
                                 base.partial ? "base" : "new"));
  }
  if (base.dataset.fingerprint != next.dataset.fingerprint) {
    throw InputError(fmt::format(
        "the runs are of different datasets: {} keys of {} (fingerprint {}), and {} of {} ({})",
        grouped(base.dataset.keys), base.dataset.source, base.dataset.fingerprint,
        grouped(next.dataset.keys), next.dataset.source, next.dataset.fingerprint));
  }
  return CostComparer(base, next).compare();
}

}  // namespace memberbench
