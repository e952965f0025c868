#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "../../keys.h"
#include "../bytes.h"
#include "../storage/buffer.h"
#include "atomics.h"

namespace memberbench::detail {

// The bytes of long keys, each in a block of whole words. A reader may still be comparing a key
// that has just been erased. So a block is never freed, but is kept for the next key of its size,
// and its words are written atomically.
class KeyBlocks {
 public:
  // Returns a block that holds the key, which has at least 8 bytes.
  std::uint64_t* store(std::string_view key) {
    std::uint64_t* block = take(key.size());
    for_each_word(key, [&](std::size_t i, std::uint64_t word) { atomic_write(block[i], word); });
    return block;
  }

  // Takes back the block of a key of this length. Another KeyBlocks may have given it out.
  void release(std::uint64_t* block, std::size_t length) {
    std::uint64_t*& first_free = free_[size_class(length).number];
    atomic_write(block[0], std::bit_cast<std::uint64_t>(first_free));
    first_free = block;
  }

  // Compares a key with a block that is large enough for it, and that may be changing.
  static bool holds(const std::uint64_t* block, std::string_view key) {
    std::uint64_t difference = 0;
    for_each_word(key, [&](std::size_t i, std::uint64_t word) {
      difference |= atomic_read(block[i]) ^ word;
    });
    return difference == 0;
  }

  std::size_t memory_bytes() const {
    return chunk_bytes_ + heap_bytes(chunks_.capacity() * sizeof(Chunk));
  }

 private:
  using Chunk = Buffer<std::uint64_t>;

  struct SizeClass {
    std::size_t number;
    std::size_t words;
  };

  // Up to 16 words, each size is a class. From there on, each doubling has eight classes.
  static constexpr SizeClass size_class(std::size_t length) {
    const std::size_t last_word = (length - 1) / 8;
    const auto shift = static_cast<std::size_t>(std::bit_width(last_word / 16));
    return {8 * shift + (last_word >> shift), ((last_word >> shift) + 1) << shift};
  }

  // The last word is filled up with zeros.
  template <class Visit>
  static void for_each_word(std::string_view key, Visit visit) {
    const std::size_t last = (key.size() - 1) / 8;
    for (std::size_t i = 0; i < last; ++i) visit(i, load<std::uint64_t>(key.data() + 8 * i));
    visit(last, load<std::uint64_t>(key.data() + key.size() - 8) >> -key.size() % 8 * 8);
  }

  std::uint64_t* take(std::size_t length) {
    const auto [number, words] = size_class(length);
    if (std::uint64_t* block = free_[number]) {
      free_[number] = std::bit_cast<std::uint64_t*>(block[0]);
      return block;
    }
    if (unused_ < words) {
      // A chunk adds a sixteenth, in whole blocks, since the next keys are often as long as this.
      const std::size_t blocks = (chunk_bytes_ / 16 + 512) / (8 * words) + 1;
      chunks_.push_back(Chunk::uninitialised(blocks * words));
      chunk_bytes_ += chunks_.back().memory_bytes();
      unused_ = chunks_.back().size();
    }
    return &chunks_.back().writable()[unused_ -= words];
  }

  static constexpr std::size_t kClasses = 8 * (std::bit_width(kMaxKeyLength / 8 / 16) + 2);

  // Each class has a list of free blocks, which are linked by their first words.
  std::array<std::uint64_t*, kClasses> free_{};
  std::vector<Chunk> chunks_;
  std::size_t chunk_bytes_ = 0;
  std::size_t unused_ = 0;  // words at the start of the last chunk
};

}  // namespace memberbench::detail
