#include "benchmarks/catalog/pair.h"

#include <fmt/format.h>

#include "datasets/input_error.h"
#include "structures/two_tier.h"

namespace memberbench {
namespace {

// A structure chosen at run time. Compiling every pair would take hours, so a single operation of
// a pair pays for a virtual call in each tier that it reaches.
template <bool kExact>
class AnyTier {
 public:
  static constexpr bool exact = kExact;
  static constexpr bool concurrent_reads = true;

  AnyTier(Keys keys, const Options& options);  // Only the concept needs this.
  explicit AnyTier(std::unique_ptr<Subject> subject) : subject_(std::move(subject)) {}

  bool contains(std::string_view key) const { return subject_->contains(key); }
  void contains_batch(Keys keys, std::span<bool> found) const {
    subject_->look_up_batch(keys, found);
  }
  bool insert(std::string_view key) { return subject_->apply(Operation::insert, key); }
  bool erase(std::string_view key) { return subject_->apply(Operation::erase, key); }
  void for_each_with_prefix(std::string_view prefix,
                            const std::function<bool(std::string_view)>& visit) const {
    subject_->for_each_with_prefix(prefix, visit);
  }
  const Subject& subject() const { return *subject_; }

 private:
  std::unique_ptr<Subject> subject_;
};

// Each tier is saved in a file of its own.
class PairSubject : public SubjectOf<TwoTier<AnyTier<false>, AnyTier<true>>> {
 public:
  PairSubject(std::unique_ptr<Subject> filter, std::unique_ptr<Subject> exact)
      : SubjectOf(AnyTier<false>(std::move(filter)), AnyTier<true>(std::move(exact))) {}

  const Subject& filter() const { return structure().filter().subject(); }
  const Subject& exact() const { return structure().second_tier().subject(); }

  void save(const std::filesystem::path& path) const override {
    filter().save(filter_path(path));
    exact().save(path);
  }

  std::unique_ptr<Subject> open(const std::filesystem::path& path) const override {
    return std::make_unique<PairSubject>(filter().open(filter_path(path)), exact().open(path));
  }

 private:
  static std::filesystem::path filter_path(const std::filesystem::path& path) {
    return path.parent_path() / ("filter-of-" + path.filename().string());
  }
};

}  // namespace

ConfiguredContender pair_of(const ConfiguredContender& filter, const ConfiguredContender& exact) {
  ConfiguredContender pair{
      {.name = filter.name + "+" + exact.name,
       .family = "two-tier",
       .description = fmt::format("{} behind the filter {}", exact.name, filter.name),
       .exact = true}};
  if (filter.exact || !exact.exact || filter.is_store)
    throw InputError(fmt::format(
        "'{}' must be a filter, then an exact structure, with the filter in memory", pair.name));
  pair.fpr = filter.fpr;
  pair.origin = std::min(filter.origin, exact.origin);
  pair.is_store = exact.is_store;
  pair.missing = filter.is_available() ? exact.missing : filter.missing;
  pair.filter = std::make_shared<ConfiguredContender>(filter);
  for (const Capability& each : kCapabilitiesOf<void*>) {
    const bool has_it =
        each.filter_needs == kEitherTier
            ? exact.can(each.name) || filter.can(each.name)
            : exact.can(each.name) && (each.filter_needs.empty() || filter.can(each.filter_needs));
    if (has_it) pair.capabilities.emplace_back(each.name);
  }
  if (!filter.is_available() || !exact.is_available()) return pair;

  pair.make = [filter, exact](Keys keys, Options options, const Parameters& /*none*/) {
    // A pair cannot renew its filter. With a capacity, churn neither grows it nor makes it refuse.
    Options of_filter = options;
    of_filter.capacity = std::max(options.capacity, keys.size());
    std::unique_ptr<Subject> first = filter.build(keys, of_filter);
    // An exact tier that starts empty must grow, as it would without the filter.
    if (keys.empty() && !exact.needs_capacity()) options.capacity = 0;
    return std::make_unique<PairSubject>(std::move(first), exact.build(keys, options));
  };
  return pair;
}

Tiers tiers_of(const Subject& subject) {
  const auto* pair = dynamic_cast<const PairSubject*>(&subject);
  if (pair == nullptr) return {nullptr, &subject};
  return {&pair->filter(), &pair->exact()};
}

}  // namespace memberbench
