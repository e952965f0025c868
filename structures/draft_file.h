#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "options.h"

namespace memberbench {

// A file cannot be read or written, or is not what it should be. The message is one line that names
// the file and the cause.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A finished file beside its destination, which is removed again unless it takes that place. So a
// reader finds the old file or the new one whole, even after a crash. It throws FileError.
class DraftFile {
 public:
  // Writes the pieces, end to end. If the destination is a symbolic link, it stands for its target.
  DraftFile(const std::filesystem::path& destination, std::span<const std::string_view> pieces)
      : DraftFile(destination) {
    for (std::string_view rest : pieces) {
      while (!rest.empty()) {
        const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
        check(written >= 0 || errno == EINTR);
        if (written > 0) rest.remove_prefix(static_cast<std::size_t>(written));
      }
    }
    check(::fsync(descriptor_) == 0);
  }

  DraftFile(const DraftFile&) = delete;

  ~DraftFile() {
    ::close(descriptor_);
    ::unlink(path_.c_str());
  }

  const std::filesystem::path& path() const { return path_; }

  // Gives the draft the name of its destination, and waits until the disk has that too.
  void replace_destination() const {
    check(::rename(path_.c_str(), destination_.c_str()) == 0);
    // Not every folder can be read, and not every file system can sync one.
    if (const int folder = ::open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
      ::fsync(folder);
      ::close(folder);
    }
  }

 private:
  explicit DraftFile(const std::filesystem::path& destination) : name_(destination.string()) {
    std::error_code error;
    destination_ = std::filesystem::absolute(destination, error);
    if (!error) destination_ = std::filesystem::weakly_canonical(destination_, error);
    if (error) refuse(error.message());
    struct stat old {};
    const bool exists = ::stat(destination_.c_str(), &old) == 0;
    if (!destination_.has_filename() || (exists && !S_ISREG(old.st_mode)))
      refuse("it is not a regular file");

    path_ = destination_.parent_path() / (".memberbench-" + std::to_string(detail::random_word()));
    descriptor_ =
        ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    check(descriptor_ >= 0);
    if (!exists) return;
    // Those who could read the old file can read the new one, and no others.
    const bool keeps_group = ::fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                             ::fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) == 0;
    ::fchmod(descriptor_, old.st_mode & (keeps_group ? 0777 : 0707));
  }

  void check(bool succeeded) const {
    if (!succeeded) refuse(std::generic_category().message(errno));
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw FileError("cannot write " + name_ + ": " + cause);
  }

  std::string name_;  // This is the destination as the caller gave it.
  std::filesystem::path destination_;
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace memberbench
