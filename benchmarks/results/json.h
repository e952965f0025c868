#pragma once

#include <string>

#include "benchmarks/results/curves.h"
#include "benchmarks/results/model.h"

namespace memberbench {

inline constexpr int kSchemaVersion = 1;

// Returns the text of a result file, as schema.json describes it.
std::string result_json(const Run& run);
std::string curves_json(const Curves& curves);

// Returns a run from the text of its file. Control characters in its strings become
// spaces. Throws InputError if it is cut short, inconsistent or of a newer schema.
Run parse_result(std::string_view text);

// Returns the same from a file, or from standard input for "-".
Run read_result(const std::string& path);

}  // namespace memberbench
