#include "benchmarks/driver/fpr_curves.h"

#include <fmt/format.h>

#include "benchmarks/driver/progress.h"
#include "benchmarks/system/memory_probe.h"
#include "benchmarks/worker/checks.h"
#include "structures/bloom.h"

namespace memberbench {
namespace {

constexpr std::array kLoads{0.1, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0};
constexpr std::array kTargets{1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6};
constexpr std::size_t kHighestLoad = 3;

class CurveTracer {
 public:
  CurveTracer(const KeySet& keys, std::size_t capacity, const Options& options)
      : curves{.capacity = capacity, .target = options.fpr, .pooled = filters_to_pool(capacity)},
        keys_(keys),
        options_(options) {}

  void trace(const ConfiguredContender& filter) {
    if (!filter.is_available()) return curves.omitted.push_back({filter.name, filter.missing});
    progress_.show("measuring " + filter.name);
    trace_load(filter);
    for (const double target : kTargets) {
      add_point(filter, {"target", filter.name, target}, curves.capacity, target,
                std::bind_front(&ConfiguredContender::build, filter));
    }
    if (filter.values.values.contains("hashes")) trace_hashes(filter);
  }

  Curves curves;

 private:
  using Builder = std::function<std::unique_ptr<Subject>(Keys, const Options&)>;

  void trace_load(const ConfiguredContender& filter) {
    if (!filter.can("insert")) {
      return curves.omitted.push_back(
          {filter.name + "/load", "it is immutable, and sized for the keys it gets"});
    }
    const auto fill = [&](Keys keys, Options options) {
      options.capacity = curves.capacity;
      auto subject = filter.build({}, options);
      for (const std::string_view key : keys) {
        if (!subject->apply(Operation::insert, key))
          throw CannotHold("it is full, and refuses more keys");
      }
      return subject;
    };
    for (const double load : kLoads) {
      const auto count =
          static_cast<std::size_t>(std::ceil(load * static_cast<double>(curves.capacity)));
      if (!add_point(filter, {"load", filter.name, load}, count, curves.target, fill)) return;
    }
  }

  // This is for any filter that has the parameter "hashes".
  void trace_hashes(ConfiguredContender filter) {
    const unsigned best = BloomShape::optimal(curves.capacity, options_).hashes;
    for (unsigned hashes = 1; hashes <= 2 * best + 2; ++hashes) {
      filter.values.values["hashes"] = std::to_string(hashes);
      add_point(filter, {"hashes", filter.name, static_cast<double>(hashes)}, curves.capacity,
                curves.target, std::bind_front(&ConfiguredContender::build, filter));
    }
  }

  bool add_point(const ConfiguredContender& filter, CurvePoint point, std::size_t count,
                 double target, const Builder& build) {
    const auto make = [&](std::size_t copy) {
      const KeySpan present =
          keys_.present.span().subspan(copy * kHighestLoad * curves.capacity, count);
      const std::vector<std::string_view> keys = present.views();
      const auto before = copy == 0 ? MemoryUse::now() : MemoryUse{};
      std::shared_ptr<const Subject> subject =
          build(keys, {.fpr = target, .seed = options_.seed + copy});
      if (copy == 0)
        point.bits_per_key = 8 * static_cast<double>(MemoryUse::now().bytes_over(before)) /
                             static_cast<double>(count);
      if (check_present(*subject, filter, present).false_negatives > 0) {
        throw std::runtime_error(filter.name + " denied a key that it holds");
      }
      return subject;
    };
    try {
      point.fpr = measure_fpr(filter, curves.pooled, make, keys_.absent.span(), target);
    } catch (const CannotHold& refusal) {
      curves.omitted.push_back(
          {fmt::format("{}/{}/{:g}%", filter.name, point.curve, 100 * point.x), refusal.what()});
      return false;
    }
    curves.points.push_back(point);
    return true;
  }

  const KeySet& keys_;
  Options options_;
  Progress progress_;
};

}  // namespace

std::size_t keys_for_curves(std::size_t capacity) {
  return kHighestLoad * capacity * filters_to_pool(capacity);
}

Curves measure_curves(const std::vector<ConfiguredContender>& filters, const KeySet& keys,
                      std::size_t capacity, const Options& options) {
  CurveTracer tracer(keys, capacity, options);
  for (const ConfiguredContender& filter : filters) tracer.trace(filter);
  return std::move(tracer.curves);
}

}  // namespace memberbench
