#pragma once

#include <map>

#include "memberbench/contenders/stores/redis.h"

namespace memberbench::stores {

// The keys in 1,024 Redis sets, by their hash, so that they spread over the cluster's slots and
// can be moved between nodes a set at a time.
class RedisCluster {
 public:
  static constexpr bool exact = true;
  static constexpr const char* kUrlVariable = "MEMBERBENCH_REDIS_CLUSTER_URL";

  struct Shared {
    Bytes used_when_empty;
  };

  // Three masters. A cluster's nodes can only speak TCP, so they get a random password.
  static std::unique_ptr<PrivateServer> start_server(std::size_t keys);

  RedisCluster(const Site& site, Shared& shared);

  void load(Keys keys, const Options& options);
  Room room_for(const Load& load);
  void drop();
  bool contains(std::string_view key) { return call(shard_of(key), "SISMEMBER", {&key, 1}) == 1; }
  bool insert(std::string_view key) { return call(shard_of(key), "SADD", {&key, 1}) == 1; }
  bool erase(std::string_view key) { return call(shard_of(key), "SREM", {&key, 1}) == 1; }
  void contains_all(Keys keys, bool* found);
  void ping() { shards_.front().node->call({"PING"}); }
  StoreReport report();

 private:
  struct Shard {
    std::string name;
    long long slot;
    Redis* node;
  };

  Shard& shard_of(std::string_view key) {
    return shards_[detail::reduce(detail::xxh3(key), shards_.size())];
  }
  Redis& node_at(const std::string& host, int port);
  std::vector<Redis*> masters() const;
  Bytes used_memory();
  void read_slot_map();
  long long call(Shard& shard, std::string_view command, Keys arguments);
  long long follow(Reply reply, Shard& shard, std::string_view command, Keys arguments);

  const Site& site_;
  Shared& shared_;
  Address seed_;
  std::map<std::pair<std::string, int>, Redis> nodes_;
  std::vector<Shard> shards_;
};

}  // namespace memberbench::stores
