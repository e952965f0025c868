#include "benchmarks/worker/placement.h"

#include "benchmarks/catalog/pair.h"
#include "benchmarks/system/clock.h"
#include "benchmarks/system/cpu.h"
#include "benchmarks/system/memory_probe.h"

namespace memberbench {

Built Placement::build(const ConfiguredContender& contender, Keys keys,
                       const Options& options) const {
  const MemoryUse before = MemoryUse::now();
  const PeakWatch peak;
  const auto start = Clock::now();
  Built built{contender.build(keys, options)};
  const double seconds = seconds_since(start);
  const std::uint64_t peak_bytes = peak.growth();
  const MemoryUse after = MemoryUse::now();
  built.figures = {
      .memory_bytes = after.bytes_over(before),
      .peak_build_bytes = std::max(peak_bytes, after.bytes_over(before)),
      .resident_bytes = std::max<std::int64_t>(after.resident - before.resident, 0),
      .huge_page_bytes = std::max<std::int64_t>(after.huge_pages - before.huge_pages, 0),
      .build_seconds = seconds};
  return built;
}

Bytes Placement::release(Built& built) const {
  const MemoryUse before = MemoryUse::now();
  built.subject.reset();
  return before.bytes_over(MemoryUse::now());
}

namespace {

class InStore : public Placement {
 public:
  bool is_in_worker() const override { return false; }
  // A round trip takes as long as a hundred lookups in memory, and its p99.9 needs samples too.
  double pass_scale() const override { return 5; }

  // A sample would tell little, because servers size their buffers in large steps.
  std::optional<ExpectedCost> guess_cost(std::size_t keys, std::size_t key_bytes) const override {
    const std::uint64_t bytes = (256 << 20) + 120 * keys + 3 * key_bytes;
    return ExpectedCost{bytes, bytes + 64 * keys, bytes, 1 + 3e-6 * static_cast<double>(keys)};
  }

  Built build(const ConfiguredContender& contender, Keys keys,
              const Options& options) const override {
    Built built;
    // The filter is measured on a copy of its own, apart from the buffers of the store's client.
    if (contender.filter)
      built.filter_bytes = *Placement::build(*contender.filter, keys, options).figures.memory_bytes;
    const auto start = Clock::now();
    built.subject = contender.build(keys, options);
    built.figures.build_seconds = seconds_since(start);
    built.figures.memory_bytes = built.figures.store.emplace(report(built)).memory_bytes;
    return built;
  }

  Bytes release(Built& built) const override {
    const Bytes bytes = built.subject ? report(built).memory_bytes : std::nullopt;
    built.subject.reset();
    return bytes;
  }

  // The mean time of the store's emptiest request is the floor of a serial pass.
  void add_counters(const Subject& subject, const PassRequest& request, Pass& pass) const override {
    if (request.mode != Mode::serial) return;
    const Database& database = database_of(subject);
    const CpuPin pin(request.cpu_turn);
    double count = 0;
    const auto start = Clock::now();
    for (; count < kLeastOperations || seconds_since(start) < request.seconds / 4; ++count)
      database.ping();
    pass.counters["round_trip_ns"] = seconds_since(start) * 1e9 / count;
  }

 private:
  static const Database& database_of(const Subject& subject) {
    return dynamic_cast<const Database&>(*tiers_of(subject).last);
  }

  static StoreReport report(const Built& built) {
    StoreReport report = database_of(*built.subject).report();
    if (report.memory_bytes) *report.memory_bytes += built.filter_bytes;
    return report;
  }
};

}  // namespace

const Placement& placement_of(const ConfiguredContender& contender) {
  static const Placement in_worker;
  static const InStore in_store;
  return contender.is_store ? in_store : in_worker;
}

}  // namespace memberbench
