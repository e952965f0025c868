#pragma once

#include <libpq-fe.h>

#include "memberbench/contenders/stores/store.h"

namespace memberbench::stores {

// A table of one bytea column, which compares as bytes whatever the collation, with one index.
class Postgres {
 public:
  static constexpr bool exact = true;
  static constexpr const char* kUrlVariable = "MEMBERBENCH_POSTGRES_URL";

  struct Shared {};

  static std::unique_ptr<PrivateServer> start_server(std::size_t keys);

  // `method` is the index's: btree or hash.
  Postgres(const Site& site, std::string method);

  void load(Keys keys, const Options& options);
  // SQL has no way to ask how much disk is free.
  static Room room_for(const Load& load) {
    return {.needed = 150 * load.keys + 4 * load.key_bytes, .is_on_disk = true};
  }
  void drop();
  bool contains(std::string_view key);
  void contains_all(Keys keys, bool* found);
  bool insert(std::string_view key);
  bool erase(std::string_view key);
  void ping();
  StoreReport report();

 protected:
  std::vector<std::string> first_from(std::string_view from, std::size_t count);

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  Result checked(PGresult* result);
  std::string execute(const std::string& sql);
  Result run(const char* sql, std::initializer_list<std::string_view> parameters);
  std::string plan(const char* sql, const char* argument);
  bool has_extensions();
  void check_length(std::string_view key) const;

  const Site& site_;
  std::string method_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
  // Behind a pooler, the session passes to other clients, so nothing may be set or prepared in it.
  bool is_pooled_ = true;
  std::vector<const char*> prepared_;  // Each statement is named by its place here.
};

}  // namespace memberbench::stores
