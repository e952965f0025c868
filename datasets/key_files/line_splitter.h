#pragma once

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace memberbench {

// Cuts text that arrives in blocks into lines, which end in LF, CRLF or CR.
class LineSplitter {
 public:
  // Calls `visit(line, number)` for each line that the block completes. The lines are valid until
  // the next call, if the block is.
  template <class Visit>
  void feed(std::string_view block, Visit visit) {
    // Copies of the members can stay in registers, whatever `visit` writes to.
    std::size_t number = number_;
    bool after_cr = after_cr_;
    std::size_t start = 0;
    for (std::size_t first = 0; first < block.size(); first += kChunk) {
      for (const std::size_t offset : find_breaks(block.substr(first, kChunk))) {
        const std::size_t end = first + offset;
        std::string_view line(block.data() + start, end - start);
        const bool follows_cr = std::exchange(after_cr, block[end] == '\r');
        if (std::exchange(start, end + 1) == 0) line = join(line);
        if (!follows_cr || !line.empty() || after_cr) visit(line, number++);
      }
    }
    number_ = number;
    after_cr_ = after_cr;
    unfinished_ += block.substr(start);
  }

  // Visits a last line that has no line break.
  template <class Visit>
  void finish(Visit visit) {
    if (!unfinished_.empty()) visit(std::string_view(unfinished_), number_);
  }

  // Drops all but the first `size` bytes that the unfinished line has so far.
  void shorten_unfinished(std::size_t size) {
    unfinished_.resize(std::min(unfinished_.size(), size));
  }

  // These describe the line that the blocks so far have left unfinished.
  std::size_t number() const { return number_; }
  std::size_t unfinished_bytes() const { return unfinished_.size(); }

 private:
  static constexpr std::size_t kChunk = 4096;
  static constexpr std::size_t kMaskBits = 64;

  static bool is_break(char byte) { return byte == '\n' || byte == '\r'; }

  // Returns a bit for each of 64 bytes, which is set for a CR or an LF.
  static std::uint64_t break_mask(const char* bytes) {
    std::uint64_t mask = 0;
#if defined(__SSE2__)
    for (std::size_t i = 0; i < kMaskBits; i += sizeof(__m128i)) {
      const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
      const __m128i breaks = _mm_or_si128(_mm_cmpeq_epi8(part, _mm_set1_epi8('\n')),
                                          _mm_cmpeq_epi8(part, _mm_set1_epi8('\r')));
      mask |= static_cast<std::uint64_t>(_mm_movemask_epi8(breaks)) << i;
    }
#else
    // Compilers vectorise the first loop. The product gathers the lowest bits of eight bytes.
    std::array<bool, kMaskBits> flags;
    for (std::size_t i = 0; i < kMaskBits; ++i) flags[i] = is_break(bytes[i]);
    using Words = std::array<std::uint64_t, 8>;
    for (const std::uint64_t word : std::bit_cast<Words>(flags))
      mask = mask >> 8 | (word * 0x0102040810204080 & 0xff00000000000000);
#endif
    return mask;
  }

  // Returns the offsets of the chunk's CRs and LFs. As in simdjson, it writes them eight at a time,
  // whether there are so many or not, so that no branch depends on the length of a line.
  std::span<const std::uint16_t> find_breaks(std::string_view chunk) {
    std::size_t count = 0;
    std::size_t at = 0;
    for (; at + kMaskBits <= chunk.size(); at += kMaskBits) {
      for (std::uint64_t mask = break_mask(&chunk[at]); mask != 0;) {
        for (int i = 0; i < 8; ++i, mask &= mask - 1) {
          breaks_[count] = at + std::countr_zero(mask | std::uint64_t{1} << 63);
          count += mask != 0;
        }
      }
    }
    for (; at < chunk.size(); ++at) {
      if (is_break(chunk[at])) breaks_[count++] = at;
    }
    return std::span(breaks_).first(count);
  }

  // Returns the unfinished line, now that its `end` has come.
  std::string_view join(std::string_view end) {
    joined_ = std::exchange(unfinished_, {});
    return joined_ += end;
  }

  std::array<std::uint16_t, kChunk + 1> breaks_;
  std::string unfinished_;
  std::string joined_;
  std::size_t number_ = 1;
  bool after_cr_ = false;
};

}  // namespace memberbench
