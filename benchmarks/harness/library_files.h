#pragma once

// The files that are installed beside libmemberbench: the report's scripts and the stores' clients.

#include <filesystem>

#include "memberbench/harness/contender.h"

namespace memberbench {

std::filesystem::path library_folder();

// Loads the module with a store's client, and returns the whole of the contender that `entry`
// lists. If the module cannot be loaded, it returns `entry` as unavailable.
Contender load_store(const std::string& module, Contender entry);

}  // namespace memberbench
