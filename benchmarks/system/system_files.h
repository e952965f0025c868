#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace memberbench {

// Returns the whole of a file, or nothing if it cannot be read.
std::string read_file(const std::filesystem::path& file);

// Returns the value on the first line of a /proc or /sys file that is labelled `label`, as in
// "VmRSS:  12 kB". With no label, the first line. Empty if there is none.
std::string read_field(const std::filesystem::path& file, std::string_view label = {});

// Returns the number of bytes that a file or a server gave as text, if it gave one.
std::optional<std::uint64_t> parse_bytes(std::string_view text);

// Returns a field as a number of bytes, or nothing if it is missing or not a number, such as
// "max".
std::optional<std::int64_t> read_bytes(const std::filesystem::path& file,
                                       std::string_view label = {});

// Returns how much more memory this process and its children can take: the least of what the system
// has available and what each enclosing cgroup allows. `root` is where /proc and /sys are.
std::uint64_t available_memory(const std::filesystem::path& root = "/");

// Returns the folder of libmemberbench. The report's scripts and the stores' modules lie beside it.
std::filesystem::path library_folder();

}  // namespace memberbench
