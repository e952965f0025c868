

#include "benchmarks/contenders/stores/redis.h"

namespace memberbench::stores {
namespace {

// The keys are the fields of one hash, with empty values.
struct RedisHash : RedisValue {
  using RedisValue::RedisValue;

  void load(Keys keys, const Options& /*options*/) {
    start_loading();
    in_requests(keys, kLoadDepth, [this](Keys some) {
      std::vector<std::string_view> pairs(2 * some.size(), "");
      for (std::size_t i = 0; i < some.size(); ++i) pairs[2 * i] = some[i];
      redis_.call({"HSET", site_.name}, pairs);
    });
  }

  bool contains(std::string_view key) { return is_one("HEXISTS", key); }
  bool insert(std::string_view key) {
    return redis_.call({"HSET", site_.name, key, ""})->integer == 1;
  }
  bool erase(std::string_view key) { return is_one("HDEL", key); }

  void contains_all(Keys keys, bool* found) {
    const Reply reply = redis_.call({"HMGET", site_.name}, keys);
    for (std::size_t i = 0; i < reply->elements; ++i)
      found[i] = reply->element[i]->type != REDIS_REPLY_NIL;
  }
};

}  // namespace

extern "C" const ContenderMaker store_redis_hash = make_store<RedisHash>;

}  // namespace memberbench::stores
