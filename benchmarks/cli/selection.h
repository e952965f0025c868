#pragma once

#include "memberbench/cli/commands.h"
#include "memberbench/harness/plan.h"

namespace memberbench {

// Each throws InputError for a name that it does not know.

// Names, pairs and groups as contenders: each once, in the order of `all`, pairs last.
Contenders select_contenders(const std::vector<std::string>& names, const Contenders& all);

Plan make_plan(const BenchArguments& arguments, const Contenders& all);

}  // namespace memberbench
