#include "datasets/key_set.h"

#include <fmt/format.h>

#include <filesystem>

#include "datasets/queries/absent_keys.h"
#include "datasets/seen_keys.h"
#include "structures/hash.h"

namespace memberbench {

KeySet read_key_set(const KeyFile& file, std::uint64_t seed, Reading& reading) {
  KeySet set{.type = file.key_type};
  set.source = with_key_type(
      file.path == "-" ? "standard input" : std::filesystem::path(file.path).filename().string(),
      set.type);
  SeenKeys seen;
  KeyList batch;
  const auto keep_new = [&] {
    seen.add_all(batch.span(), [&](std::string_view key) { set.present.push_back(key); });
    batch.clear();
  };
  read_keys(file, reading, [&](std::string_view key) {
    batch.push_back(key);
    if (batch.size() == SeenKeys::kBatch) keep_new();
  });
  keep_new();
  set.duplicates = reading.keys - set.present.size();
  derive_absent_keys(set, seen, seed);
  return set;
}

std::string fingerprint(KeySpan keys, KeyType type) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < keys.size(); ++i)
    sum += xxh3(keys[i], static_cast<std::uint64_t>(type));
  return fmt::format("{:016x}", sum);
}

std::string with_key_type(std::string_view source, KeyType type) {
  return type == KeyType::text ? std::string(source) : fmt::format("{} as {}", source, name(type));
}

}  // namespace memberbench
