#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace memberbench::detail {

// Asks the kernel to back the memory with huge pages, in which random reads of a large table are
// faster. It is only a request, and may be refused.
inline void request_huge_pages([[maybe_unused]] const void* memory,
                               [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  if (bytes < skipped + kHugePage) return;
  madvise(const_cast<char*>(static_cast<const char*>(memory)) + skipped,
          (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

// Returns what glibc's allocator takes for a block of this size, with its header and rounding.
inline std::size_t heap_bytes(std::size_t size) {
  return size == 0 ? 0 : std::max<std::size_t>((size + 8 + 15) / 16 * 16, 32);
}

inline std::size_t heap_bytes(const std::string& text) {
  return text.capacity() > std::string().capacity() ? heap_bytes(text.capacity() + 1) : 0;
}

// An array that a structure looks keys up in. It either owns its items, or borrows them from a
// saved file. Borrowed items are read-only: own() must be called before writable().
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  // Makes this many items, with all their bytes zero.
  explicit Buffer(std::size_t size) : Buffer(uninitialised(size)) { std::fill_n(data_, size, T{}); }

  // Borrows the items. `lender` keeps them alive, unless it is null.
  Buffer(std::span<const T> items, std::shared_ptr<const void> lender)
      : data_(const_cast<T*>(items.data())),
        size_(items.size()),
        lender_(std::move(lender)),
        is_borrowed_(true) {}

  // A copy borrows too only if it can keep the items alive.
  Buffer(const Buffer& other)
      : Buffer(other.lender_ ? Buffer(other.items(), other.lender_) : copy_of(other.items())) {}

  Buffer(Buffer&& other) noexcept { swap(other); }

  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }

  ~Buffer() {
    if (!is_borrowed_ && data_ != nullptr) ::operator delete(data_, kAlignment);
  }

  static Buffer uninitialised(std::size_t size) {
    if (size > PTRDIFF_MAX / sizeof(T)) throw std::bad_array_new_length();
    Buffer buffer;
    if (size == 0) return buffer;
    buffer.data_ = static_cast<T*>(::operator new(size * sizeof(T), kAlignment));
    buffer.size_ = size;
    request_huge_pages(buffer.data_, size * sizeof(T));
    return buffer;
  }

  static Buffer copy_of(std::span<const T> items) {
    Buffer copy = uninitialised(items.size());
    std::ranges::copy(items, copy.data_);
    return copy;
  }

  // Borrows constant zeros, so that an empty structure needs no allocation.
  template <std::size_t kSize>
  static Buffer zeros() {
    static constexpr std::array<T, kSize> kZeros{};
    return {kZeros, std::shared_ptr<const void>(std::shared_ptr<void>(), &kZeros)};
  }

  std::size_t size() const { return size_; }
  const T* data() const { return data_; }
  std::span<const T> items() const { return {data_, size_}; }
  const T& operator[](std::size_t i) const { return items()[i]; }
  std::size_t memory_bytes() const { return heap_bytes(size_ * sizeof(T)); }

  bool is_borrowed() const { return is_borrowed_; }
  void own() {
    if (is_borrowed_) *this = copy_of(items());
  }
  std::span<T> writable() { return {data_, size_}; }
  // Returns one of the buffer's own items, so that it can be changed.
  T& writable(const T& item) { return data_[&item - data_]; }

  // Sets every byte to zero.
  void clear() {
    if (is_borrowed_) *this = uninitialised(size_);
    std::fill_n(data_, size_, T{});
  }

 private:
  // An item of two cache lines is aligned to both, since CPUs fetch such pairs together.
  static constexpr std::align_val_t kAlignment{sizeof(T)};

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(lender_, other.lender_);
    std::swap(is_borrowed_, other.is_borrowed_);
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::shared_ptr<const void> lender_;
  bool is_borrowed_ = false;
};

}  // namespace memberbench::detail
