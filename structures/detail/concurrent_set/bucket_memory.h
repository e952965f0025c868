#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "../storage/buffer.h"

namespace memberbench::detail {

// Gives out arrays of zeroed buckets, which last as long as it does. Each is too small for a huge
// page of its own, so those of a large table are cut from huge pages that they share.
template <class Bucket>
class BucketMemory {
 public:
  explicit BucketMemory(std::size_t expected_bytes) : expected_bytes_(expected_bytes) {}

  // The size in bytes must divide that of a huge page.
  std::span<Bucket> take(std::size_t buckets) {
    if (std::max(bytes_, expected_bytes_) < kLargeTable) {
      bytes_ += arrays_.emplace_back(buckets).memory_bytes();
      return arrays_.back().writable();
    }
    if (unused_.size() < buckets) {
      unused_ = {pages_.emplace_back(map_page()).get(), kHugePage / sizeof(Bucket)};
      bytes_ += kHugePage;
    }
    return std::exchange(unused_, unused_.subspan(buckets)).first(buckets);
  }

  std::size_t memory_bytes() const {
    return bytes_ + heap_bytes(arrays_.capacity() * sizeof(Buffer<Bucket>)) +
           heap_bytes(pages_.capacity() * sizeof(Page));
  }

 private:
  static constexpr std::size_t kHugePage = 2 << 20;
  // In a smaller table, the unused end of a page would be too large a share.
  static constexpr std::size_t kLargeTable = 4 * kHugePage;

  struct Unmap {
    void operator()(Bucket* page) const { munmap(page, kHugePage); }
  };
  using Page = std::unique_ptr<Bucket, Unmap>;

  // It maps two pages' worth, and keeps the highest whole page. That one touches the page before,
  // so the kernel joins their mappings. An aligned operator new would keep all of the padding.
  static Page map_page() {
    void* mapped =
        mmap(nullptr, 2 * kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    const std::size_t after = reinterpret_cast<std::uintptr_t>(mapped) % kHugePage;
    char* page = static_cast<char*>(mapped) + (kHugePage - after);
    munmap(mapped, kHugePage - after);
    if (after > 0) munmap(page + kHugePage, after);
    request_huge_pages(page, kHugePage);
    return Page(reinterpret_cast<Bucket*>(page));
  }

  std::vector<Buffer<Bucket>> arrays_;
  std::vector<Page> pages_;
  std::span<Bucket> unused_;  // the end of the last page
  std::size_t bytes_ = 0;
  std::size_t expected_bytes_;
};

}  // namespace memberbench::detail
