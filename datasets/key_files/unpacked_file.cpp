#include "datasets/key_files/unpacked_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "datasets/input_error.h"

namespace memberbench {
namespace {

// The longest that the record which ends a zip archive can be, with its comment.
constexpr std::size_t kBlockSize = 22 + 65535;

// libarchive's "all" would add formats that it takes plain lists for, such as mtree and uuencode.
void support_formats(archive* reader) {
  for (const auto support :
       {archive_read_support_filter_bzip2, archive_read_support_filter_compress,
        archive_read_support_filter_lz4, archive_read_support_filter_lzip,
        archive_read_support_filter_lzma, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_7zip,
        archive_read_support_format_empty, archive_read_support_format_rar,
        archive_read_support_format_rar5, archive_read_support_format_raw,
        archive_read_support_format_tar, archive_read_support_format_zip_streamable}) {
    support(reader);
  }
  // Its own gzip filter ignores the checksum, and so reads a damaged file as other keys.
  archive_read_support_filter_program_signature(reader, "/bin/sh -c \"command -p gzip -d 2>&-\"",
                                                "\x1f\x8b\x08", 3);
  // Without this, it would stop at a tar's end mark, short of the checksum and of any other data.
  archive_read_set_options(reader, "tar:read_concatenated_archives");
}

// macOS adds such files to every archive that it makes.
bool is_finder_data(const std::filesystem::path& member) {
  return member.filename().string().starts_with("._") || member.filename() == ".DS_Store";
}

template <class Number>
std::uint64_t number_at(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number, offset);
  return number;
}

// libarchive reads a zip no further than to its directory. This returns whether a file of `size`
// bytes is as long as the "end of central directory" record in its `last` bytes says.
bool is_one_zip(std::string_view last, std::uint64_t size) {
  constexpr std::size_t kRecordSize = 22;
  constexpr std::size_t kZip64RecordsSize = 76;
  const std::string_view record = last.substr(std::min(last.rfind("PK\5\6"), last.size()));
  if (record.size() < kRecordSize ||
      record.size() != kRecordSize + number_at<std::uint16_t>(record, 20))
    return false;
  const std::uint64_t directory_start = number_at<std::uint32_t>(record, 16);
  const std::uint64_t gap =
      size - record.size() - directory_start - number_at<std::uint32_t>(record, 12);
  return gap == 0 || gap == kZip64RecordsSize || directory_start == UINT32_MAX;
}

// A 7z archive's first 32 bytes give the place and size of its last part.
bool is_one_7z(std::FILE* file) {
  std::string header(32, '\0');
  if (pread(fileno(file), header.data(), header.size(), 0) < 0 || fseeko(file, 0, SEEK_END) != 0)
    return false;
  return header.size() + number_at<std::uint64_t>(header, 12) +
             number_at<std::uint64_t>(header, 20) ==
         static_cast<std::uint64_t>(ftello(file));
}

}  // namespace

UnpackedFile::UnpackedFile(const std::string& path)
    : path_(path == "-" ? "standard input" : path),
      content_name_(path),
      file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"),
            std::fclose),
      packed_(kBlockSize, '\0'),
      archive_(archive_read_new(), archive_read_free) {
  if (!file_) fail(std::strerror(errno));
  support_formats(archive_.get());
  archive_read_set_callback_data(archive_.get(), this);
  archive_read_set_read_callback(archive_.get(), [](archive*, void* self, const void** block) {
    return static_cast<UnpackedFile*>(self)->read_packed(block);
  });
  archive_read_set_seek_callback(
      archive_.get(), [](archive*, void* self, la_int64_t offset, int whence) -> la_int64_t {
        std::FILE* file = static_cast<UnpackedFile*>(self)->file_.get();
        return fseeko(file, offset, whence) == 0 ? ftello(file) : ARCHIVE_FATAL;
      });
  if (archive_read_open1(archive_.get()) != ARCHIVE_OK) fail_to_unpack();
  has_member_ = find_member();
  at_end_ = !has_member_;
}

std::int64_t UnpackedFile::read_packed(const void** block) {
  // An endless run of zeros would pass for a tar's padding.
  constexpr std::int64_t kMostBeforeMember = 64 << 20;
  if (!has_member_ && packed_bytes_read_ > kMostBeforeMember) {
    archive_set_error(archive_.get(), EINVAL, "it is not text, and its first 64 MiB hold no file");
    return -1;
  }
  const std::size_t size = std::fread(packed_.data(), 1, packed_.size(), file_.get());
  if (std::ferror(file_.get()) != 0) {
    archive_set_error(archive_.get(), errno, "%s", std::strerror(errno));
    return -1;
  }
  last_packed_bytes_.erase(0, std::max(last_packed_bytes_.size() + size, kBlockSize) - kBlockSize);
  last_packed_bytes_.append(packed_, 0, size);
  packed_bytes_read_ += static_cast<std::int64_t>(size);
  *block = packed_.data();
  return static_cast<std::int64_t>(size);
}

bool UnpackedFile::find_member() {
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return false;
    // A warning here is about the member's name or owner, not its data.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_to_unpack();
    const char* name = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) != AE_IFREG || (name != nullptr && is_finder_data(name)))
      continue;
    if (archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW) {
      content_name_ = name == nullptr ? "" : name;
    } else if (archive_filter_count(archive_.get()) > 1) {
      content_name_ = std::filesystem::path(content_name_).stem();
    }
    return true;
  }
}

std::string_view UnpackedFile::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (!at_end_ && filled < buffer.size()) {
    const la_ssize_t size =
        archive_read_data(archive_.get(), &buffer[filled], buffer.size() - filled);
    if (size < 0) fail_to_unpack();
    filled += size;
    if (size > 0) continue;
    check_no_other_member();
    check_nothing_left_over();
  }
  return {buffer.data(), filled};
}

void UnpackedFile::check_no_other_member() {
  if (std::exchange(at_end_, true) || archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) return;
  if (!find_member()) return;
  fail(
      "this is an archive of several files, or a spreadsheet workbook; unpack the file with the "
      "keys, or save them as CSV");
}

void UnpackedFile::check_nothing_left_over() {
  const int format = archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK;
  const bool is_compressed = archive_filter_count(archive_.get()) > 1;
  const void* block = nullptr;
  bool is_whole = true;
  if (format == ARCHIVE_FORMAT_ZIP && !is_compressed) {
    while (read_packed(&block) > 0) {
    }
    is_whole = is_one_zip(last_packed_bytes_, packed_bytes_read_);
  } else if (format == ARCHIVE_FORMAT_7ZIP) {
    is_whole = is_one_7z(file_.get());
  } else if (format != ARCHIVE_FORMAT_ZIP && is_compressed) {
    is_whole =
        read_packed(&block) == 0 && archive_filter_bytes(archive_.get(), -1) == packed_bytes_read_;
  }
  if (!is_whole) fail("other data follows the end of its compressed data");
}

void UnpackedFile::refuse(std::string_view cause) {
  check_no_other_member();
  fail(cause);
}

void UnpackedFile::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", path_, cause));
}

void UnpackedFile::fail_to_unpack() const {
  const char* error = archive_error_string(archive_.get());
  const std::string_view detail = error == nullptr ? "no cause is given" : error;
  if (std::ferror(file_.get()) != 0) fail(detail);
  fail(fmt::format("it cannot be unpacked: it is cut short, damaged or followed by other data ({})",
                   detail.starts_with("Child process") ? "says gzip" : detail));
}

}  // namespace memberbench
