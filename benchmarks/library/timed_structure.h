#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// One structure of the library, as one set of compiler flags made it. It names no type of the
// library.
struct TimedStructure {
  using Keys = std::span<const std::string_view>;
  using LookUp = std::function<void(Keys, bool in_batches, std::span<bool> found)>;

  std::string kind;
  // Builds the structure. The second argument is called when it is built, before it is saved.
  std::function<LookUp(Keys, const std::function<void()>&, const std::filesystem::path&)>
      build_and_save;
  std::function<LookUp(const std::filesystem::path&)> open;
};

// structures.cpp is compiled twice. The second time a macro renames the library's namespace, so
// that the linker keeps both copies of its functions.
namespace memberbench {
std::vector<TimedStructure> timed_structures();
}
namespace memberbench_native {
std::vector<TimedStructure> timed_structures();
}
