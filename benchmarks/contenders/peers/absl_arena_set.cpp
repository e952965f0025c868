#include <absl/container/flat_hash_set.h>

#include "benchmarks/contenders/peers/hash_set.h"

namespace memberbench::contenders {
namespace {

// Keys end to end, each after its length: one byte, or 255 and two more.
struct Arena {
  std::string bytes;

  static std::size_t record_size(std::string_view key) {
    return key.size() + (key.size() < 255 ? 1 : 3);
  }

  std::string_view operator[](std::uint32_t offset) const {
    const char* record = &bytes[offset];
    const auto byte = [record](int i) -> std::size_t {
      return static_cast<std::uint8_t>(record[i]);
    };
    const std::size_t length = byte(0);
    if (length == 255) [[unlikely]]
      return {record + 3, byte(1) | byte(2) << 8};
    return {record + 1, length};
  }

  std::uint32_t add(std::string_view key) {
    const std::size_t offset = bytes.size();
    if (offset > UINT32_MAX) throw CannotHold("its 32-bit offsets reach 4 GB of keys");
    if (key.size() >= 255) bytes += '\xff';
    bytes += static_cast<char>(key.size());
    if (key.size() >= 255) bytes += static_cast<char>(key.size() >> 8);
    bytes += key;
    return static_cast<std::uint32_t>(offset);
  }
};

template <class Hash>
struct ArenaHash : Hash {
  const Arena* arena = nullptr;

  using Hash::operator();
  std::size_t operator()(std::uint32_t offset) const { return (*this)((*arena)[offset]); }
};

struct ArenaEqual {
  using is_transparent = void;
  const Arena* arena = nullptr;

  bool operator()(std::uint32_t a, std::uint32_t b) const { return a == b; }
  bool operator()(std::uint32_t a, std::string_view b) const { return (*arena)[a] == b; }
  bool operator()(std::uint32_t a, HashedKey b) const { return (*arena)[a] == b.key; }
};

// What an expert short of memory writes: abseil's table over 32-bit offsets into one buffer.
template <class Hash>
class ArenaSet {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  ArenaSet(Keys keys, const Options& options) {
    std::size_t bytes = 0;
    for (const std::string_view key : keys) bytes += Arena::record_size(key);
    const std::size_t room = room_for(keys, options);
    // The keys that are yet to come get the mean size of the others, rounded up.
    if (!keys.empty()) bytes += (room - keys.size()) * (bytes / keys.size() + 1);
    arena_.bytes.reserve(bytes);
    set_.reserve(room);
    for (const std::string_view key : keys) insert(key);
  }
  ArenaSet(const ArenaSet&) = delete;

  bool contains(std::string_view key) const { return set_.contains(key); }
  void contains_batch(Keys keys, std::span<bool> found) const {
    prefetching_lookup(set_, keys, found);
  }

  bool insert(std::string_view key) {
    const std::size_t before = set_.size();
    set_.lazy_emplace(key, [&](const auto& construct) { construct(arena_.add(key)); });
    return set_.size() > before;
  }

  bool erase(std::string_view key) {
    if (set_.erase(key) == 0) return false;
    garbage_ += Arena::record_size(key);
    if (garbage_ > arena_.bytes.size() / 2) compact();
    return true;
  }

 private:
  // Moving a key changes its offset but not its hash, so the table keeps its order.
  void compact() {
    Arena live;
    live.bytes.reserve(arena_.bytes.size());
    for (const std::uint32_t& offset : set_)
      const_cast<std::uint32_t&>(offset) = live.add(arena_[offset]);
    arena_ = std::move(live);
    garbage_ = 0;
  }

  Arena arena_;
  std::size_t garbage_ = 0;
  absl::flat_hash_set<std::uint32_t, ArenaHash<Hash>, ArenaEqual> set_{0, {{}, &arena_}, {&arena_}};
};

}  // namespace

extern const ContenderMaker absl_arena_set = with_either_hash<ArenaSet<Xxh3>, ArenaSet<OurHash>>;

}  // namespace memberbench::contenders
