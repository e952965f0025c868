#pragma once

// Finds the TextCode under which a sorted list of keys takes the least room.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "../../keys.h"
#include "../key_order.h"
#include "text_code.h"

namespace memberbench::detail {

// How much each symbol counts in one context.
using SymbolWeights = std::span<std::uint64_t>;

// Appends the entries of the best code that keeps the symbols in order (Gilbert and Moore, 1959).
// The search for each subtree's split is narrowed as by Knuth (1971).
inline void append_codewords(SymbolWeights weights, std::vector<TextCode::Entry>& entries) {
  // No symbol may be so rare that its codeword would be too long.
  const std::uint64_t least = std::reduce(weights.begin(), weights.end()) >> 13;
  std::vector<std::size_t> used;
  std::vector<std::uint64_t> sums{0};
  for (std::size_t symbol = 0; symbol < weights.size(); ++symbol) {
    if (weights[symbol] == 0) continue;
    used.push_back(symbol);
    sums.push_back(sums.back() + weights[symbol] + least);
  }

  // Each is for the used symbols from `first` to `last`. The split is the last one on the left.
  struct Subtree {
    std::uint64_t cost;
    std::size_t split;
  };
  const std::size_t count = used.size();
  std::vector<Subtree> subtrees(count * count);
  const auto best = [&](std::size_t first, std::size_t last) -> Subtree& {
    return subtrees[first * count + last];
  };
  for (std::size_t first = count; first-- > 0;) {
    best(first, first) = {0, first};
    for (std::size_t last = first + 1; last < count; ++last) {
      Subtree& tree = best(first, last) = {UINT64_MAX, first};
      const std::size_t low = best(first, last - 1).split;
      const std::size_t high = std::clamp(best(first + 1, last).split, low, last - 1);
      for (std::size_t split = low; split <= high; ++split) {
        const std::uint64_t cost = best(first, split).cost + best(split + 1, last).cost;
        if (cost < tree.cost) tree = {cost, split};
      }
      tree.cost += sums[last + 1] - sums[first];
    }
  }

  const std::size_t start = entries.size();
  entries.resize(start + weights.size(), 1U << 31);
  for (std::size_t i = 0, symbol = 0; i < count; ++i) {
    TextCode::Entry codeword = 0;
    TextCode::Entry length = 0;
    for (std::size_t first = 0, last = count - 1; first < last; ++length) {
      const std::size_t split = best(first, last).split;
      if (i > split) codeword |= 1U << (30 - length);
      i > split ? first = split + 1 : last = split;
    }
    for (; symbol < used[i]; ++symbol) entries[start + symbol] = codeword;
    entries[start + symbol++] = codeword | TextCode::kHasCodeword | length;
  }
}

// Returns the bits that one context's symbols would lose under the code of a wider one.
inline double bits_lost(SymbolWeights own, SymbolWeights wider) {
  const auto own_total = static_cast<double>(std::reduce(own.begin(), own.end()));
  const auto wider_total = static_cast<double>(std::reduce(wider.begin(), wider.end()));
  double bits = 0;
  for (std::size_t symbol = 0; symbol < own.size(); ++symbol) {
    const auto weight = static_cast<double>(own[symbol]);
    if (weight > 0)
      bits +=
          weight * std::log2(weight / own_total * wider_total / static_cast<double>(wider[symbol]));
  }
  return bits;
}

// A byte that a key shares with the one before it is stored once in each leaf of `leaf_size` keys,
// and counts that much less than any other.
inline TextCode learn_text_code(Keys sorted, std::size_t leaf_size) {
  std::array<bool, 256> occurs{};
  std::size_t total_bytes = 0;
  for (const std::string_view key : sorted) {
    total_bytes += key.size();
    for (const char byte : key) occurs[static_cast<std::uint8_t>(byte)] = true;
  }
  std::vector<char> bytes;
  for (std::size_t byte = 0; byte < occurs.size(); ++byte) {
    if (occurs[byte]) bytes.push_back(static_cast<char>(byte));
  }
  const std::size_t count = bytes.size() + 1;
  TextCode code;
  // The weights of pairs take 8 * count^3 bytes for now.
  code.set_bytes(Buffer<char>::copy_of(bytes),
                 total_bytes > count * count * std::max<std::size_t>(count / 2, 64));

  const std::size_t contexts = std::max<std::size_t>(code.stride, 1) * count;
  std::vector<std::uint64_t> table(contexts * count);
  std::string_view previous;
  for (const std::string_view key : sorted) {
    const std::size_t shared = common_prefix(std::exchange(previous, key), key);
    TextCode::Context context;
    for (std::size_t i = 0; i <= key.size(); ++i) {
      const std::size_t symbol = i < key.size() ? code.symbols[byte_at(key, i)] : 0;
      table[context.index * count + symbol] += i < shared ? 1 : leaf_size;
      context.advance(symbol, code.stride);
    }
  }

  // A context gets its own codewords if they save more than their room. The other pairs with the
  // same last symbol share theirs on the same terms, and all that are left share one more set.
  std::vector<TextCode::Entry> entries;
  std::vector<std::uint32_t> starts(contexts, UINT32_MAX);
  const auto weights_of = [&](std::size_t context) {
    return SymbolWeights(table).subspan(context * count, count);
  };
  const auto sum_of_rest = [&](std::size_t first, std::size_t step) {
    std::vector<std::uint64_t> sum(count);
    for (std::size_t context = first; context < contexts; context += step) {
      if (starts[context] == UINT32_MAX)
        std::ranges::transform(sum, weights_of(context), sum.begin(), std::plus());
    }
    return sum;
  };
  const auto give_codewords = [&](SymbolWeights weights, std::size_t first, std::size_t step) {
    for (std::size_t context = first; context < contexts; context += step)
      starts[context] = std::min(starts[context], static_cast<std::uint32_t>(entries.size()));
    append_codewords(weights, entries);
  };
  const auto room = static_cast<double>(count * 8 * sizeof(TextCode::Entry) * leaf_size);
  std::vector<std::uint64_t> all = sum_of_rest(0, 1);
  for (std::size_t last = 0; last < count; ++last) {
    std::vector<std::uint64_t> alike = sum_of_rest(last, count);
    for (std::size_t pair = last; pair < contexts; pair += count) {
      if (bits_lost(weights_of(pair), alike) > room)
        give_codewords(weights_of(pair), pair, contexts);
    }
    alike = sum_of_rest(last, count);
    if (bits_lost(alike, all) > room) give_codewords(alike, last, count);
  }
  all = sum_of_rest(0, 1);
  give_codewords(all, 0, 1);
  code.context_starts = Buffer<std::uint32_t>::copy_of(starts);
  code.entries = Buffer<TextCode::Entry>::copy_of(entries);
  return code;
}

}  // namespace memberbench::detail
