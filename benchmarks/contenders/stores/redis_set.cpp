

#include "benchmarks/contenders/stores/redis.h"

namespace memberbench::stores {
namespace {

struct RedisSet : RedisValue {
  using RedisValue::RedisValue;

  void load(Keys keys, const Options& /*options*/) {
    start_loading();
    in_requests(keys, kLoadDepth, [this](Keys some) { redis_.call({"SADD", site_.name}, some); });
  }

  bool contains(std::string_view key) { return is_one("SISMEMBER", key); }
  bool insert(std::string_view key) { return is_one("SADD", key); }
  bool erase(std::string_view key) { return is_one("SREM", key); }

  void contains_all(Keys keys, bool* found) {
    const Reply reply = redis_.call({"SMISMEMBER", site_.name}, keys);
    for (std::size_t i = 0; i < reply->elements; ++i) found[i] = reply->element[i]->integer == 1;
  }
};

}  // namespace

extern "C" const ContenderMaker store_redis_set = make_store<RedisSet>;

}  // namespace memberbench::stores
