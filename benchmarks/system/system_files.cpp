#include "benchmarks/system/system_files.h"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <limits>
#include <sstream>

namespace memberbench {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;
};
constexpr CgroupFiles kVersion1{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_inactive_file"};
constexpr CgroupFiles kVersion2{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"};

// In a container only the upper part of the path may exist, and the limit is there.
std::int64_t cgroup_room(const fs::path& root, const CgroupFiles& files, fs::path group) {
  std::int64_t room = kUnlimited;
  for (;; group = group.parent_path()) {
    const fs::path folder = root / files.mount / group;
    if (const auto limit = read_bytes(folder / files.limit)) {
      const std::int64_t used = read_bytes(folder / files.usage).value_or(0) -
                                read_bytes(folder / "memory.stat", files.reclaimable).value_or(0);
      room = std::min(room, *limit - std::max<std::int64_t>(used, 0));
    }
    if (group.empty()) return room;
  }
}

}  // namespace

std::string read_file(const fs::path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

std::string read_field(const fs::path& file, std::string_view label) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t value = line.find_first_not_of(": \t", label.size());
    if (line.starts_with(label) && value != std::string::npos &&
        (label.empty() || value > label.size())) {
      return line.substr(value);
    }
  }
  return "";
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  std::uint64_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
  return text.ends_with("kB") ? number * 1024 : number;
}

std::optional<std::int64_t> read_bytes(const fs::path& file, std::string_view label) {
  return parse_bytes(read_field(file, label));
}

std::uint64_t available_memory(const fs::path& root) {
  std::int64_t room = read_bytes(root / "proc/meminfo", "MemAvailable").value_or(kUnlimited);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    room = std::min(room, cgroup_room(root, controllers.empty() ? kVersion2 : kVersion1,
                                      fs::path(group).relative_path()));
  }
  return std::max<std::int64_t>(room, 0);
}

std::filesystem::path library_folder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&library_folder), &library);
  const auto folder = std::filesystem::canonical(library.dli_fname).parent_path();
  const bool is_cpu_variant = folder.parent_path().filename() == "glibc-hwcaps";
  return is_cpu_variant ? folder.parent_path().parent_path() : folder;
}

}  // namespace memberbench
