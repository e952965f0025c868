#include <sqlite3.h>

#include "benchmarks/contenders/stores/common/store.h"

namespace memberbench::stores {
namespace {

// A table that is its own B-tree index, in a file, with a page cache large enough to hold it.
class Sqlite {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_writes = true;

  struct Shared {};

  static std::unique_ptr<PrivateServer> start_server(std::size_t /*keys*/) {
    auto folder = std::make_unique<PrivateServer>();
    folder->url = folder->folder() / "keys.db";
    return folder;
  }

  Sqlite(const Site& site, Shared& /*shared*/) : database_(open(site.url), sqlite3_close_v2) {
    sqlite3_busy_timeout(database_.get(), 10'000);
    value("PRAGMA journal_mode = WAL");
    value(("PRAGMA cache_size = -" + std::to_string(kCacheKibibytes)).c_str());
    value("CREATE TABLE IF NOT EXISTS keys (k BLOB PRIMARY KEY) WITHOUT ROWID");
    has_ = prepare("SELECT 1 FROM keys WHERE k = ?");
    put_ = prepare("INSERT OR IGNORE INTO keys VALUES (?)");
    take_ = prepare("DELETE FROM keys WHERE k = ?");
    from_ = prepare("SELECT k FROM keys WHERE k >= ? ORDER BY k");
    ping_ = prepare("SELECT ?");
  }

  void load(Keys keys, const Options& /*options*/) {
    value("BEGIN");
    for (const std::string_view key : keys) insert(key);
    value("COMMIT");
    value("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  static Room room_for(const Load& /*load*/) { return {}; }  // There is no server to be given.
  void drop() { value("DROP TABLE keys"); }
  bool contains(std::string_view key) { return run(has_, key); }
  bool insert(std::string_view key) { return changes(put_, key); }
  bool erase(std::string_view key) { return changes(take_, key); }
  void ping() { run(ping_, ""); }

  // It uses one transaction, so that the file is locked once.
  void contains_all(Keys keys, bool* found) {
    value("BEGIN");
    for (const std::string_view key : keys) *found++ = contains(key);
    value("COMMIT");
  }

  std::vector<std::string> page(std::string_view from, std::size_t count) {
    std::vector<std::string> keys;
    bind(from_, from);
    while (keys.size() < count && step(from_)) keys.push_back(column(from_));
    sqlite3_reset(from_.get());
    return keys;
  }

  StoreReport report() {
    value("SELECT count(*) FROM keys");  // reads every page into the cache
    int cached = 0;
    int highest = 0;
    sqlite3_db_status(database_.get(), SQLITE_DBSTATUS_CACHE_USED, &cached, &highest, 0);
    const std::uint64_t disk =
        std::stoull(value("PRAGMA page_count")) * std::stoull(value("PRAGMA page_size"));
    // The counter keeps 32 bits, or in some versions 31. The cache is the file's pages and a little
    // more, which tells how often it has wrapped.
    const std::uint64_t pages = std::min<std::uint64_t>(disk, kCacheKibibytes << 10);
    return {.memory_bytes = pages + (static_cast<std::int32_t>((cached - pages) << 1) >> 1),
            .disk_bytes = disk,
            .settings = {{"version", sqlite3_libversion()},
                         {"transport", "in process"},
                         {"memory", "the page cache of one connection"},
                         {"journal_mode", value("PRAGMA journal_mode")},
                         {"synchronous", value("PRAGMA synchronous")}}};
  }

 private:
  static constexpr std::uint64_t kCacheKibibytes = 16'000'000;

  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Finalize>;

  static sqlite3* open(const std::string& path) {
    sqlite3* database = nullptr;
    sqlite3_open_v2(path.c_str(), &database,
                    SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    return database;  // a failure shows in the first statement
  }

  [[noreturn]] void refuse() const {
    fail("SQLite refused a statement", sqlite3_errmsg(database_.get()));
  }

  Statement prepare(const char* sql) const {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) refuse();
    return Statement(statement);
  }

  // A null pointer would bind NULL.
  static void bind(const Statement& statement, std::string_view key) {
    sqlite3_bind_blob64(statement.get(), 1, key.empty() ? "" : key.data(), key.size(),
                        SQLITE_STATIC);
  }

  bool step(const Statement& statement) const {
    const int status = sqlite3_step(statement.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) refuse();
    return status == SQLITE_ROW;
  }

  static std::string column(const Statement& statement) {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement.get(), 0));
    return {bytes, bytes + sqlite3_column_bytes(statement.get(), 0)};
  }

  std::string value(const char* sql) const {
    const Statement statement = prepare(sql);
    return step(statement) ? column(statement) : "";
  }

  bool run(const Statement& statement, std::string_view key) const {
    bind(statement, key);
    const bool has_row = step(statement);
    sqlite3_reset(statement.get());
    return has_row;
  }

  bool changes(const Statement& statement, std::string_view key) const {
    run(statement, key);
    return sqlite3_changes(database_.get()) > 0;
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> database_;
  Statement has_, put_, take_, from_, ping_;
};

}  // namespace

extern "C" const ContenderMaker store_sqlite = make_store<Sqlite>;

}  // namespace memberbench::stores
