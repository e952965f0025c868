#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "../../keys.h"
#include "../bytes.h"
#include "../simd/inlining.h"
#include "container.h"

namespace memberbench::detail {

// The searches of an ordered set S that follow from its for_each_from().
template <class S>
class OrderedCalls {
 public:
  // Returns the first key that is not less than `key`, if there is one.
  std::optional<std::string> lower_bound(KeyView key) const {
    std::optional<std::string> first;
    self().for_each_from(key, [&](std::string_view found) {
      first = found;
      return false;
    });
    return first;
  }

  // Calls `visit` with each key that starts with the prefix, in order, until it returns false.
  template <class Visit>
  MEMBERBENCH_FLATTEN void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    self().for_each_from(prefix, [&](std::string_view key) {
      return key.size() >= prefix.size() && same_bytes(key.data(), prefix.data(), prefix.size()) &&
             until_false(visit)(key);
    });
  }

  // Does the same for every key.
  template <class Visit>
  void for_each(Visit visit) const {
    self().for_each_from({}, std::move(visit));
  }

 private:
  const S& self() const { return static_cast<const S&>(*this); }
};

}  // namespace memberbench::detail
