#include <libmemcached/memcached.h>

#include <cstdio>
#include <map>

#include "benchmarks/contenders/stores/common/store.h"
#include "benchmarks/system/process.h"

namespace memberbench::stores {
namespace {

// An item with an empty value for each key, over the binary protocol, which takes any bytes.
class Memcached {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_writes = true;

  struct Shared {
    Bytes used_when_empty;
    // A server cannot list its items, so each one's name is noted here before it is sent to a given
    // server. The cleanup process shares the file.
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> journal{std::tmpfile(), std::fclose};
  };

  static std::unique_ptr<PrivateServer> start_server(std::size_t keys) {
    const auto program = find_program("memcached", "apt-get install memcached");
    auto server = std::make_unique<PrivateServer>();
    const auto socket = server->folder() / "memcached.sock";
    // An evicted key would be a false negative. The limit is not allocated until it is needed.
    Command command{program,          "--unix-socket",
                    socket,           "--disable-evictions",
                    "--memory-limit", std::to_string(128 + keys * kLargestItem / 1'000'000)};
    if (geteuid() == 0) command.insert(command.end(), {"--user", "root"});
    server->start({command}, [&] { return accepts_connections(socket); });
    server->url = "unix:" + escaped(socket);
    return server;
  }

  Memcached(const Site& site, Shared& shared)
      : site_(site), shared_(shared), address_(Address::parse(site.url, "memcached", 11211)) {
    if (!address_.user.empty() || !address_.password.empty())
      throw CannotHold("a memcached that needs a password is not supported");
    if (!shared.journal) fail("it could not make a temporary file");
    set(MEMCACHED_BEHAVIOR_BINARY_PROTOCOL, 1);
    set(MEMCACHED_BEHAVIOR_POLL_TIMEOUT, INT32_MAX);  // the harness has its own time-out
    if (address_.socket.empty()) set(MEMCACHED_BEHAVIOR_TCP_NODELAY, 1);
    checked(address_.socket.empty()
                ? memcached_server_add(client(), address_.host.c_str(), address_.port)
                : memcached_server_add_unix_socket(client(), address_.socket.c_str()));
    checked(memcached_version(client()));
  }

  void load(Keys keys, const Options& /*options*/) {
    for (const std::string_view key : keys) check_length(key);
    shared_.used_when_empty = used_memory();
    // The server answers only the sets that fail, and stops reading once its answers are not read.
    // So the requests are short, and each is checked before the next.
    in_requests(keys, kDepth, [this](Keys some) {
      note(some);
      quietly([&] {
        for (const std::string_view key : some) {
          const std::string item = name(key);
          checked(memcached_set(client(), item.data(), item.size(), "", 0, 0, 0));
        }
      });
      if (!contains(some.back())) fail("memcached did not keep the keys; it may be full");
    });
  }

  // A page that was once given to items of one size is lost to all others, even if it is empty.
  Room room_for(const Load& load) {
    constexpr std::uint64_t kPartPages = 16'000'000;
    return {.needed = kPartPages + 150 * load.keys + 2 * load.key_bytes,
            .limit = parse_bytes(stats(nullptr)["limit_maxbytes"]),
            .used = parse_bytes(stats("slabs")["total_malloced"])};
  }

  void drop() {
    std::FILE* journal = shared_.journal.get();
    std::rewind(journal);
    std::array<char, MEMCACHED_MAX_KEY> item{};
    for (int size = 0;
         (size = std::fgetc(journal)) != EOF && std::fread(item.data(), size, 1, journal) == 1;) {
      remove({item.data(), static_cast<std::size_t>(size)});
    }
  }

  bool contains(std::string_view key) {
    if (!fits(key)) return false;
    const std::string item = name(key);
    memcached_return_t status = MEMCACHED_SUCCESS;
    std::free(memcached_get(client(), item.data(), item.size(), nullptr, nullptr,
                            &status));  // null for an empty value too
    return checked(status, MEMCACHED_NOTFOUND);
  }

  void contains_all(Keys keys, bool* found) {
    std::vector<std::string> items;
    for (const std::string_view key : keys) {
      if (fits(key)) items.push_back(name(key));
    }
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string& item : items) {
      starts.push_back(item.data());
      sizes.push_back(item.size());
    }
    FoundKeys hits;
    if (!items.empty()) {
      checked(memcached_mget(client(), starts.data(), sizes.data(), items.size()));
      memcached_return_t status = MEMCACHED_SUCCESS;
      while (memcached_result_st* result = memcached_fetch_result(client(), nullptr, &status)) {
        hits.add(std::string_view(memcached_result_key_value(result),
                                  memcached_result_key_length(result))
                     .substr(site_.name.size()));
        memcached_result_free(result);
      }
      checked(status, MEMCACHED_NOTFOUND);
    }
    hits.answer(keys, found);
  }

  bool insert(std::string_view key) {
    check_length(key);
    note({&key, 1});
    const std::string item = name(key);
    return checked(memcached_add(client(), item.data(), item.size(), "", 0, 0, 0),
                   MEMCACHED_DATA_EXISTS);
  }

  bool erase(std::string_view key) { return fits(key) && remove(name(key)); }

  // The library answers a second version request from memory, and has no call for a no-op.
  void ping() { remove(site_.name.substr(0, site_.name.size() - 1) + "-"); }

  StoreReport report() {
    return {.memory_bytes = growth(shared_.used_when_empty, used_memory()),
            .settings = {{"version", stats(nullptr)["version"]},
                         {"transport", describe_transport(site_, !address_.socket.empty())},
                         {"memory", "the slab chunks in use, and the hash table"},
                         {"durability", "none"},
                         {"evictions", stats("settings")["evictions"]}}};
  }

 private:
  using Stats = std::map<std::string, std::string>;

  static constexpr std::size_t kLargestItem = 400;

  memcached_st* client() const { return client_.get(); }
  void set(memcached_behavior_t behavior, std::uint64_t value) {
    checked(memcached_behavior_set(client(), behavior, value));
  }

  // Returns false for the status `no`.
  bool checked(memcached_return_t status, memcached_return_t no = MEMCACHED_MAXIMUM_RETURN) const {
    if (status != no && !memcached_success(status))
      fail("a request to memcached failed", memcached_strerror(client(), status));
    return status != no;
  }

  std::string name(std::string_view key) const { return std::string(site_.name).append(key); }
  bool fits(std::string_view key) const {
    return site_.name.size() + key.size() < MEMCACHED_MAX_KEY;
  }

  void check_length(std::string_view key) const {
    if (!fits(key))
      throw CannotHold("memcached holds keys of up to " +
                       std::to_string(MEMCACHED_MAX_KEY - 1 - site_.name.size()) + " bytes here");
  }

  bool remove(std::string_view item) {
    return checked(memcached_delete(client(), item.data(), item.size(), 0), MEMCACHED_NOTFOUND);
  }

  void note(Keys keys) const {
    if (site_.is_private) return;
    std::string entries;
    for (const std::string_view key : keys)
      entries.append(1, static_cast<char>(site_.name.size() + key.size())).append(name(key));
    std::fwrite(entries.data(), 1, entries.size(), shared_.journal.get());
    if (std::fflush(shared_.journal.get()) != 0) fail("it could not write a temporary file");
  }

  // Sends without waiting for answers.
  template <class Send>
  void quietly(Send send) {
    client()->flags.reply = false;  // the setter would reconnect
    client()->flags.buffer_requests = true;
    send();
    client()->flags.reply = true;
    client()->flags.buffer_requests = false;
  }

  // Returns none if the server will not give them.
  Stats stats(const char* group) {
    Stats found;
    const auto add = [](const memcached_instance_st*, const char* key, std::size_t key_size,
                        const char* value, std::size_t value_size, void* to) {
      static_cast<Stats*>(to)->emplace(std::string(key, key_size), std::string(value, value_size));
      return MEMCACHED_SUCCESS;
    };
    memcached_stat_execute(client(), group, add, &found);
    return found;
  }

  // Pages are never given back, so on a server that has been used they need not grow at all.
  Bytes used_memory() {
    Stats slabs = stats("slabs");
    if (slabs.empty()) return std::nullopt;
    std::uint64_t bytes = parse_bytes(stats(nullptr)["hash_bytes"]).value_or(0);
    for (const auto& [name, value] : slabs) {
      if (!name.ends_with(":used_chunks")) continue;
      const std::string size = slabs[name.substr(0, name.find(':')) + ":chunk_size"];
      bytes += parse_bytes(value).value_or(0) * parse_bytes(size).value_or(0);
    }
    return bytes;
  }

  const Site& site_;
  Shared& shared_;
  Address address_;
  std::unique_ptr<memcached_st, decltype(&memcached_free)> client_{memcached_create(nullptr),
                                                                   memcached_free};
};

}  // namespace

extern "C" const ContenderMaker store_memcached = make_store<Memcached>;

}  // namespace memberbench::stores
