#include "benchmarks/system/shared_keys.h"

#include <sys/mman.h>

#include <array>

namespace memberbench {
namespace {

// The file holds these two counts, then the offsets, the truth and the bytes.
using Counts = std::array<std::uint64_t, 2>;

template <class T>
void write_all(const Descriptor& file, std::span<const T> items) {
  for (auto bytes = std::as_bytes(items); !bytes.empty();) {
    bytes =
        bytes.subspan(checked(write(file.get(), bytes.data(), bytes.size()), "sharing the keys"));
  }
}

}  // namespace

Descriptor share_keys(KeySpan keys, std::span<const std::uint64_t> truth) {
  Descriptor file(checked(memfd_create("memberbench-keys", 0), "memfd_create"));
  write_all<std::uint64_t>(file, Counts{keys.offsets.size(), truth.size()});
  write_all(file, keys.offsets);
  write_all(file, truth);
  write_all<char>(file, {keys.bytes, keys.offsets.back()});
  return file;
}

SharedKeys::SharedKeys(int descriptor)
    : size_(checked(lseek(descriptor, 0, SEEK_END), "lseek")),
      // Populated now, so that no build pays for the page faults or is charged for the pages.
      mapping_(mmap(nullptr, size_, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor, 0)) {
  checked(mapping_ == MAP_FAILED ? -1 : 0, "mapping the keys");
  const auto* words = static_cast<const std::uint64_t*>(mapping_);
  keys.offsets = {words + Counts().size(), words[0]};
  truth = {keys.offsets.data() + keys.offsets.size(), words[1]};
  keys.bytes = reinterpret_cast<const char*>(truth.data() + truth.size());
}

SharedKeys::~SharedKeys() { munmap(mapping_, size_); }

}  // namespace memberbench
