#include "benchmarks/system/library_files.h"

#include <dlfcn.h>

namespace memberbench {

std::filesystem::path library_folder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&library_folder), &library);
  const auto folder = std::filesystem::canonical(library.dli_fname).parent_path();
  const bool is_cpu_variant = folder.parent_path().filename() == "glibc-hwcaps";
  return is_cpu_variant ? folder.parent_path().parent_path() : folder;
}

}  // namespace memberbench
