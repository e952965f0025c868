#pragma once

#include "benchmarks/catalog/catalog.h"

namespace memberbench {

// Reads `settings`, such as ":fpr=0.001", and gives the contender's other parameters their
// defaults. It adds them to its name in a fixed form, so that equal settings have equal names.
// Throws InputError, listing the right parameters, if one is wrong.
void set_parameters(ConfiguredContender& contender, std::string_view settings);

// Returns a line such as "load=0.2 to 0.95 (0.5): The highest load factor".
std::string describe(const Parameter& parameter);

}  // namespace memberbench
