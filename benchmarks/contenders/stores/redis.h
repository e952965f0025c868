#pragma once

#include <hiredis/hiredis.h>

#include <memory>
#include <string>
#include <vector>

#include "memberbench/contenders/stores/store.h"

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
  // The next reply, which may be an error.
  Reply receive();
  // Throws if the reply is an error.
  Reply call(Words words, Keys more = {});
  static Reply checked(Reply reply);

  // A field of INFO, or of another command that answers in its format.
  std::string info(std::string_view field, Words command = {"INFO"});
  // What the server has allocated, less its clients' buffers.
  std::int64_t used_memory();
  // Throws CannotHold if this much more would make the server evict what it holds.
  void check_no_eviction(std::uint64_t bytes);
  StoreReport report(const Site& site, std::int64_t used_when_empty);

  static PrivateServer::Command server_command(const std::string& socket);

 private:
  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
  std::string command_;
};

// A generous estimate of what a set or a hash of these keys takes.
std::uint64_t redis_bytes(Keys keys);

// What the clients that keep everything under one Redis key have in common.
class RedisValue {
 public:
  static constexpr bool exact = true;
  static constexpr const char* kUrlVariable = "MEMBERBENCH_REDIS_URL";

  struct Shared {
    std::int64_t used_when_empty = 0;
  };

  static std::unique_ptr<PrivateServer> start_server(std::size_t keys);

  RedisValue(const Site& site, Shared& shared) : site_(site), redis_(site), shared_(shared) {}

  void drop() { redis_.call({"UNLINK", site_.name}); }
  void ping() { redis_.call({"PING"}); }
  StoreReport report() { return redis_.report(site_, shared_.used_when_empty); }

 protected:
  void start_loading(std::uint64_t bytes) {
    redis_.check_no_eviction(bytes);
    shared_.used_when_empty = redis_.used_memory();
  }

  bool is_one(std::string_view command, std::string_view key) {
    return redis_.call({command, site_.name, key})->integer == 1;
  }

  const Site& site_;
  Redis redis_;

 private:
  Shared& shared_;
};

}  // namespace memberbench::stores
