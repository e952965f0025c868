#pragma once

#include <span>
#include <string_view>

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
};

}  // namespace memberbench::detail
