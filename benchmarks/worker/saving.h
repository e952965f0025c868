#pragma once

#include <filesystem>

#include "benchmarks/worker/messages.h"

namespace memberbench {

// Saves the structure in the empty folder, and times opening it. A failure to save is part of the
// outcome, since the disk may be to blame. It throws if what was saved cannot be opened, or then
// answers differently.
SaveOutcome save_and_open(const Subject& built, const Contender& contender,
                          const std::filesystem::path& folder, KeySpan present, KeySpan absent);

}  // namespace memberbench
