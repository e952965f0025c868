#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <unordered_set>

#include "memberbench/contenders/stores/site.h"
#include "memberbench/harness/contender.h"
#include "memberbench/structures/detail/order.h"
#include "memberbench/structures/detail/pipeline.h"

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

// For a bulk form that returns the keys it found, in any order.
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

// A database as a structure. `Client` is one connection to it, and has:
//
//   exact, kUrlVariable    where the user may name a server of their own, or null
//   start_server(keys)     a PrivateServer with room for that many keys
//   Shared                 what the connections have in common
//   Client(site, shared)   connects
//   load(keys, options)    makes the table, and fills it by the bulk path with sorted, distinct
//   keys drop()                 removes all that it made, if anything contains(key),
//   contains_all(keys, found), insert(key), ping(), report() erase(key)             optional
//   page(from, count)      optional: the first keys that are not less than `from`, in order
//
// Each thread borrows a connection for the length of a call, so N threads use N connections.
template <class Client>
class Store {
 public:
  static constexpr bool exact = Client::exact;
  static constexpr bool concurrent_reads = true;

  Store(Keys keys, const Options& options) {
    std::signal(SIGPIPE, SIG_IGN);  // a server that dies is an error to report
    if (const std::string given = given_url(Client::kUrlVariable); !given.empty()) {
      site_ = {given, "memberbench_" + random_token(), false};
      // Before there is a janitor, which must not inherit a connection, nor be left a dead server.
      Client(site_, shared_)
          .room_for(load_of(keys, options))
          .check(parse_bytes(given_url("MEMBERBENCH_SERVER_ROOM")));
      janitor_.emplace([] {}, [this] { Client(site_, shared_).drop(); });
    } else {
      server_ = Client::start_server(std::max(keys.size(), options.capacity));
      site_ = {server_->url, "mb", true};
    }
    Lease(*this)->load(detail::sorted_unique(keys), options);
  }

  bool contains(std::string_view key) const { return Lease(*this)->contains(key); }

  void contains_batch(Keys keys, std::span<bool> found) const {
    detail::check_room(keys, found);
    const Lease client(*this);
    in_requests(keys, kDepth,
                [&](Keys some) { client->contains_all(some, &found[some.data() - keys.data()]); });
  }

  bool insert(std::string_view key) { return Lease(*this)->insert(key); }

  bool erase(std::string_view key)
    requires requires(Client client) { client.erase(key); }
  {
    return Lease(*this)->erase(key);
  }

  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const
    requires requires(Client client) { client.page(prefix, 1); }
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
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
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
  std::optional<Janitor> janitor_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Client>> idle_;
};

}  // namespace memberbench::stores
