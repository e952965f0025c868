#pragma once

// How a CompactSet packs keys of one length into records of fewer bytes.
//
// Each byte becomes a digit, which is its number in an alphabet. Each position keeps as many of its
// digit's low bits as vary between the keys: 6 in usernames, 4 in hex, and none in a shared prefix
// or at a UUID's dashes. The other bits must be those of one reference key. A key that has another
// byte or differs in another bit does not fit the code.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../bytes.h"
#include "../simd/dispatch.h"

namespace memberbench::detail {

// A set of bytes, with one run of consecutive ones for each value of their high four bits. Those
// bits index the arrays, so that vector shuffles can number 16 bytes at once.
struct Alphabet {
  Bytes16 first_byte;   // It has other high bits if the run is empty.
  Bytes16 last_offset;  // This is the run's last byte, less its first.
  Bytes16 first_digit;

  bool has(std::uint8_t byte) const { return offset_of(byte) <= last_offset[byte >> 4]; }
  std::uint8_t digit_of(std::uint8_t byte) const {
    return static_cast<std::uint8_t>(first_digit[byte >> 4] + offset_of(byte));
  }

 private:
  std::uint8_t offset_of(std::uint8_t byte) const {
    return static_cast<std::uint8_t>(byte - first_byte[byte >> 4]);
  }
};

// A key is read in blocks of 32 bytes, some of which repeat others. Each word of a block becomes a
// whole number of the record's bytes. The reference key's record is all zeros.
class KeyCode {
 public:
  static constexpr std::size_t kShortestKey = 4;
  // Keys of up to this length are called short. They fill only the first two words of one block.
  static constexpr std::size_t kLongestShortKey = 16;

  // `widths` has the number of bits that each position keeps, from 0 to 8.
  KeyCode(const Alphabet& alphabet, std::string_view reference,
          std::span<const std::uint8_t> widths)
      : alphabet_(alphabet), length_(reference.size()), earlier_((length_ - 1) / kBlock) {
    for_each_position([&](std::size_t position, std::size_t index, std::size_t column) {
      Block& block = index < earlier_.size() ? earlier_[index] : last_;
      const auto kept = static_cast<std::uint8_t>((1U << widths[position]) - 1);
      block.reference[column] = alphabet.digit_of(static_cast<std::uint8_t>(reference[position]));
      block.fixed[column] = static_cast<std::uint8_t>(~kept);
      block.words[column / 8].kept |= std::uint64_t{kept} << column % 8 * 8;
    });
    for (Block& block : earlier_) lay_out(block);
    lay_out(last_);
  }

  std::size_t key_length() const { return length_; }
  std::size_t record_size() const { return record_size_; }
  // Returns how many bytes of a short key's record come from its first word.
  std::size_t first_word_size() const { return last_.words[1].offset; }
  std::size_t memory_bytes() const { return earlier_.size() * sizeof(Block); }

  // Sets the two parts of a short key's record, and returns whether the key fits.
  template <class Simd>
  MEMBERBENCH_INLINE bool encode_short(std::string_view key, Words& parts) const {
    using Quarters = std::uint32_t __attribute__((vector_size(16)));
    const auto [a, b, c, d] = four_pieces(key.data(), key.size());
    auto digits = reinterpret_cast<Bytes16>(Quarters{a, b, c, d});
    Bytes16 misfits{};
    to_digits<Simd>(digits, last_, misfits);
    const auto words = reinterpret_cast<Vector16>(digits);
    parts = {Simd::gather_bits(words[0], last_.words[0].kept),
             Simd::gather_bits(words[1], last_.words[1].kept)};
    return Simd::is_zero(misfits);
  }

  // Returns whether a long key has this record, and says whether it fits at all. It reads up to
  // 8 bytes beyond the record, and takes no branch on it.
  template <class Simd>
  MEMBERBENCH_INLINE bool matches_long(std::string_view key, const char* record, bool& fits) const {
    std::uint64_t difference = 0;
    fits = encode_long<Simd>(key, [&](std::uint64_t part, const Word& word) {
      difference |= (load<std::uint64_t>(record + word.offset) ^ part) & word.part_mask;
    });
    return difference == 0;
  }

  // Writes the key's record and up to 8 bytes beyond it, and returns whether the key fits. For a
  // short key it also sets `parts`.
  template <class Simd>
  MEMBERBENCH_INLINE bool write(std::string_view key, char* record, Words& parts) const {
    if (key.size() > kLongestShortKey)
      return encode_long<Simd>(
          key, [&](std::uint64_t part, const Word& word) { store(record + word.offset, part); });
    const bool fits = encode_short<Simd>(key, parts);
    store(record, parts.low);
    store(record + first_word_size(), parts.high);
    return fits;
  }

  // Turns records back into keys.
  class Decoder {
   public:
    explicit Decoder(const KeyCode& code) : code_(code), key_(code.length_, '\0') {
      for (unsigned each = 0; each < 256; ++each) {
        const auto byte = static_cast<std::uint8_t>(each);
        if (code.alphabet_.has(byte))
          bytes_[code.alphabet_.digit_of(byte)] = static_cast<char>(byte);
      }
    }

    // The view is valid until the next call. A null record stands for the reference key.
    std::string_view key_of(const char* record) {
      const Word* current = nullptr;
      std::uint64_t bits = 0;
      code_.for_each_position([&](std::size_t position, std::size_t index, std::size_t column) {
        const Block& block = code_.block_at(index);
        const Word& word = block.words[column / 8];
        if (std::exchange(current, &word) != &word && record != nullptr)
          bits = load<std::uint64_t>(record + word.offset);
        const auto kept = static_cast<std::uint8_t>(~block.fixed[column]);
        key_[position] = bytes_[block.reference[column] ^ (bits & kept)];
        bits >>= std::bit_width(kept);
      });
      return key_;
    }

   private:
    const KeyCode& code_;
    std::array<char, 256> bytes_{};
    std::string key_;
  };

  // Appends what the constructor needs: the alphabet, the reference key and the widths.
  void describe(std::string& to) const {
    to.append(reinterpret_cast<const char*>(&alphabet_), sizeof alphabet_);
    to += Decoder(*this).key_of(nullptr);
    const std::size_t widths = to.size();
    to.resize(widths + length_);
    for_each_position([&](std::size_t position, std::size_t index, std::size_t column) {
      to[widths + position] = static_cast<char>(8 - std::popcount(block_at(index).fixed[column]));
    });
  }

  // Removes such a description from the start of `text`, and returns its code if it is valid.
  static std::optional<KeyCode> take_from(std::string_view& text, std::size_t length) {
    const std::size_t size = sizeof(Alphabet) + 2 * length;
    if (text.size() < size) return std::nullopt;
    const std::string_view own = std::exchange(text, text.substr(size));
    const std::span widths(reinterpret_cast<const std::uint8_t*>(own.data()) + size - length,
                           length);
    if (std::ranges::max(widths) > 8) return std::nullopt;
    return KeyCode(load<Alphabet>(own.data()), own.substr(sizeof(Alphabet), length), widths);
  }

 private:
  static constexpr std::size_t kBlock = 32;

  // These describe the part of a record that comes from eight columns of a block.
  struct Word {
    std::uint64_t kept = 0;
    std::uint64_t part_mask = 0;
    std::size_t offset = 0;
  };

  // A column that repeats an earlier one has neither fixed nor kept bits.
  struct Block {
    std::array<std::uint8_t, kBlock> reference{};
    std::array<std::uint8_t, kBlock> fixed{};
    std::array<Word, 4> words;
  };

  const Block& block_at(std::size_t index) const {
    return index < earlier_.size() ? earlier_[index] : last_;
  }

  void lay_out(Block& block) {
    for (Word& word : block.words) {
      const auto bytes = static_cast<std::size_t>(std::popcount(word.kept) + 7) / 8;
      word.offset = std::exchange(record_size_, record_size_ + bytes);
      word.part_mask = bytes == 0 ? 0 : UINT64_MAX >> (64 - 8 * bytes);
    }
  }

  // Calls visit(position in the key, block, column) once for each position, in the order of
  // columns.
  template <class Visit>
  void for_each_position(Visit visit) const {
    std::size_t columns = 0;
    std::size_t next = 0;
    const auto visit_run = [&](std::size_t start, std::size_t count) {
      for (std::size_t position = start; position < start + count; ++position, ++columns) {
        // The four pieces of a key of 16 bytes are out of order, but do not overlap.
        if (position < next && length_ != 16) continue;
        visit(position, columns / kBlock, columns % kBlock);
        next = position + 1;
      }
    };
    if (length_ > kLongestShortKey)
      return for_each_piece(length_, [&](std::size_t at) { visit_run(at, 16); });
    const std::size_t step = length_ / 8 * 4;
    for (const std::size_t at : {std::size_t{0}, step, length_ - step - 4, length_ - 4})
      visit_run(at, 4);
  }

  // Turns 16 or 32 bytes into their digits, xored with the reference key's. It sets some bit of
  // `misfits` if they do not fit.
  template <class Simd, class Bytes>
  MEMBERBENCH_INLINE void to_digits(Bytes& bytes, const Block& block, Bytes& misfits) const {
    const Bytes runs = bytes >> 4;
    Bytes first_bytes{}, last_offsets{}, first_digits{}, reference{}, fixed{};
    Simd::look_up(alphabet_.first_byte, runs, first_bytes);
    Simd::look_up(alphabet_.last_offset, runs, last_offsets);
    Simd::look_up(alphabet_.first_digit, runs, first_digits);
    std::memcpy(&reference, block.reference.data(), sizeof reference);
    std::memcpy(&fixed, block.fixed.data(), sizeof fixed);
    const Bytes offsets = bytes - first_bytes;
    bytes = (offsets + first_digits) ^ reference;
    misfits |= ((offsets < last_offsets ? offsets : last_offsets) ^ offsets) | (bytes & fixed);
  }

  template <class Simd, class Take>
  MEMBERBENCH_INLINE void encode_block(const char* low, const char* high, const Block& block,
                                       Bytes32& misfits, Take take) const {
    using Four = std::uint64_t __attribute__((vector_size(32)));
    Bytes32 digits{};
    Simd::join(low, high, digits);
    to_digits<Simd>(digits, block, misfits);
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i)
      take(Simd::gather_bits(reinterpret_cast<Four>(digits)[i], block.words[i].kept),
           block.words[i]);
  }

  // It reads the key as for_each_piece() does.
  template <class Simd, class Take>
  MEMBERBENCH_INLINE bool encode_long(std::string_view key, Take take) const {
    Bytes32 misfits{};
    const std::size_t last = std::max(key.size(), kBlock) - kBlock;
    const Block* block = earlier_.data();
    for (std::size_t at = 0; at < last; at += kBlock)
      encode_block<Simd>(&key[at], &key[at + 16], *block++, misfits, take);
    encode_block<Simd>(&key[last], &key[key.size() - 16], last_, misfits, take);
    return Simd::is_zero(misfits);
  }

  Alphabet alphabet_;
  Block last_;
  std::size_t length_;
  std::vector<Block> earlier_;
  std::size_t record_size_ = 0;
};

}  // namespace memberbench::detail
