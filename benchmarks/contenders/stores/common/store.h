#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_set>

#include "benchmarks/catalog/catalog.h"
#include "benchmarks/catalog/listing.h"
#include "benchmarks/contenders/stores/common/site.h"
#include "benchmarks/system/system_files.h"
#include "datasets/queries/queries.h"
#include "structures/pipeline.h"
#include "structures/sorting.h"

namespace memberbench::stores {

// How many keys one bulk request or pipeline holds, for lookups and for loading.
inline constexpr std::size_t kDepth = 256;
inline constexpr std::size_t kLoadDepth = 4096;

// Calls `send` with the keys in order, at most `depth` and about a megabyte at a time.
template <class Send>
void in_requests(Keys keys, std::size_t depth, Send send) {
  while (!keys.empty()) {
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < std::min(depth, keys.size()) && bytes < 1 << 20;)
      bytes += keys[count++].size();
    send(keys.first(count));
    keys = keys.subspan(count);
  }
}

// Collects the answer of a bulk request that returns the keys it found, in any order.
class FoundKeys {
 public:
  void add(std::string_view key) { keys_.emplace_back(key); }

  void answer(Keys asked, bool* found) const {
    const std::unordered_set<std::string_view> index(keys_.begin(), keys_.end());
    for (const std::string_view key : asked) *found++ = index.contains(key);
  }

 private:
  std::vector<std::string> keys_;
};

// One connection to a database. Its constructor connects, given the site and a `Shared`, which
// holds whatever all connections to that site have in common.
template <class C>
concept StoreClient = std::constructible_from<C, const Site&, typename C::Shared&> &&
                      requires(C& client, std::size_t count, Load load, Keys keys, Options options,
                               std::string_view key, bool* found) {
                        { C::exact } -> std::convertible_to<bool>;
                        // Whether connections that write at once keep the promise of
                        // ConcurrentWrites.
                        { C::concurrent_writes } -> std::convertible_to<bool>;
                        // Starts a private server that has room for this many keys.
                        { C::start_server(count) } -> std::same_as<std::unique_ptr<PrivateServer>>;
                        // Tells what the load would need on a given server, and what that server
                        // has.
                        { client.room_for(load) } -> std::same_as<Room>;
                        // Makes the table, and fills it by the bulk path. The keys are sorted and
                        // distinct.
                        client.load(keys, options);
                        // Removes all that load() and insert() made, if anything.
                        client.drop();
                        { client.contains(key) } -> std::same_as<bool>;
                        // Sets found[i] to contains(keys[i]), in one round trip.
                        client.contains_all(keys, found);
                        { client.insert(key) } -> std::same_as<bool>;
                        // These two are as in Database.
                        client.ping();
                        { client.report() } -> std::same_as<StoreReport>;
                      };

// A client may also erase.
template <class C>
concept ErasingClient = requires(C& client, std::string_view key) { client.erase(key); };

// A client may also give, in order, the first `count` keys that are not less than `from`.
template <class C>
concept PagingClient =
    requires(C& client, std::string_view from, std::size_t count) { client.page(from, count); };

// A database as a structure. Each thread borrows a connection for the length of a call, so N
// threads use N connections.
template <StoreClient Client>
class Store {
 public:
  static constexpr bool exact = Client::exact;
  static constexpr bool concurrent_reads = true;
  static constexpr bool concurrent_writes = Client::concurrent_writes;

  static std::vector<Parameter> parameters() { return {}; }

  Store(Keys keys, const Options& options, const Parameters& parameters) {
    if (const std::string& given = parameters.text(kUrlParameter); !given.empty()) {
      site_ = {given, "memberbench_" + random_token(), false};
      // This comes before the cleanup process, which must not inherit the connection, and would
      // have nothing to do on a server that is dead or full.
      Client(site_, shared_)
          .room_for(load_of(keys, options))
          .check(parse_bytes(parameters.text(kRoomParameter)));
      cleanup_.emplace([] {}, [this] { Client(site_, shared_).drop(); });
    } else {
      server_ = Client::start_server(std::max(keys.size(), options.capacity));
      site_ = {server_->url, "mb", true};
    }
    Lease(*this)->load(sorted_unique(keys), options);
  }

  bool contains(std::string_view key) const { return Lease(*this)->contains(key); }

  void contains_batch(Keys keys, std::span<bool> found) const {
    check_room(keys, found);
    const Lease client(*this);
    in_requests(keys, kDepth,
                [&](Keys some) { client->contains_all(some, &found[some.data() - keys.data()]); });
  }

  bool insert(std::string_view key) { return Lease(*this)->insert(key); }

  bool erase(std::string_view key)
    requires ErasingClient<Client>
  {
    return Lease(*this)->erase(key);
  }

  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const
    requires PagingClient<Client>
  {
    const Lease client(*this);
    std::string from(prefix);
    for (std::size_t count = kCompletions;; count = kDepth) {
      const std::vector<std::string> page = client->page(from, count);
      for (const std::string_view key : page) {
        if (!key.starts_with(prefix) || !visit(key)) return;
      }
      if (page.size() < count) return;
      from = page.back() + '\0';
    }
  }

  double expected_fpr() const
    requires(!exact)
  {
    return Lease(*this)->expected_fpr();
  }

  void ping() const { Lease(*this)->ping(); }

  StoreReport report() const {
    StoreReport report = Lease(*this)->report();
    if (report.disk_bytes && server_ && is_in_memory(server_->folder())) {
      report.disk_bytes.reset();
      report.settings["disk"] = "none: the temporary folder is in memory, so a sync costs nothing";
    }
    return report;
  }

 private:
  // Keys that are yet to be inserted are taken to be as long as most usernames and addresses.
  static Load load_of(Keys keys, const Options& options) {
    constexpr std::size_t kUsualLength = 20;
    const std::size_t count = std::max(keys.size(), options.capacity);
    std::uint64_t bytes = (count - keys.size()) * kUsualLength;
    for (const std::string_view key : keys) bytes += key.size();
    return {count, bytes, options.fpr};
  }

  class Lease {
   public:
    explicit Lease(const Store& store) : store_(store) {
      const std::scoped_lock lock(store.mutex_);
      if (store.idle_.empty())
        store.idle_.push_back(std::make_unique<Client>(store.site_, store.shared_));
      client_ = std::move(store.idle_.back());
      store.idle_.pop_back();
    }
    ~Lease() {
      const std::scoped_lock lock(store_.mutex_);
      store_.idle_.push_back(std::move(client_));
    }

    Client* operator->() const { return client_.get(); }

   private:
    const Store& store_;
    std::unique_ptr<Client> client_;
  };

  std::unique_ptr<PrivateServer> server_;
  Site site_;
  mutable typename Client::Shared shared_{};
  std::optional<CleanupProcess> cleanup_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Client>> idle_;
};

template <StoreClient Client>
struct StoreSubject : SubjectOf<Store<Client>>, Database {
  using StoreSubject::SubjectOf::SubjectOf;
  StoreReport report() const override { return this->structure().report(); }
  void ping() const override { this->structure().ping(); }
};

// The ContenderMaker of a store.
template <StoreClient Client>
Contender make_store(const std::string& name, const std::string& family) {
  Contender contender = make_contender<Store<Client>>(name, family);
  contender.make = [](auto&&... arguments) {
    return std::make_unique<StoreSubject<Client>>(arguments...);
  };
  return contender;
}

}  // namespace memberbench::stores
