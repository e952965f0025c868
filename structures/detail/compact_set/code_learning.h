#pragma once

// Finds a KeyCode for keys of one length. It lets a few odd keys go, if the rest then take less
// room.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "../../keys.h"
#include "../key_order.h"
#include "key_code.h"

namespace memberbench::detail {

using ByteCounts = std::array<std::uint32_t, 256>;

// Returns the smallest alphabet with each byte that is counted more than `ignored` times.
inline Alphabet alphabet_of(const ByteCounts& counts, std::size_t ignored) {
  Alphabet alphabet{};
  std::array<unsigned, 16> sizes{};
  for (unsigned run = 0; run < 16; ++run) {
    unsigned first = 16 * run;
    unsigned end = first + 16;
    while (first < end && counts[first] <= ignored) ++first;
    while (first < end && counts[end - 1] <= ignored) --end;
    sizes[run] = end - first;
    alphabet.first_byte[run] = static_cast<std::uint8_t>(first < end ? first : 16 * (run + 8));
    alphabet.last_offset[run] = static_cast<std::uint8_t>(first < end ? end - first - 1 : 0);
  }
  // The longest runs get the lowest digits, so hex has 0 to 15 whatever punctuation lies between.
  std::array<unsigned, 16> order;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](unsigned run) { return std::pair(16 - sizes[run], run); });
  unsigned next = 0;
  for (const unsigned run : order)
    alphabet.first_digit[run] = static_cast<std::uint8_t>(std::exchange(next, next + sizes[run]));
  return alphabet;
}

// Returns the code that fits each byte that occurs more than `ignored` times at its position,
// unless no whole key fits that.
inline std::optional<KeyCode> code_ignoring(std::size_t ignored, Keys sample,
                                            const ByteCounts& totals) {
  const Alphabet alphabet = alphabet_of(totals, ignored);
  std::vector<std::uint8_t> widths(sample[0].size());
  std::vector<std::string_view> fitting(sample.begin(), sample.end());
  ByteCounts counts{};
  for (std::size_t position = 0; position < widths.size(); ++position) {
    const auto byte_of = [position](std::string_view key) { return byte_at(key, position); };
    std::uint8_t commonest = 0;
    for (const std::string_view key : sample) {
      if (++counts[byte_of(key)] > counts[commonest]) commonest = byte_of(key);
    }
    const auto difference = [&, usual = alphabet.digit_of(commonest)](std::uint8_t byte) {
      return static_cast<unsigned>(alphabet.digit_of(byte) ^ usual);
    };
    unsigned varying = 0;
    for (const std::string_view key : sample) {
      if (std::exchange(counts[byte_of(key)], 0) > ignored) varying |= difference(byte_of(key));
    }
    widths[position] = static_cast<std::uint8_t>(std::bit_width(varying));
    std::erase_if(fitting, [&](std::string_view key) {
      return !alphabet.has(byte_of(key)) || difference(byte_of(key)) >> widths[position] != 0;
    });
  }
  if (fitting.empty()) return std::nullopt;
  return KeyCode(alphabet, fitting.front(), widths);
}

// The keys must have one length, of at least KeyCode::kShortestKey.
inline KeyCode learn_code(Keys keys) {
  const std::size_t wanted =
      std::min(std::clamp<std::size_t>(keys.size() / 32, 256, 8192), keys.size());
  std::vector<std::string_view> sample;
  for (std::size_t i = 0; i < wanted; ++i) sample.push_back(keys[i * keys.size() / wanted]);
  sample.push_back(keys.back());
  ByteCounts totals{};
  for (const std::string_view key : sample) {
    for (const char byte : key) ++totals[static_cast<std::uint8_t>(byte)];
  }

  std::vector<char> record(keys[0].size() + 8);
  Words parts{};
  const auto bytes_with = [&](const KeyCode& code) {
    const std::size_t if_odd = 19 + (code.key_length() > 15 ? code.key_length() : 0);
    return with_best_simd([&]<class Simd>() {
      std::size_t bytes = 0;
      for (const std::string_view key : sample)
        bytes += code.write<Simd>(key, record.data(), parts) ? code.record_size() : if_odd;
      return bytes;
    });
  };
  KeyCode best = *code_ignoring(0, sample, totals);
  for (std::size_t ignored = sample.size() / 32; ignored > 0; ignored /= 6) {
    std::optional<KeyCode> code = code_ignoring(ignored, sample, totals);
    if (code && code->record_size() < best.record_size() && bytes_with(*code) < bytes_with(best))
      best = std::move(*code);
  }
  return best;
}

}  // namespace memberbench::detail
