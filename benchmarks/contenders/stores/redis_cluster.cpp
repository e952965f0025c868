#include <fmt/format.h>
#include <netinet/in.h>

#include <boost/crc.hpp>
#include <fstream>
#include <set>

#include "benchmarks/contenders/stores/redis.h"
#include "benchmarks/system/posix.h"
#include "benchmarks/system/process.h"
#include "structures/hash.h"

namespace memberbench::stores {
namespace {

constexpr int kSlots = 16384;
constexpr int kNodes = 3;
constexpr std::size_t kShards = 1024;
constexpr const char* kLoopback = "127.0.0.1";

// Binds a new socket to the port, or to any for 0. Returns the port, or 0 if it is taken.
int hold_port(int port, std::vector<Descriptor>& held) {
  const int listener = held.emplace_back(checked(socket(AF_INET, SOCK_STREAM, 0), "socket")).get();
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), size) != 0) return 0;
  getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

// Returns ports that are free now, as are those 10,000 higher, which the nodes take for their bus.
// If one is taken before its node binds it, that node exits and never answers on its Unix socket,
// so no stranger's port is ever contacted.
std::vector<std::string> free_ports(int count) {
  constexpr int kBusOffset = 10'000;
  std::vector<Descriptor> held;
  std::vector<std::string> ports;
  while (std::ssize(ports) < count) {
    const int bus = hold_port(0, held);
    if (bus > kBusOffset && hold_port(bus - kBusOffset, held) != 0)
      ports.push_back(std::to_string(bus - kBusOffset));
  }
  return ports;
}

long long slot_of(std::string_view name) {
  return boost::crc<16, 0x1021, 0, 0, false, false>(name.data(), name.size()) % kSlots;  // XMODEM
}

// The keys in 1,024 Redis sets, by their hash, so that they spread over the cluster's slots and
// can be moved between nodes a set at a time.
class RedisCluster {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_writes = true;

  struct Shared {
    Bytes used_when_empty;
  };

  // Starts three masters. A cluster's nodes can only speak TCP, so they get a random password.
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

  Shard& shard_of(std::string_view key) { return shards_[reduce(xxh3(key), shards_.size())]; }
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

std::unique_ptr<PrivateServer> RedisCluster::start_server(std::size_t /*keys*/) {
  const std::vector<std::string> ports = free_ports(kNodes);
  std::vector<Command> commands;
  for (int i = 0; i < kNodes; ++i) {
    auto& command = commands.emplace_back(Redis::server_command(fmt::format("{}.sock", i)));
    command.insert(command.end(), {"--port", ports[i], "--bind", kLoopback, "--cluster-enabled",
                                   "yes", "--cluster-config-file", fmt::format("{}.conf", i),
                                   "--include", "password.conf"});
  }
  auto server = std::make_unique<PrivateServer>();
  const std::string password = random_token() + random_token();
  std::ofstream(server->folder() / "password.conf")
      << "requirepass " << password << '\n';  // not in argv
  server->start(commands, [] { return true; });

  std::vector<Redis> nodes;
  for (int i = 0; i < kNodes; ++i) {
    const auto socket = server->folder() / fmt::format("{}.sock", i);
    server->wait_until([&] { return accepts_connections(socket); });
    Redis& node = nodes.emplace_back(Address{.socket = socket, .password = password});
    node.stop_tracking_latency();
    std::vector<std::string> slots;
    for (int slot = kSlots * i / kNodes; slot < kSlots * (i + 1) / kNodes; ++slot)
      slots.push_back(std::to_string(slot));
    node.call({"CLUSTER", "ADDSLOTS"}, std::vector<std::string_view>(slots.begin(), slots.end()));
    node.call({"CLUSTER", "SET-CONFIG-EPOCH", std::to_string(i + 1)});
    for (int met = 0; met < i; ++met) node.call({"CLUSTER", "MEET", kLoopback, ports[met]});
  }
  for (Redis& node : nodes)
    server->wait_until([&] { return node.info("cluster_state", {"CLUSTER", "INFO"}) == "ok"; });
  server->url = fmt::format("redis://:{}@{}:{}", password, kLoopback, ports[0]);
  return server;
}

RedisCluster::RedisCluster(const Site& site, Shared& shared)
    : site_(site), shared_(shared), seed_(Address::parse(site.url, "redis", 6379)) {
  for (std::size_t i = 0; i < kShards; ++i) {
    const std::string name = fmt::format("{}:{}", site.name, i);
    shards_.push_back({name, slot_of(name), nullptr});
  }
  read_slot_map();
}

// A node that does not know its own address gives an empty host.
Redis& RedisCluster::node_at(const std::string& host, int port) {
  Address address = seed_;
  if (!host.empty()) address.host = host;
  address.port = port;
  return nodes_.try_emplace({address.host, port}, address).first->second;
}

std::vector<Redis*> RedisCluster::masters() const {
  std::set<Redis*> distinct;
  for (const Shard& shard : shards_) distinct.insert(shard.node);
  return {distinct.begin(), distinct.end()};
}

void RedisCluster::read_slot_map() {
  if (!seed_.socket.empty()) fail("a Redis Cluster is reached over TCP, not a Unix socket");
  const Reply map = node_at(seed_.host, seed_.port).call({"CLUSTER", "SLOTS"});
  for (const redisReply* range : std::span(map->element, map->elements)) {
    const redisReply& master = *range->element[2];
    Redis& node = node_at(std::string(text(*master.element[0])),
                          static_cast<int>(master.element[1]->integer));
    for (Shard& shard : shards_) {
      if (shard.slot >= range->element[0]->integer && shard.slot <= range->element[1]->integer)
        shard.node = &node;
    }
  }
  if (std::ranges::count(shards_, nullptr, &Shard::node) > 0)
    fail("some of the cluster's slots have no node");
}

long long RedisCluster::call(Shard& shard, std::string_view command, Keys arguments) {
  shard.node->append({command, shard.name}, arguments);
  return follow(shard.node->receive(), shard, command, arguments);
}

// "MOVED slot host:port" is for good. "ASK slot host:port" is for this command, while a slot moves.
long long RedisCluster::follow(Reply reply, Shard& shard, std::string_view command,
                               Keys arguments) {
  constexpr int kMostRedirects = 16;
  for (int hops = 0; reply->type == REDIS_REPLY_ERROR && hops < kMostRedirects; ++hops) {
    const std::string error(text(*reply));
    if (!error.starts_with("MOVED ") && !error.starts_with("ASK ")) break;
    const std::size_t host = error.rfind(' ') + 1;
    const std::size_t colon = error.rfind(':');
    Redis& node = node_at(error.substr(host, colon - host), std::stoi(error.substr(colon + 1)));
    if (error.starts_with("MOVED ")) {
      shard.node = &node;
    } else {
      node.call({"ASKING"});
    }
    node.append({command, shard.name}, arguments);
    reply = node.receive();
  }
  return Redis::checked(std::move(reply))->integer;
}

// There is one pipeline for each node, and all are sent before any is read.
void RedisCluster::contains_all(Keys keys, bool* found) {
  for (const std::string_view key : keys)
    shard_of(key).node->append({"SISMEMBER", shard_of(key).name, key});
  for (auto& entry : nodes_) entry.second.flush();
  std::vector<Reply> replies;
  replies.reserve(keys.size());
  for (const std::string_view key : keys) replies.push_back(shard_of(key).node->receive());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    found[i] =
        follow(std::move(replies[i]), shard_of(keys[i]), "SISMEMBER", keys.subspan(i, 1)) == 1;
  }
}

void RedisCluster::load(Keys keys, const Options& /*options*/) {
  std::vector<std::vector<std::string_view>> members(shards_.size());
  for (const std::string_view key : keys) members[&shard_of(key) - shards_.data()].push_back(key);
  shared_.used_when_empty = used_memory();
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    in_requests(members[i], kLoadDepth, [&](Keys some) { call(shards_[i], "SADD", some); });
  }
}

void RedisCluster::drop() {
  for (Shard& shard : shards_) call(shard, "UNLINK", {});
}

// Returns the room of the master that the load fits worst. A master whose limit is unknown comes
// after any that is known to be too small.
Room RedisCluster::room_for(const Load& load) {
  std::vector<Room> rooms;
  for (Redis* node : masters()) {
    const std::uint64_t shards = std::ranges::count(shards_, node, &Shard::node);
    rooms.push_back(
        node->room_for({load.keys * shards / kShards, load.key_bytes * shards / kShards}));
  }
  return *std::ranges::min_element(rooms, {}, [](const Room& room) {
    return room.spare() ? static_cast<double>(*room.spare()) / static_cast<double>(room.needed) : 1;
  });
}

Bytes RedisCluster::used_memory() {
  std::uint64_t total = 0;
  for (Redis* node : masters()) {
    const Bytes used = node->used_memory();
    if (!used) return std::nullopt;
    total += *used;
  }
  return total;
}

StoreReport RedisCluster::report() {
  StoreReport report{.memory_bytes = growth(shared_.used_when_empty, used_memory()),
                     .settings = masters().front()->settings(site_)};
  report.settings["masters"] = std::to_string(masters().size());
  return report;
}

}  // namespace

extern "C" const ContenderMaker store_redis_cluster = make_store<RedisCluster>;

}  // namespace memberbench::stores
