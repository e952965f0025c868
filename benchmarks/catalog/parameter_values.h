#pragma once

#include "benchmarks/catalog/catalog.h"

namespace memberbench {

// Reads the values in the contender's name, as in "bloom:fpr=0.001", and gives its other parameters
// their defaults. It rewrites the name so that equal settings have equal names. Throws InputError,
// listing the right parameters, if one is wrong.
void set_parameters(ConfiguredContender& contender);

// Returns a line such as "load=0.2 to 0.95 (0.5): The highest load factor".
std::string describe(const Parameter& parameter);

}  // namespace memberbench
