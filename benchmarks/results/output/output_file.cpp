#include "benchmarks/results/output/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>

#include "datasets/input_error.h"

namespace memberbench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot write {}: {}", path.string(), cause));
}

// A finished file beside its destination, removed again unless it is renamed.
class Draft {
 public:
  Draft(const fs::path& destination, std::string_view text)
      : path_(destination.parent_path() /
              fmt::format(".memberbench-{:08x}", std::random_device()())) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path_.c_str(), "wx"),
                                                               std::fclose);
    if (!file) refuse(destination, std::strerror(errno));
    if (std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
        std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) {
      const int error = errno;
      unlink(path_.c_str());
      refuse(destination, std::strerror(error));
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  // Returns false if `to` exists and may not be replaced.
  bool rename(const fs::path& to, bool replace) const {
    if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, to.c_str(), replace ? 0 : RENAME_NOREPLACE) ==
        0)
      return true;
    // Network file systems lack the flag, but their links are exclusive too.
    if (errno == EINVAL && link(path_.c_str(), to.c_str()) == 0) return true;
    if (errno != EEXIST) refuse(to, std::strerror(errno));
    return false;
  }

 private:
  fs::path path_;
};

}  // namespace

OutputFile::OutputFile(fs::path path, IfExists if_exists)
    : path_(std::move(path)), if_exists_(if_exists) {
  try {
    if (!path_.has_filename() || (fs::exists(path_) && !fs::is_regular_file(path_))) {
      refuse(path_, "it is not a regular file");
    }
    if (fs::is_symlink(path_)) path_ = fs::weakly_canonical(path_);
    if (path_.has_parent_path()) fs::create_directories(path_.parent_path());
  } catch (const fs::filesystem_error& error) {
    refuse(path_, error.code().message());
  }
  const Draft trial(path_, "\n");
}

fs::path OutputFile::write(std::string_view text) const {
  const Draft draft(path_, text);
  fs::path path = path_;
  for (int copy = 2; !draft.rename(path, if_exists_ == IfExists::replace); ++copy) {
    path.replace_filename(
        fmt::format("{}-{}{}", path_.stem().string(), copy, path_.extension().string()));
  }
  return path;
}

}  // namespace memberbench
