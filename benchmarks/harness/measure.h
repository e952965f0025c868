#pragma once

#include "memberbench/datasets/key_set.h"
#include "memberbench/harness/plan.h"

namespace memberbench {

// Runs the plan on the dataset. This program must pass kWorkerFlag on to serve(). If an
// InterruptGuard catches a signal, the result is what was measured until then, marked as partial.
Run measure(const Plan& plan, KeySet keys);

}  // namespace memberbench
