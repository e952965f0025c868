#include "memberbench/contenders/stores/redis.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace memberbench::stores {
namespace {

constexpr timeval kConnectTimeout{.tv_sec = 10};

}  // namespace

Redis::Redis(const Address& address)
    : context_(address.socket.empty()
                   ? redisConnectWithTimeout(address.host.c_str(), address.port, kConnectTimeout)
                   : redisConnectUnixWithTimeout(address.socket.c_str(), kConnectTimeout),
               redisFree) {
  if (!context_) throw std::bad_alloc();
  if (context_->err != 0) fail("it could not connect to Redis", context_->errstr);
  if (!address.user.empty()) {
    call({"AUTH", address.user, address.password});
  } else if (!address.password.empty()) {
    call({"AUTH", address.password});
  }
  if (!address.database.empty() && address.database != "0") call({"SELECT", address.database});
}

// Written out here, because hiredis's formatting costs a tenth of a bulk lookup's whole time.
void Redis::append(Words words, Keys more) {
  command_.clear();
  const auto add_count = [this](char kind, std::size_t count) {
    command_.append(1, kind).append(fmt::format_int(count).c_str()).append("\r\n");
  };
  add_count('*', words.size() + more.size());
  for (const Keys part : {Keys(words), more}) {
    for (const std::string_view word : part) {
      add_count('$', word.size());
      command_.append(word).append("\r\n");
    }
  }
  if (redisAppendFormattedCommand(context_.get(), command_.data(), command_.size()) != REDIS_OK)
    throw std::bad_alloc();
}

void Redis::flush() {
  for (int done = 0; done == 0;) {
    if (redisBufferWrite(context_.get(), &done) != REDIS_OK)
      fail("it lost its connection to Redis", context_->errstr);
  }
}

Reply Redis::receive() {
  void* reply = nullptr;
  if (redisGetReply(context_.get(), &reply) != REDIS_OK)
    fail("it lost its connection to Redis", context_->errstr);
  return Reply(static_cast<redisReply*>(reply));
}

Reply Redis::checked(Reply reply) {
  if (reply->type != REDIS_REPLY_ERROR) return reply;
  // An unknown command is quoted back with its arguments, and AUTH's are a password.
  fail("Redis refused a command", text(*reply).substr(0, text(*reply).find(", with args")));
}

Reply Redis::call(Words words, Keys more) {
  append(words, more);
  return checked(receive());
}

std::string Redis::info(std::string_view field, Words command) {
  const std::string lines(text(*call(command)));
  for (const auto line : absl::StrSplit(lines, "\r\n")) {
    const std::pair<std::string, std::string> entry = absl::StrSplit(line, absl::MaxSplits(':', 1));
    if (entry.first == field) return entry.second;
  }
  return "0";
}

std::int64_t Redis::used_memory() {
  return std::stoll(info("used_memory")) - std::stoll(info("mem_clients_normal"));
}

void Redis::check_no_eviction(std::uint64_t bytes) {
  const std::uint64_t limit = std::stoull(info("maxmemory"));
  if (limit != 0 && std::stoull(info("used_memory")) + bytes > limit) {
    throw CannotHold("the server is too near its maxmemory to take the keys and keep its own");
  }
}

StoreReport Redis::report(const Site& site, std::int64_t used_when_empty) {
  append({"CONFIG", "GET", "save"});  // which a hosted server may refuse
  const Reply save = receive();
  std::string snapshots = save->elements == 2 ? std::string(text(*save->element[1])) : "unknown";
  return {.memory_bytes = static_cast<std::uint64_t>(
              std::max<std::int64_t>(used_memory() - used_when_empty, 0)),
          .settings = {
              {"version", info("redis_version")},
              {"transport", describe_transport(site, context_->connection_type == REDIS_CONN_UNIX)},
              {"memory", "used_memory, less client buffers"},
              {"appendonly", info("aof_enabled") == "1" ? "yes" : "no"},
              {"save", snapshots.empty() ? "never" : snapshots}}};
}

PrivateServer::Command Redis::server_command(const std::string& socket) {
  return {find_program("redis-server", "apt-get install redis-server"),
          "--port",
          "0",
          "--unixsocket",
          socket,
          "--save",
          "",
          "--appendonly",
          "no",
          "--latency-tracking",
          "no"};
}

std::uint64_t redis_bytes(Keys keys) {
  std::uint64_t bytes = 2 << 20;
  for (const std::string_view key : keys) bytes += 100 + 2 * key.size();
  return bytes;
}

std::unique_ptr<PrivateServer> RedisValue::start_server(std::size_t /*keys*/) {
  const auto command = Redis::server_command("redis.sock");
  auto server = std::make_unique<PrivateServer>();
  const auto socket = server->folder() / "redis.sock";
  server->start({command}, [&] { return accepts_connections(socket); });
  server->url = "unix:" + escaped(socket);
  return server;
}

}  // namespace memberbench::stores
