#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "detail/bytes.h"
#include "detail/storage/buffer.h"
#include "detail/storage/format.h"
#include "draft_file.h"
#include "hash.h"
#include "pipeline.h"

namespace memberbench {

namespace detail {
class FileReader;
}

// What was done to the keys before they were added. A file records it, because queries must get the
// same treatment. `folded` stands for fold_case(), and the later ones for decode_key() in
// key_types.h. Files hold these numbers, so a new form goes last.
enum class KeyForm : std::uint8_t { as_given, folded, hex, uuid, u64 };

// The bytes of a saved structure, whose header and checksum have been checked. A structure's open()
// takes one. Each way to make it throws FileError if they are cut short, damaged or foreign.
class SavedFile {
 public:
  // Maps the file. It may be renamed over or removed meanwhile, but must not be written to.
  static SavedFile map(const std::filesystem::path& path) {
    SavedFile file(path.string());
    file.map_bytes();
    file.check();
    return file;
  }

  // Reads the file into memory, after which anything may happen to it.
  static SavedFile read(const std::filesystem::path& path) {
    SavedFile file(path.string());
    file.read_bytes();
    file.check();
    return file;
  }

  // Uses the caller's bytes in place. They must outlive the structure, and not change. If they do
  // not start at a multiple of 64, they are copied.
  static SavedFile view(std::span<const std::byte> bytes) {
    SavedFile file("these bytes");
    file.bytes_ = {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    if (reinterpret_cast<std::uintptr_t>(bytes.data()) % kCacheLine != 0)
      std::ranges::copy(bytes, reinterpret_cast<std::byte*>(file.allocate(bytes.size())));
    file.check();
    return file;
  }

  // Returns the name of the structure, such as "packed_set" or "blocked_bloom+radix_trie".
  std::string_view kind() const { return text_at(sizeof(Header)); }
  KeyForm key_form() const { return static_cast<KeyForm>(header().key_form); }
  std::uint64_t version() const { return header().version; }
  std::size_t file_bytes() const { return bytes_.size(); }

 private:
  friend detail::FileReader;
  using Header = detail::FileHeader;

  explicit SavedFile(std::string name) : name_(std::move(name)) {}

  [[noreturn]] void refuse(const std::string& cause) const {
    throw FileError("cannot open " + name_ + ": " + cause);
  }

  [[noreturn]] void refuse_for_errno() const { refuse(std::generic_category().message(errno)); }

  // Calls use(descriptor, size) with the open file, unless it is empty.
  template <class Use>
  void with_file(Use use) const {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    int descriptor = ::open(name_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) refuse_for_errno();
    const std::unique_ptr<int, void (*)(int*)> closer(&descriptor,
                                                      [](int* open) { ::close(*open); });
    struct stat status {};
    if (::fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
      refuse("it is not a regular file");
    if (status.st_size > 0) use(descriptor, static_cast<std::size_t>(status.st_size));
  }

  void map_bytes() {
    with_file([this](int descriptor, std::size_t size) {
      void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
      if (start == MAP_FAILED) refuse_for_errno();
      owner_ = std::shared_ptr<void>(start, [size](void* mapping) { ::munmap(mapping, size); });
      bytes_ = {static_cast<const char*>(start), size};
      detail::request_huge_pages(start, size);
    });
  }

  void read_bytes() {
    with_file([this](int descriptor, std::size_t size) {
      char* const start = allocate(size);
      for (std::size_t done = 0; done < size;) {
        const ssize_t more = ::read(descriptor, start + done, size - done);
        if (more < 0 && errno != EINTR) refuse_for_errno();
        if (more == 0) refuse("it was cut short while it was being read");
        if (more > 0) done += static_cast<std::size_t>(more);
      }
    });
  }

  // Makes the file's bytes its own, and returns them to be filled in.
  char* allocate(std::size_t size) {
    using Block = std::array<char, detail::kArrayAlignment>;
    const auto blocks = std::make_shared<detail::Buffer<Block>>(
        detail::Buffer<Block>::uninitialised(size / sizeof(Block) + 1));
    char* const start = reinterpret_cast<char*>(blocks->writable().data());
    bytes_ = {start, size};
    owner_ = blocks;
    return start;
  }

  Header header() const { return detail::load<Header>(bytes_.data()); }

  void check() const {
    using std::to_string;
    const std::string_view magic(Header::kMagic.data(), Header::kMagic.size());
    if (bytes_.empty()) refuse("it is empty");
    if (!magic.starts_with(bytes_.substr(0, magic.size())))
      refuse("it is not a structure that memberbench saved");
    if (bytes_.size() < sizeof(Header)) refuse("it is cut short");
    if (version() == 0 || version() > Header::kVersion) {
      refuse("it has version " + to_string(version()) +
             " of the format, so it is damaged or needs a later memberbench");
    }
    if (header().file_bytes != bytes_.size()) {
      refuse("it is cut short or damaged: it has " + to_string(bytes_.size()) +
             " bytes, and should have " + to_string(header().file_bytes));
    }
    if (xxh3(bytes_.substr(detail::kChecksummedFrom)) != header().checksum)
      refuse("it is damaged: its checksum does not match");
    require(header().key_form <= static_cast<std::uint64_t>(KeyForm::u64) && !kind().empty());
  }

  void require(bool is_consistent) const {
    if (!is_consistent) refuse("it is damaged: its parts do not fit together");
  }

  std::string_view bytes_at(std::size_t offset, std::uint64_t size) const {
    require(offset <= bytes_.size() && size <= bytes_.size() - offset);
    return bytes_.substr(offset, size);
  }

  std::uint64_t number_at(std::size_t offset) const {
    return detail::load<std::uint64_t>(bytes_at(offset, sizeof(std::uint64_t)).data());
  }

  // A text is a short, printable name, so it is safe to put in a message.
  std::string_view text_at(std::size_t offset) const {
    const std::string_view text = bytes_at(offset + sizeof(std::uint64_t), number_at(offset));
    require(text.size() <= 255 &&
            std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; }));
    return text;
  }

  std::string name_;
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;  // This is null for the caller's bytes.
};

}  // namespace memberbench
