#pragma once

#include <hiredis/hiredis.h>

#include <memory>
#include <string>

#include "benchmarks/contenders/stores/common/store.h"
#include "benchmarks/system/process.h"

namespace memberbench::stores {

struct FreeReply {
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
};
using Reply = std::unique_ptr<redisReply, FreeReply>;

inline std::string_view text(const redisReply& reply) {
  return {reply.str, static_cast<std::size_t>(reply.len)};
}

// One connection to one Redis server. Every word of a command travels with its length.
class Redis {
 public:
  using Words = std::initializer_list<std::string_view>;

  explicit Redis(const Address& address);
  explicit Redis(const Site& site) : Redis(Address::parse(site.url, "redis", 6379)) {}

  // Queues a command; flush() or receive() sends it.
  void append(Words words, Keys more = {});
  void flush();
  // Returns the next reply, which may be an error.
  Reply receive();
  // Throws if the reply is an error.
  Reply call(Words words, Keys more = {});
  static Reply checked(Reply reply);

  // Returns a field of INFO, or of another command that answers in its format. It is empty if the
  // server omits the field, or if this account may not ask.
  std::string info(std::string_view field, Words command = {"INFO"});
  // Returns what the server has allocated, less its clients' buffers. It reconnects first, since
  // the server's account of those buffers lags behind a load.
  Bytes used_memory();
  // Returns the room that a set or a hash of the keys needs, and the room that the server has.
  Room room_for(const Load& load);
  std::map<std::string, std::string> settings(const Site& site);

  // This changes a setting, so it is for a private server only.
  void stop_tracking_latency();
  static Command server_command(const std::string& socket);

 private:
  Address address_;
  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
  std::string command_;
};

// What the clients that keep everything under one Redis key have in common.
class RedisValue {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_writes = true;

  struct Shared {
    Bytes used_when_empty;
  };

  static std::unique_ptr<PrivateServer> start_server(std::size_t keys);

  RedisValue(const Site& site, Shared& shared) : site_(site), redis_(site), shared_(shared) {}

  void drop() { redis_.call({"UNLINK", site_.name}); }
  void ping() { redis_.call({"PING"}); }
  Room room_for(const Load& load) { return redis_.room_for(load); }
  StoreReport report() {
    return {.memory_bytes = growth(shared_.used_when_empty, redis_.used_memory()),
            .settings = redis_.settings(site_)};
  }

 protected:
  void start_loading() { shared_.used_when_empty = redis_.used_memory(); }

  bool is_one(std::string_view command, std::string_view key) {
    return redis_.call({command, site_.name, key})->integer == 1;
  }

  const Site& site_;
  Redis redis_;

 private:
  Shared& shared_;
};

}  // namespace memberbench::stores
