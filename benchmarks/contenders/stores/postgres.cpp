#include <absl/strings/str_replace.h>
#include <arpa/inet.h>
#include <fmt/format.h>
#include <libpq-fe.h>

#include <array>
#include <set>

#include "benchmarks/contenders/stores/common/store.h"

namespace memberbench::stores {
namespace {

namespace fs = std::filesystem;

// `{0}` stands for the table.
constexpr const char* kHas = "SELECT 1 FROM {0} WHERE k = $1::bytea";
constexpr const char* kHasAny = "SELECT k FROM {0} WHERE k = ANY($1::bytea[])";
// A hash index cannot be unique, so both kinds look first. With a unique index, the last clause
// settles a race between two connections.
constexpr const char* kInsert =
    "INSERT INTO {0} SELECT $1::bytea WHERE NOT EXISTS (SELECT 1 FROM {0} WHERE k = $1::bytea)"
    " ON CONFLICT DO NOTHING";
constexpr const char* kErase = "DELETE FROM {0} WHERE k = $1::bytea";
constexpr const char* kPage = "SELECT k FROM {0} WHERE k >= $1::bytea ORDER BY k LIMIT $2::int";
constexpr const char* kPing = "SELECT 1";

// The binary formats of COPY and of arrays count in big-endian words.
void add_word(std::string& to, std::size_t number) {
  const std::uint32_t word = htonl(static_cast<std::uint32_t>(number));
  to.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void add_field(std::string& to, std::string_view key) {
  add_word(to, key.size());
  to += key;
}

std::string_view field(const PGresult& result, int row) {
  return {PQgetvalue(&result, row, 0), static_cast<std::size_t>(PQgetlength(&result, row, 0))};
}

// Debian keeps the server's programs off PATH, in a folder for each version.
std::vector<fs::path> debian_folders() {
  std::error_code none;
  std::set<fs::path> folders;
  for (const auto& version : fs::directory_iterator("/usr/lib/postgresql", none))
    folders.insert(version.path() / "bin");
  return {folders.begin(), folders.end()};
}

PGconn* connect_to(const std::string& url) {
  // Parsed apart, because the message for a bad one would quote the password.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (!parsed) fail("its URL is not a PostgreSQL connection string");
  const std::array<const char*, 3> names{"connect_timeout", "dbname", nullptr};
  const std::array<const char*, 3> values{"10", url.c_str(), nullptr};
  return PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1);
}

// A table of one bytea column, which compares as bytes whatever the collation, with one index.
// It is a hash index, unless the constructor is given another method.
class Postgres {
 public:
  static constexpr bool exact = true;
  // Without a unique index, two connections may both find a key absent and both insert it.
  static constexpr bool concurrent_writes = false;

  struct Shared {};

  static std::unique_ptr<PrivateServer> start_server(std::size_t keys);

  Postgres(const Site& site, Shared& shared, std::string method = "hash");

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
  std::vector<std::string> page(std::string_view from, std::size_t count);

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

std::unique_ptr<PrivateServer> Postgres::start_server(std::size_t keys) {
  const fs::path initdb =
      fs::canonical(find_program("initdb", "apt-get install postgresql", debian_folders()));
  // These would send the client elsewhere, whatever the URL says, or change its session.
  for (const char* variable : {"PGHOSTADDR", "PGSERVICE", "PGOPTIONS"}) unsetenv(variable);
  auto server = std::make_unique<PrivateServer>("postgres");
  server->run({initdb, "--pgdata=data", "--username=memberbench", "--auth-local=trust",
               "--auth-host=reject", "--no-locale", "--no-sync"});
  server->url = fmt::format("postgresql://memberbench@{}:5432/postgres", escaped(server->folder()));
  // Room for the table and its index; buffers that stay unused cost nothing.
  const std::size_t megabytes = 128 + keys * 200 / 1'000'000;
  server->start(
      {{initdb.parent_path() / "postgres", "-D", "data", "-h", "", "-p", "5432", "-k",
        fmt::format("\"{}\"", server->folder().string()),
        fmt::format("--shared_buffers={}MB", megabytes), "--maintenance_work_mem=512MB",
        "--max_wal_size=8GB", "--max_connections=200", "--dynamic_shared_memory_type=mmap"}},
      [&] {
        return accepts_connections(server->folder() / ".s.PGSQL.5432") &&
               PQping(server->url.c_str()) == PQPING_OK;
      },
      SIGQUIT);
  return server;
}

Postgres::Postgres(const Site& site, Shared& /*shared*/, std::string method)
    : site_(site), method_(std::move(method)), connection_(connect_to(site.url), PQfinish) {
  if (PQstatus(connection_.get()) != CONNECTION_OK)
    fail("it could not connect to PostgreSQL", PQerrorMessage(connection_.get()));
  PQsetNoticeProcessor(
      connection_.get(), [](void*, const char*) {}, nullptr);
  // A pooler makes up the process id that it gives on connecting.
  is_pooled_ =
      execute("SELECT pg_backend_pid()") != std::to_string(PQbackendPID(connection_.get()));
  if (is_pooled_) return;
  // These end with the connection. On a small table the planner would rightly ignore the index.
  execute(
      fmt::format("SET enable_seqscan = off; SET enable_bitmapscan = {}; "
                  "SET plan_cache_mode = force_generic_plan; SET jit = off",
                  method_ == "hash" ? "on" : "off"));
}

Postgres::Result Postgres::checked(PGresult* result) {
  Result owner(result, PQclear);
  const ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN)
    return owner;
  fail(PQstatus(connection_.get()) == CONNECTION_OK ? "PostgreSQL refused a statement"
                                                    : "it lost its connection to PostgreSQL",
       PQerrorMessage(connection_.get()));
}

// `{0}` stands for the table. Returns the first value of the result, if any.
std::string Postgres::execute(const std::string& sql) {
  const Result result =
      checked(PQexec(connection_.get(), fmt::format(fmt::runtime(sql), site_.name).c_str()));
  return PQntuples(result.get()) > 0 ? std::string(field(*result, 0)) : "";
}

Postgres::Result Postgres::run(const char* sql,
                               std::initializer_list<std::string_view> parameters) {
  std::array<const char*, 2> values{};
  std::array<int, 2> lengths{};
  constexpr std::array kBinary{1, 1};
  int count = 0;
  for (const std::string_view parameter : parameters) {
    values.at(count) = parameter.empty() ? "" : parameter.data();  // a null pointer would be NULL
    lengths.at(count++) = static_cast<int>(parameter.size());
  }
  const auto text = [&] { return fmt::format(fmt::runtime(sql), site_.name); };
  PGconn* connection = connection_.get();
  if (is_pooled_) {
    return checked(PQexecParams(connection, text().c_str(), count, nullptr, values.data(),
                                lengths.data(), kBinary.data(), 1));
  }
  const std::size_t place = std::ranges::find(prepared_, sql) - prepared_.begin();
  const std::string name = "s" + std::to_string(place);
  if (place == prepared_.size()) {
    checked(PQprepare(connection, name.c_str(), text().c_str(), 0, nullptr));
    prepared_.push_back(sql);
  }
  return checked(PQexecPrepared(connection, name.c_str(), count, values.data(), lengths.data(),
                                kBinary.data(), 1));
}

void Postgres::check_length(std::string_view key) const {
  if (method_ == "btree" && key.size() > 2692)
    throw CannotHold("a PostgreSQL B-tree holds keys of up to 2,692 bytes");
}

void Postgres::load(Keys keys, const Options& /*options*/) {
  for (const std::string_view key : keys) check_length(key);
  execute("CREATE TABLE {0} (k bytea NOT NULL)");
  execute("BEGIN; TRUNCATE {0}");  // which lets COPY write the rows as already frozen
  execute("COPY {0} FROM STDIN (FORMAT binary, FREEZE)");
  std::string rows("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", 19);
  const auto send = [&] {
    PQputCopyData(connection_.get(), rows.data(), static_cast<int>(rows.size()));
    rows.clear();
  };
  in_requests(keys, kLoadDepth, [&](Keys some) {
    for (const std::string_view key : some) add_field(rows.append("\0\1", 2), key);
    send();
  });
  rows += "\xff\xff";
  send();
  PQputCopyEnd(connection_.get(), nullptr);
  while (PGresult* result = PQgetResult(connection_.get())) checked(result);
  execute(fmt::format("CREATE {} INDEX {{0}}_index ON {{0}} USING {} (k); ANALYZE {{0}}; COMMIT",
                      method_ == "btree" ? "UNIQUE" : "", method_));
  if (has_extensions()) {
    execute("CREATE EXTENSION pg_prewarm; CREATE EXTENSION pg_buffercache");
    execute("SELECT pg_prewarm('{0}'), pg_prewarm('{0}_index')");
  }
  // This is done now, rather than in the background while others are timed.
  if (site_.is_private) execute("CHECKPOINT");
}

// They are never added to a given server, and some systems package them apart.
bool Postgres::has_extensions() {
  return site_.is_private && execute(
                                 "SELECT count(*) FROM pg_available_extensions"
                                 " WHERE name IN ('pg_prewarm', 'pg_buffercache')") == "2";
}

void Postgres::drop() { execute("DROP TABLE IF EXISTS {0}"); }

bool Postgres::contains(std::string_view key) { return PQntuples(run(kHas, {key}).get()) > 0; }

void Postgres::contains_all(Keys keys, bool* found) {
  constexpr std::size_t kByteaType = 17;
  std::string array;
  // One dimension, no nulls, the element type, the length and the lower bound.
  for (const std::size_t word :
       {std::size_t{1}, std::size_t{0}, kByteaType, keys.size(), std::size_t{1}})
    add_word(array, word);
  for (const std::string_view key : keys) add_field(array, key);
  const Result result = run(kHasAny, {array});
  FoundKeys rows;
  for (int row = 0; row < PQntuples(result.get()); ++row) rows.add(field(*result, row));
  rows.answer(keys, found);
}

bool Postgres::insert(std::string_view key) {
  check_length(key);
  return *PQcmdTuples(run(kInsert, {key}).get()) != '0';
}

bool Postgres::erase(std::string_view key) { return *PQcmdTuples(run(kErase, {key}).get()) != '0'; }

std::vector<std::string> Postgres::page(std::string_view from, std::size_t count) {
  std::string limit;
  add_word(limit, count);
  const Result result = run(kPage, {from, limit});
  std::vector<std::string> keys;
  keys.reserve(count);
  for (int row = 0; row < PQntuples(result.get()); ++row) keys.emplace_back(field(*result, row));
  return keys;
}

void Postgres::ping() { run(kPing, {}); }

// Returns the kind of scan that the server chooses for a statement with this argument.
std::string Postgres::plan(const char* sql, const char* argument) {
  const std::string first_line =
      execute(is_pooled_ ? "EXPLAIN " + absl::StrReplaceAll(sql, {{"$1", argument}})
                         : fmt::format("PREPARE planned AS {}; EXPLAIN EXECUTE planned({})", sql,
                                       argument));
  if (!is_pooled_) execute("DEALLOCATE planned");
  return first_line.substr(0, std::min(first_line.find(" using "), first_line.find(" on ")));
}

StoreReport Postgres::report() {
  const std::uint64_t disk = std::stoull(execute("SELECT pg_total_relation_size('{0}')"));
  StoreReport report{
      .memory_bytes = disk,
      .disk_bytes = disk,
      .settings = {{"transport", describe_transport(site_, *PQhost(connection_.get()) == '/')},
                   {"memory", "the size of the table and index, as if all were cached"},
                   {"plan", plan(kHas, "'k'")},
                   {"batch_plan", plan(kHasAny, "array_fill('k'::bytea, ARRAY[256])")},
                   {"statements", is_pooled_ ? "planned each time, behind a pooler" : "prepared"},
                   {"version", execute("SHOW server_version")}}};
  for (const char* setting : {"fsync", "synchronous_commit", "shared_buffers"}) {
    report.settings[setting] = execute(std::string("SHOW ") + setting);
  }
  if (has_extensions()) {
    report.settings["memory"] = "the shared buffers that hold the table and index";
    report.memory_bytes = std::stoull(execute(
        "SELECT count(*) * current_setting('block_size')::int FROM pg_buffercache"
        " WHERE relfilenode IN (pg_relation_filenode('{0}'), pg_relation_filenode('{0}_index'))"));
  }
  return report;
}

struct PostgresBtree : Postgres {
  static constexpr bool concurrent_writes = true;

  PostgresBtree(const Site& site, Shared& shared) : Postgres(site, shared, "btree") {}
  using Postgres::page;
};

}  // namespace

extern "C" const ContenderMaker store_postgres_btree = make_store<PostgresBtree>;
extern "C" const ContenderMaker store_postgres_hash = make_store<Postgres>;

}  // namespace memberbench::stores
