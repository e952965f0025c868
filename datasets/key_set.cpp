#include "memberbench/datasets/key_set.h"

#include <fmt/core.h>

#include "memberbench/structures/detail/hash.h"

namespace memberbench {

std::string fingerprint(KeySpan keys) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) sum += detail::xxh3(keys[i]);
  return fmt::format("{:016x}", sum);
}

}  // namespace memberbench
