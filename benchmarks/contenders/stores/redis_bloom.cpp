#include <atomic>

#include "benchmarks/contenders/stores/redis.h"
#include "structures/bloom.h"
#include "structures/hash.h"

namespace memberbench::stores {
namespace {

// The bits of our `bloom` in a Redis string. One BITFIELD command reads or sets all of a key's.
class RedisBloom : public RedisValue {
 public:
  static constexpr bool exact = false;

  struct Shared : RedisValue::Shared {
    BloomShape shape;
    std::uint64_t seed = 0;
    std::atomic<std::size_t> inserted = 0;
  };

  RedisBloom(const Site& site, Shared& shared) : RedisValue(site, shared), filter_(shared) {}

  void load(Keys keys, const Options& options) {
    filter_.shape = BloomShape::optimal(keys.size(), options);
    filter_.seed = options.seed;
    filter_.inserted = keys.size();
    if (filter_.shape.cells > UINT32_MAX) throw CannotHold("a Redis string holds up to 2^32 bits");
    std::string bits(filter_.shape.cells / 8 + 1, '\0');
    for_each_cell(
        keys, [&](std::uint64_t cell) { bits[cell / 8] |= static_cast<char>(0x80 >> cell % 8); });
    redis_.call({"SET", site_.name, bits});
  }

  bool contains(std::string_view key) {
    bool found = false;
    contains_all({&key, 1}, &found);
    return found;
  }

  void contains_all(Keys keys, bool* found) {
    const Reply reply = bitfield("BITFIELD_RO", keys, false);
    std::fill_n(found, keys.size(), true);
    for (std::size_t i = 0; i < reply->elements; ++i)
      found[i / filter_.shape.hashes] &= reply->element[i]->integer == 1;
  }

  bool insert(std::string_view key) {
    bitfield("BITFIELD", {&key, 1}, true);
    ++filter_.inserted;
    return true;
  }

  // The server holds the bits in a request's buffer as well as in the string.
  Room room_for(const Load& load) {
    Room room = redis_.room_for({});
    room.needed += 3 * BloomShape::optimal(load.keys, {.fpr = load.fpr}).cells / 8;
    return room;
  }

  // For one string, the server can tell exactly what it has allocated.
  StoreReport report() {
    redis_.append({"MEMORY", "USAGE", site_.name});
    const Reply usage = redis_.receive();
    StoreReport report{.settings = redis_.settings(site_)};
    report.settings["memory"] = "MEMORY USAGE of the string";
    if (usage->type == REDIS_REPLY_INTEGER) report.memory_bytes = usage->integer;
    return report;
  }

  double expected_fpr() const { return filter_.shape.fpr(filter_.inserted); }

 private:
  template <class Visit>
  void for_each_cell(Keys keys, Visit visit) const {
    for (const std::string_view key : keys) {
      std::uint64_t hash = xxh3(key, filter_.seed);
      for (unsigned i = 0; i < filter_.shape.hashes; ++i, hash = BloomShape::next(hash))
        visit(filter_.shape.cell(hash));
    }
  }

  Reply bitfield(std::string_view command, Keys keys, bool sets) {
    std::vector<std::string> cells;
    for_each_cell(keys, [&](std::uint64_t cell) { cells.push_back(std::to_string(cell)); });
    std::vector<std::string_view> words;
    for (const std::string& cell : cells) {
      words.insert(words.end(), {sets ? "SET" : "GET", "u1", cell});
      if (sets) words.emplace_back("1");
    }
    return redis_.call({command, site_.name}, words);
  }

  Shared& filter_;
};

}  // namespace

extern "C" const ContenderMaker store_redis_bloom = make_store<RedisBloom>;

}  // namespace memberbench::stores
