#include "memberbench/harness/library_files.h"

#include <dlfcn.h>

#include <cstdlib>

#include "memberbench/harness/standard_streams.h"

namespace memberbench {

std::filesystem::path library_folder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&library_folder), &library);
  const auto folder = std::filesystem::canonical(library.dli_fname).parent_path();
  const bool is_cpu_variant = folder.parent_path().filename() == "glibc-hwcaps";
  return is_cpu_variant ? folder.parent_path().parent_path() : folder;
}

Contender load_store(const std::string& module, Contender entry) {
  // Otherwise libmongoc maps a file in /dev/shm as it loads, and crashes if that is full.
  setenv("MONGOC_DISABLE_SHM", "1", 1);
  void* handle = dlopen((library_folder() / "stores" / (module + ".so")).c_str(), RTLD_NOW);
  if (void* maker = handle == nullptr ? nullptr : dlsym(handle, entry.name.c_str()))
    return (*static_cast<const ContenderMaker*>(maker))(entry.name, entry.family);
  say(std::string("run_bench: ") + dlerror());
  entry.missing = "its client library could not be loaded";
  return entry;
}

}  // namespace memberbench
