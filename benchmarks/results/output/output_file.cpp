#include "benchmarks/results/output/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "datasets/input_error.h"
#include "structures/draft_file.h"

namespace memberbench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot write {}: {}", path.string(), cause));
}

// Returns false if `to` exists.
bool rename_unless_taken(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  // Network file systems lack the flag, but their links are exclusive too.
  if (errno == EINVAL && link(from.c_str(), to.c_str()) == 0) return true;
  if (errno != EEXIST) refuse(to, std::strerror(errno));
  return false;
}

}  // namespace

OutputFile::OutputFile(fs::path path, IfExists if_exists)
    : path_(std::move(path)), if_exists_(if_exists) {
  try {
    if (fs::is_symlink(path_)) path_ = fs::weakly_canonical(path_);
    if (path_.has_parent_path() && path_.has_filename())
      fs::create_directories(path_.parent_path());
    const DraftFile trial(path_, std::array{std::string_view("\n")});
  } catch (const fs::filesystem_error& error) {
    refuse(path_, error.code().message());
  } catch (const FileError& error) {
    throw InputError(error.what());
  }
}

fs::path OutputFile::write(std::string_view text) const try {
  const DraftFile draft(path_, std::array{text});
  fs::path path = path_;
  if (if_exists_ == IfExists::replace) {
    draft.replace_destination();
    return path;
  }
  for (int copy = 2; !rename_unless_taken(draft.path(), path); ++copy) {
    path.replace_filename(
        fmt::format("{}-{}{}", path_.stem().string(), copy, path_.extension().string()));
  }
  return path;
} catch (const FileError& error) {
  throw InputError(error.what());
}

}  // namespace memberbench
