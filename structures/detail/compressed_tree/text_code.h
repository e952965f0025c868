#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../../keys.h"
#include "../storage/buffer.h"
#include "../storage/file_reader.h"
#include "../storage/file_writer.h"
#include "bits.h"

namespace memberbench::detail {

// Turns keys into strings of bits that sort as the keys do.
//
// Each byte that the keys have is a symbol, numbered from 1 in order. Symbol 0 ends a key, and
// stands for the bytes before its start. The last one or two symbols pick a context, and each
// context has its own codeword for each symbol that ever follows it. Likelier symbols have shorter
// ones.
struct TextCode {
  static constexpr std::size_t kLongestCodeword = 25;

  // From its highest bit down, an entry has a 0, 25 bits that start with the codeword,
  // kHasCodeword, and the codeword's length. A symbol without a codeword has the next one's,
  // without the last six bits, or else 2^31. So the entries of a context ascend, and can be
  // searched.
  using Entry = std::uint32_t;
  static constexpr Entry kHasCodeword = 32;
  static constexpr Entry kLengthBits = 31;

  static std::size_t room_for(std::size_t key_length) {
    return (key_length + 1) * kLongestCodeword / 8 + 1 + kBitSlack;
  }

  // Writes the key's bits in room_for() bytes. If it cannot be one of the keys, it returns nothing.
  std::optional<PaddedBits> encode(std::string_view key, char* room) const {
    BitWriter bits(room);
    Entry in_all = kHasCodeword;
    Context context;
    const auto append = [&, all = entries.data(), starts = context_starts.data(),
                         step = stride](std::size_t symbol) {
      const Entry entry = all[starts[context.index] + symbol];
      in_all &= entry;
      bits.append_top(std::uint64_t{entry >> 6} << 39, entry & kLengthBits);
      context.advance(symbol, step);
    };
    for (const char byte : key) {
      const std::size_t symbol = symbols[static_cast<std::uint8_t>(byte)];
      if (symbol == 0) return std::nullopt;
      append(symbol);
    }
    append(0);
    bits.finish();
    if (in_all == 0) return std::nullopt;
    return PaddedBits{room, bits.size()};
  }

  // Decodes one key after another, and works only on the bits in which each differs from the last.
  class Decoder {
   public:
    explicit Decoder(const TextCode& code) : code_(code) {}

    // The first `shared` bits must be those of the last key. The view is valid until the next call.
    std::string_view decode(PaddedBits bits, std::size_t shared) {
      while (!ends_.empty() && ends_.back() > shared) ends_.pop_back();
      key_.resize(ends_.size());
      Context context;
      for (const char byte :
           std::string_view(key_).substr(std::max<std::size_t>(key_.size(), 2) - 2))
        context.advance(code_.symbols[static_cast<std::uint8_t>(byte)], code_.stride);
      // Only a forged file can run into the limit, or into a symbol without a codeword.
      for (std::size_t at = ends_.empty() ? 0 : ends_.back(); key_.size() < kMaxKeyLength;) {
        const Entry* own = &code_.entries[code_.context_starts[context.index]];
        const auto wanted = static_cast<Entry>(bits.window(at) >> 33 | kHasCodeword | kLengthBits);
        std::size_t symbol = 0;
        for (std::size_t left = code_.symbol_count(); left > 1; left -= left / 2)
          symbol += (own[symbol + left / 2] <= wanted) * (left / 2);
        if (symbol == 0 || (own[symbol] & kHasCodeword) == 0) break;
        ends_.push_back(at += own[symbol] & kLengthBits);
        key_ += code_.bytes[symbol - 1];
        context.advance(symbol, code_.stride);
      }
      return key_;
    }

   private:
    const TextCode& code_;
    std::string key_;
    std::vector<std::size_t> ends_;  // It says where each byte's codeword ends.
  };

  // The index of the last two symbols in context_starts.
  struct Context {
    void advance(std::size_t symbol, std::size_t row_size) {
      index = std::exchange(row, symbol * row_size) + symbol;
    }

    std::size_t index = 0;
    std::size_t row = 0;
  };

  std::size_t symbol_count() const { return bytes.size() + 1; }
  std::size_t memory_bytes() const {
    return bytes.memory_bytes() + context_starts.memory_bytes() + entries.memory_bytes();
  }

  void set_bytes(Buffer<char> ascending, bool has_pairs) {
    bytes = std::move(ascending);
    stride = has_pairs ? symbol_count() : 0;
    for (std::size_t i = 0; i < bytes.size(); ++i)
      symbols[static_cast<std::uint8_t>(bytes[i])] = static_cast<std::uint16_t>(i + 1);
  }

  void read(FileReader& file) {
    const bool has_pairs = file.number(1, 2) == 2;
    Buffer<char> ascending = file.array<char>();
    file.require(ascending.size() <= symbols.size());
    set_bytes(std::move(ascending), has_pairs);
    context_starts = file.array<std::uint32_t>();
    entries = file.array<Entry>();
    file.require(context_starts.size() == std::max<std::size_t>(stride, 1) * symbol_count());
    for (const std::size_t start : context_starts.items())
      file.require(start + symbol_count() <= entries.size());
    for (const Entry entry : entries.items())
      file.require((entry & kLengthBits) <= kLongestCodeword);
  }

  void write(FileWriter& file) const {
    file.number(stride == 0 ? 1 : 2);
    file.array(bytes.items());
    file.array(context_starts.items());
    file.array(entries.items());
  }

  // By default nothing has a codeword.
  Buffer<char> bytes;                        // It has the byte of each symbol from 1 on.
  std::array<std::uint16_t, 256> symbols{};  // It has the symbol of each byte, or 0.
  std::size_t stride = 0;                    // It is 0 if only the last symbol picks the context.
  Buffer<std::uint32_t> context_starts = Buffer<std::uint32_t>::zeros<1>();
  Buffer<Entry> entries = Buffer<Entry>::zeros<1>();
};

}  // namespace memberbench::detail
