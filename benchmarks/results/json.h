#pragma once

#include <string>

#include "memberbench/results/curves.h"
#include "memberbench/results/model.h"

namespace memberbench {

inline constexpr int kSchemaVersion = 1;

// The text of a result file, as schema.json describes it.
std::string result_json(const Run& run);
std::string curves_json(const Curves& curves);

}  // namespace memberbench
