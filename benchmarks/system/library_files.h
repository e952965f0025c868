#pragma once

// The files that are installed beside libmemberbench: the report's scripts and the stores' clients.

#include <filesystem>

namespace memberbench {

std::filesystem::path library_folder();

}  // namespace memberbench
