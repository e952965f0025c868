#include "datasets/generators/generate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "datasets/generators/key_writer.h"
#include "datasets/input_error.h"
#include "datasets/seen_keys.h"

namespace memberbench {
namespace {

struct Kind {
  std::string_view name;
  std::string_view (KeyWriter::*draw)();
  std::size_t typical_length;
  KeyType type = KeyType::text;
};

constexpr std::array kKinds{Kind{"usernames", &KeyWriter::username, 13},
                            Kind{"emails", &KeyWriter::email, 26},
                            Kind{"urls", &KeyWriter::url, 65},
                            Kind{"ips", &KeyWriter::ip, 24},
                            Kind{"skus", &KeyWriter::sku, 17},
                            Kind{"uuids", &KeyWriter::uuid, 36, KeyType::uuid},
                            Kind{"sha1", &KeyWriter::sha1, 40, KeyType::hex},
                            Kind{"ids", &KeyWriter::id, 19, KeyType::u64}};

const Kind& find_kind(std::string_view name) {
  for (const Kind& kind : kKinds) {
    if (kind.name == name) return kind;
  }
  throw InputError(fmt::format("unknown kind of key '{}'", name));
}

}  // namespace

std::vector<std::string> key_kinds() {
  std::vector<std::string> names;
  names.reserve(kKinds.size());
  for (const Kind& kind : kKinds) names.emplace_back(kind.name);
  return names;
}

void check_kind_has_type(std::string_view kind, KeyType type) {
  if (type == KeyType::text || type == find_kind(kind).type) return;
  throw InputError(fmt::format("--key-type {} is for --kind {} or --keys FILE, not for --kind {}",
                               name(type), std::ranges::find(kKinds, type, &Kind::type)->name,
                               kind));
}

KeySet generate(std::string_view kind, std::size_t count, std::uint64_t seed, KeyType type) {
  check_kind_has_type(kind, type);
  const auto draw = find_kind(kind).draw;
  KeySet set{.type = type};
  set.source = fmt::format("generated {}, seed {}", with_key_type(kind, type), seed);
  set.lookalikes = kStreamLength;

  // Short, popular keys are taken early. Dealing every new key at random to one side or the
  // other, rather than filling one side first, gives both sides the same distribution.
  std::size_t left = count + kStreamLength;
  Random dealer(~seed);
  const auto deal = [&](std::string_view key) {
    if (left == 0) return;
    const bool present = dealer.below(left--) < count - set.present.size();
    (present ? set.present : set.absent).push_back(key);
  };

  KeyWriter writer(seed);
  SeenKeys seen(left + SeenKeys::kBatch);
  KeyList batch;
  while (left > 0) {
    batch.clear();
    while (batch.size() < SeenKeys::kBatch) {
      const std::string_view text = (writer.*draw)();
      batch.push_back(type == KeyType::text ? text : decode_key(type, text).value());
    }
    seen.add_all(batch.span(), deal);
  }
  return set;
}

std::uint64_t bytes_to_generate(std::string_view kind, std::size_t count) {
  constexpr std::size_t kSeenBytesPerKey = 39;  // 17-byte slots, at least 7/16 full
  const std::size_t list_bytes_per_key = find_kind(kind).typical_length + sizeof(std::uint64_t);
  return (count + kStreamLength) * (kSeenBytesPerKey + 2 * list_bytes_per_key);
}

}  // namespace memberbench
