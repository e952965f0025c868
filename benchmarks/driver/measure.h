#pragma once

#include "benchmarks/driver/plan.h"
#include "datasets/key_set.h"

namespace memberbench {

// Runs the plan on the dataset. This program must pass kWorkerFlag on to serve(). If an
// InterruptGuard catches a signal, the result is what was measured until then, marked as partial.
Run measure(const Plan& plan, KeySet keys);

}  // namespace memberbench
