#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "../../keys.h"
#include "../../pipeline.h"
#include "../bytes.h"
#include "../key_order.h"
#include "../simd/inlining.h"

namespace memberbench::detail {

// An inner node of a TreeIndex, in two cache lines. It skips the `depth` bytes that all keys
// below it share, and separates its children by the four bytes after them.
struct alignas(kCacheLine) TreeNode {
  using Child = std::uint32_t;

  static constexpr std::size_t kFanOut = 16;

  std::array<std::int32_t, kFanOut - 1> bounds;  // the first slice of each child after the first
  std::uint32_t depth;
  std::array<Child, kFanOut> children;  // the last one repeats to the end

  // 31 bits of the bytes from `depth` on, or -1 if there are none. Among keys that agree up to
  // there, it never falls as the key rises, and it differs where the very next byte does.
  std::int32_t slice(std::string_view key) const {
    std::uint32_t bytes = 0;
    if (key.size() >= 4) [[likely]] {
      const std::size_t start = std::min<std::size_t>(depth, key.size() - 4);
      const std::uint64_t four = __builtin_bswap32(load<std::uint32_t>(key.data() + start));
      bytes = static_cast<std::uint32_t>(four << 8 * std::min<std::size_t>(depth - start, 4));
    } else {
      for (std::size_t i = depth; i < key.size(); ++i)
        bytes |= std::uint32_t{byte_at(key, i)} << 8 * (3 + depth - i);
    }
    return static_cast<std::int32_t>(bytes >> 1) - (depth >= key.size());
  }

  template <class Simd>
  MEMBERBENCH_INLINE Child route(std::string_view key) const {
    return children[Simd::rank_among_15(this, slice(key))];
  }

  // Sets the depth and the bounds for these sorted keys, and returns the keys of each child.
  // Children are cut only between keys whose slices differ, so a search meets no ties.
  std::vector<Keys> divide(Keys keys, std::size_t leaf_size) {
    const std::size_t total = keys.size();
    depth = static_cast<std::uint32_t>(common_prefix(keys.front(), keys.back()));
    bounds.fill(INT32_MAX);
    std::vector<Keys> parts;
    while (!keys.empty()) {
      const std::int64_t first = slice(keys.front());
      if (!parts.empty()) bounds[parts.size() - 1] = static_cast<std::int32_t>(first);
      const std::size_t wanted = share(total, keys.size(), parts.size(), leaf_size);
      auto end = keys.end();
      if (wanted < keys.size() && parts.size() + 1 < kFanOut) {
        const std::int64_t bound = std::max<std::int64_t>(slice(keys[wanted]), first + 1);
        end = std::partition_point(keys.begin(), end,
                                   [&](std::string_view key) { return slice(key) < bound; });
      }
      parts.emplace_back(keys.begin(), end);
      keys = {end, keys.end()};
    }
    return parts;
  }

 private:
  // Returns how many keys the next child should take, of those left of a node's `total`.
  static std::size_t share(std::size_t total, std::size_t left, std::size_t children_so_far,
                           std::size_t leaf_size) {
    if (total <= leaf_size) return (total + 1) / 2;  // few keys, but too long for one leaf
    if (total <= (kFanOut - 1) * leaf_size) return leaf_size;
    // Somewhat less than a node of full leaves, since cuts cannot fall just anywhere.
    const std::size_t lowest_node = 12 * leaf_size;
    const std::size_t children =
        std::min(kFanOut - children_so_far, (left + lowest_node - 1) / lowest_node);
    return (left + children - 1) / children;
  }
};

}  // namespace memberbench::detail
