#include "benchmarks/contenders/stores/redis.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <thread>

namespace memberbench::stores {
namespace {

constexpr timeval kConnectTimeout{.tv_sec = 10};

}  // namespace

Redis::Redis(const Address& address)
    : address_(address),
      context_(address.socket.empty()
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
  append(command);
  const std::string lines(text(*receive()));
  for (const auto line : absl::StrSplit(lines, "\r\n")) {
    const std::pair<std::string, std::string> entry = absl::StrSplit(line, absl::MaxSplits(':', 1));
    if (entry.first == field) return entry.second;
  }
  return "";
}

Bytes Redis::used_memory() {
  append({"QUIT"});
  receive();
  *this = Redis(address_);
  // What an earlier run unlinked may still be being freed.
  for (int waits = 0; waits < 500 && parse_bytes(info("lazyfree_pending_objects")) > 0; ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return growth(parse_bytes(info("mem_clients_normal")).value_or(0),
                parse_bytes(info("used_memory")));
}

Room Redis::room_for(const Load& load) {
  const Bytes limit = parse_bytes(info("maxmemory"));
  return {.needed = 1'000'000 + 100 * load.keys + 2 * load.key_bytes,
          .limit = limit == 0 ? parse_bytes(info("total_system_memory")) : limit,
          .used = parse_bytes(info("used_memory"))};
}

std::map<std::string, std::string> Redis::settings(const Site& site) {
  append({"CONFIG", "GET", "save"});  // which a hosted server may refuse
  const Reply save = receive();
  const std::string snapshots =
      save->elements == 2 ? std::string(text(*save->element[1])) : "unknown";
  // Valkey gives a fixed redis_version.
  const std::string valkey = info("valkey_version");
  const std::string version = valkey.empty() ? info("redis_version") : "Valkey " + valkey;
  const std::string appends = info("aof_enabled");
  return {{"version", version.empty() ? "unknown" : version},
          {"transport", describe_transport(site, context_->connection_type == REDIS_CONN_UNIX)},
          {"memory", "used_memory, less client buffers"},
          {"appendonly", appends.empty()  ? "unknown"
                         : appends == "1" ? "yes"
                                          : "no"},
          {"save", snapshots.empty() ? "never" : snapshots}};
}

// From Redis 7, each command's first use allocates a histogram, which would count as keys.
void Redis::stop_tracking_latency() {
  append({"CONFIG", "SET", "latency-tracking", "no"});
  receive();
}

// These options, and the cluster's, are all known to Redis 6.2.
Command Redis::server_command(const std::string& socket) {
  return {find_program("redis-server", "apt-get install redis-server"),
          "--port",
          "0",
          "--unixsocket",
          socket,
          "--save",
          "",
          "--appendonly",
          "no"};
}

std::unique_ptr<PrivateServer> RedisValue::start_server(std::size_t /*keys*/) {
  const auto command = Redis::server_command("redis.sock");
  auto server = std::make_unique<PrivateServer>();
  const auto socket = server->folder() / "redis.sock";
  server->start({command}, [&] { return accepts_connections(socket); });
  Redis(Address{.socket = socket}).stop_tracking_latency();
  server->url = "unix:" + escaped(socket);
  return server;
}

}  // namespace memberbench::stores
