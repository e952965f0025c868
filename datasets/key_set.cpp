#include "datasets/key_set.h"

#include <fmt/format.h>

#include "structures/hash.h"

namespace memberbench {

std::string fingerprint(KeySpan keys) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) sum += xxh3(keys[i]);
  return fmt::format("{:016x}", sum);
}

}  // namespace memberbench
