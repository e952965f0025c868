#pragma once

#include <array>
#include <string>
#include <string_view>

#include "benchmarks/results/model.h"

namespace memberbench {

inline constexpr std::array<std::string_view, 5> kExportFormats{"csv", "markdown", "github-action",
                                                                "bencher", "ratios"};

// Returns the medians and costs of a run, in one of kExportFormats.
std::string exported(const Run& run, std::string_view format);

}  // namespace memberbench
