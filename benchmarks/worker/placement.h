#pragma once

#include "benchmarks/catalog/catalog.h"
#include "benchmarks/worker/messages.h"

namespace memberbench {

// What a contender's worker is expected to need.
struct ExpectedCost {
  std::uint64_t resident = 0;  // once it is built
  std::uint64_t peak = 0;      // at the most, while it builds
  std::uint64_t structure_bytes = 0;
  double build_seconds = 0;
};

// A structure, and what building it cost.
struct Built {
  std::shared_ptr<Subject> subject;
  Build figures;
  std::uint64_t filter_bytes = 0;  // the part of its memory that is a filter in front of a store
};

// Where a contender keeps its keys. This class is for the worker's own memory. Its one subclass is
// for a store, and holds all that the suite does differently for stores.
class Placement {
 public:
  virtual ~Placement() = default;

  // Returns whether all its work is done in the worker. Only then can its instructions be counted,
  // and further copies of a filter be built cheaply.
  virtual bool is_in_worker() const { return true; }
  // Returns the factor by which its passes are longer than the run's.
  virtual double pass_scale() const { return 1; }
  // Returns nothing if a build from a sample of the keys would tell better.
  virtual std::optional<ExpectedCost> guess_cost(std::size_t /*keys*/,
                                                 std::size_t /*bytes*/) const {
    return std::nullopt;
  }

  virtual Built build(const ConfiguredContender& contender, Keys keys,
                      const Options& options) const;
  // Destroys the structure, and returns the memory that it had.
  virtual Bytes release(Built& built) const;
  // Adds its own figures to a pass that was just timed.
  virtual void add_counters(const Subject& /*built*/, const PassRequest& /*asked*/,
                            Pass& /*pass*/) const {}
};

const Placement& placement_of(const ConfiguredContender& contender);

}  // namespace memberbench
