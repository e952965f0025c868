#include "memberbench/contenders/stores/redis_cluster.h"

#include <fmt/core.h>
#include <netinet/in.h>

#include <boost/crc.hpp>
#include <fstream>
#include <set>

#include "memberbench/harness/posix.h"

namespace memberbench::stores {
namespace {

constexpr int kSlots = 16384;
constexpr int kNodes = 3;
constexpr std::size_t kShards = 1024;
constexpr const char* kLoopback = "127.0.0.1";

// Ports that are free now. If one is taken before its node binds it, that node exits and never
// answers on its Unix socket, so no stranger's port is ever contacted.
std::vector<std::string> free_ports(int count) {
  std::vector<Descriptor> held;
  std::vector<std::string> ports;
  while (std::ssize(ports) < count) {
    const int listener =
        held.emplace_back(checked(socket(AF_INET, SOCK_STREAM, 0), "socket")).get();
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    checked(bind(listener, reinterpret_cast<sockaddr*>(&address), size), "bind");
    getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
    ports.push_back(std::to_string(ntohs(address.sin_port)));
  }
  return ports;
}

long long slot_of(std::string_view name) {
  return boost::crc<16, 0x1021, 0, 0, false, false>(name.data(), name.size()) % kSlots;  // XMODEM
}

}  // namespace

std::unique_ptr<PrivateServer> RedisCluster::start_server(std::size_t /*keys*/) {
  const std::vector<std::string> ports = free_ports(2 * kNodes);  // for clients, then for the bus
  std::vector<PrivateServer::Command> commands;
  for (int i = 0; i < kNodes; ++i) {
    auto& command = commands.emplace_back(Redis::server_command(fmt::format("{}.sock", i)));
    command.insert(command.end(),
                   {"--port", ports[i], "--cluster-port", ports[kNodes + i], "--bind", kLoopback,
                    "--cluster-enabled", "yes", "--cluster-config-file", fmt::format("{}.conf", i),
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
    node.call({"CLUSTER", "ADDSLOTSRANGE", std::to_string(kSlots * i / kNodes),
               std::to_string(kSlots * (i + 1) / kNodes - 1)});
    node.call({"CLUSTER", "SET-CONFIG-EPOCH", std::to_string(i + 1)});
    for (int met = 0; met < i; ++met)
      node.call({"CLUSTER", "MEET", kLoopback, ports[met], ports[kNodes + met]});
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

// One pipeline for each node, all sent before any is read.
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
  std::map<Redis*, std::vector<std::string_view>> by_node;
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    std::ranges::copy(members[i], std::back_inserter(by_node[shards_[i].node]));
  }
  for (const auto& [node, its_keys] : by_node) {
    node->check_no_eviction(redis_bytes(its_keys));
    shared_.used_when_empty += node->used_memory();
  }
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    in_requests(members[i], kLoadDepth, [&](Keys some) { call(shards_[i], "SADD", some); });
  }
}

void RedisCluster::drop() {
  for (Shard& shard : shards_) call(shard, "UNLINK", {});
}

StoreReport RedisCluster::report() {
  const std::vector<Redis*> nodes = masters();
  std::int64_t others = 0;
  for (Redis* node : std::span(nodes).subspan(1)) others += node->used_memory();
  StoreReport report = nodes.front()->report(site_, shared_.used_when_empty - others);
  report.settings["masters"] = std::to_string(nodes.size());
  return report;
}

}  // namespace memberbench::stores
