#include "memberbench/harness/contender.h"

#include <fmt/core.h>

#include <algorithm>

#include "memberbench/datasets/input_error.h"
#include "memberbench/harness/memory_probe.h"
#include "memberbench/structures/two_tier.h"

namespace memberbench {
namespace {

// A structure chosen at run time. Compiling every pair would take hours, so a single operation of
// a pair pays for a virtual call in each tier that it reaches.
template <bool kExact>
class AnyTier {
 public:
  static constexpr bool exact = kExact;
  static constexpr bool concurrent_reads = true;

  AnyTier(Keys keys, const Options& options);  // for the concept; pairs adopt built subjects
  explicit AnyTier(std::unique_ptr<Subject> subject) : subject_(std::move(subject)) {}

  bool contains(std::string_view key) const { return subject_->contains(key); }
  void contains_batch(Keys keys, std::span<bool> found) const {
    subject_->look_up_batch(keys, found);
  }
  bool insert(std::string_view key) { return subject_->apply(Op::insert, key); }
  bool erase(std::string_view key) { return subject_->apply(Op::erase, key); }
  void for_each_with_prefix(std::string_view prefix,
                            const std::function<bool(std::string_view)>& visit) const {
    subject_->for_each_with_prefix(prefix, visit);
  }
  const Subject& subject() const { return *subject_; }

 private:
  std::unique_ptr<Subject> subject_;
};

class AnyPair : public TwoTier<AnyTier<false>, AnyTier<true>> {
 public:
  using TwoTier::TwoTier;

  AnyPair(std::unique_ptr<Subject> filter, std::uint64_t filter_bytes,
          std::unique_ptr<Subject> second)
      : TwoTier(AnyTier<false>(std::move(filter)), AnyTier<true>(std::move(second))),
        filter_bytes_(filter_bytes) {}

  std::optional<StoreReport> report() const {
    auto report = second_tier().subject().report();
    if (report && report->memory_bytes) *report->memory_bytes += filter_bytes_;
    return report;
  }

  void ping() const { second_tier().subject().ping(); }

 private:
  std::uint64_t filter_bytes_ = 0;
};

Contender pair(const Contender& filter, const Contender& exact) {
  Contender both{.name = filter.name + "+" + exact.name,
                 .family = "two-tier",
                 .exact = true,
                 .needs_capacity = true,
                 .is_store = exact.is_store,
                 .capabilities = exact.capabilities,
                 .missing = filter.available() ? exact.missing : filter.missing};
  if (filter.exact || !exact.exact) {
    throw InputError(fmt::format("'{}' must be a filter, then an exact structure", both.name));
  }
  if (filter.is_store)
    throw InputError(fmt::format("the filter of '{}' must be one in memory", both.name));
  both.capabilities.batch |= filter.capabilities.batch;
  both.capabilities.insert &= filter.capabilities.insert;
  both.capabilities.erase &= filter.capabilities.insert;
  both.capabilities.threads &= filter.capabilities.threads;
  if (!filter.available() || !exact.available()) return both;

  both.build = [filter, exact](Keys keys, const Options& options) -> std::unique_ptr<Subject> {
    Options second = options;
    if (!exact.needs_capacity) second.capacity = 0;
    const auto in_use = [&] { return exact.is_store ? MemoryUse::now() : MemoryUse{}; };
    const MemoryUse before = in_use();
    auto first = filter.build(keys, options);
    const std::uint64_t filter_bytes = in_use().bytes_over(before);
    return std::make_unique<SubjectOf<AnyPair>>(std::move(first), filter_bytes,
                                                exact.build(keys, second));
  };
  return both;
}

}  // namespace

std::vector<std::string> Capabilities::names() const {
  std::vector<std::string> names;
  if (batch) names.emplace_back("batch");
  if (insert) names.emplace_back("insert");
  if (erase) names.emplace_back("erase");
  if (prefix) names.emplace_back("prefix");
  if (threads) names.emplace_back("threads");
  return names;
}

Contender find_contender(const Contenders& contenders, std::string_view name) {
  const auto find = [&](std::string_view wanted) {
    const auto found = std::ranges::find(contenders, wanted, &Contender::name);
    if (found != contenders.end()) return found->loaded();
    throw InputError(
        fmt::format("unknown structure '{}'; 'run_bench list' names them all", wanted));
  };
  const std::size_t plus = name.find('+');
  if (plus == std::string_view::npos) return find(name);
  const Contender filter = find(name.substr(0, plus));
  return pair(filter, find(name.substr(plus + 1)));
}

}  // namespace memberbench
