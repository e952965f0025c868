#pragma once

#include <array>
#include <string>
#include <string_view>

#include "memberbench/results/model.h"

namespace memberbench {

inline constexpr std::array<std::string_view, 4> kExportFormats{"csv", "markdown", "github-action",
                                                                "bencher"};

// The medians and costs of a run, in one of kExportFormats.
std::string exported(const Run& run, std::string_view format);

}  // namespace memberbench
