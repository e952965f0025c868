#pragma once

#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "structures/fold_case.h"

namespace memberbench {

// Folds the keys of a block of text. Folding leaves each byte of ASCII in its place, so one call
// can fold a whole run of ASCII keys, which is several times as fast as a call for each.
class BlockFolder {
 public:
  // This ends the life of the keys that have been folded so far.
  void start(std::string_view block) {
    block_ = block;
    run_ = block.substr(0, 0);
    folded_.clear();
  }

  // Returns fold_case(key). The key must be trimmed, and may lie outside the block.
  std::optional<std::string_view> fold(std::string_view key) {
    if (!holds(run_, key) && !start_run(key)) return keep(fold_case(key));
    return std::string_view(folded_run_ + (key.data() - run_.data()), key.size());
  }

 private:
  static bool holds(std::string_view whole, std::string_view part) {
    return std::less_equal()(whole.data(), part.data()) &&
           std::less_equal()(part.data() + part.size(), whole.data() + whole.size());
  }

  static std::string_view ascii_prefix(std::string_view text) {
    std::size_t size = 0;
    for (std::uint64_t word = 0; size + sizeof word <= text.size(); size += sizeof word) {
      std::memcpy(&word, &text[size], sizeof word);
      if ((word & 0x8080808080808080) != 0) break;
    }
    while (size < text.size() && (text[size] & 0x80) == 0) ++size;
    return text.substr(0, size);
  }

  // Folds the ASCII that starts with the key. Returns false if the key is not part of any.
  bool start_run(std::string_view key) {
    if (key.empty() || !holds(block_, key)) return false;
    const std::string_view run = ascii_prefix(block_.substr(key.data() - block_.data()));
    if (!holds(run, key)) return false;
    run_ = trimmed(run);
    folded_run_ = keep(fold_case(run_))->data();
    return true;
  }

  std::optional<std::string_view> keep(std::optional<std::string> text) {
    if (!text) return std::nullopt;
    return folded_.emplace_back(std::move(*text));
  }

  std::string_view block_;
  std::string_view run_;
  const char* folded_run_ = nullptr;
  std::deque<std::string> folded_;
};

}  // namespace memberbench
