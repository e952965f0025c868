#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

#include "../../keys.h"
#include "../../pipeline.h"
#include "../simd/dispatch.h"

namespace memberbench::detail {

// The batch lookup of a structure S, which supplies a private search<Simd>(keys, found) for any
// result of batch_view().
template <class S>
class BatchCalls {
 public:
  // Sets found[i] to contains(keys[i]), faster than a loop would. The keys are Keys, a KeyColumn,
  // or an array or a vector of strings. It throws std::invalid_argument if `found` is too short.
  template <class Batch = Keys>
    requires requires(const Batch& keys) { std::string_view(batch_view(keys)[0]); }
  void contains_batch(const Batch& keys, std::span<bool> found) const {
    check_room(keys, found);
    with_best_simd([self = static_cast<const S*>(this), view = batch_view(keys),
                    found]<class Simd>() { self->template search<Simd>(view, found); });
  }

  // Does the same for an array or a vector of integers, or of arrays of bytes.
  template <std::ranges::contiguous_range Batch, class Key = std::ranges::range_value_t<Batch>>
    requires(std::convertible_to<Key, KeyView> && !std::convertible_to<Key, std::string_view>)
  void contains_batch(const Batch& keys, std::span<bool> found) const {
    constexpr std::size_t kBlock = 2048;
    std::vector<std::string_view> views(std::min(std::size(keys), kBlock));
    std::vector<std::uint64_t> id_bytes(IdLike<Key> ? views.size() : 0);
    lookup_blocks<kBlock>(keys, found, [&](std::span<const Key> block, bool* answers) {
      for (std::size_t i = 0; i < block.size(); ++i) {
        if constexpr (IdLike<Key>) {
          views[i] = KeyView(block[i], static_cast<std::uint64_t&&>(id_bytes[i]));
        } else {
          views[i] = KeyView(block[i]);
        }
      }
      contains_batch(Keys(views).first(block.size()), {answers, block.size()});
    });
  }
};

}  // namespace memberbench::detail
