#include <mongoc/mongoc.h>

#include "benchmarks/contenders/stores/common/store.h"

// bson_t's alignment is not part of its type, which matters to no pointer here.
#pragma GCC diagnostic ignored "-Wignored-attributes"
#ifdef __clang__
#pragma clang diagnostic ignored "-Walign-mismatch"
#endif

namespace memberbench::stores {
namespace {

template <auto kDestroy>
struct Destroy {
  void operator()(auto* object) const { kDestroy(object); }
};
using Document = std::unique_ptr<bson_t, Destroy<bson_destroy>>;

void add_key(bson_t* to, const char* field, std::string_view key) {
  bson_append_binary(to, field, -1, BSON_SUBTYPE_BINARY,
                     reinterpret_cast<const std::uint8_t*>(key.empty() ? "" : key.data()),
                     key.size());
}

Document with_id(std::string_view key) {
  Document document(bson_new());
  add_key(document.get(), "_id", key);
  return document;
}

// Returns a field by its dotted path, as text; empty if there is none.
std::string field(const Document& document, const char* path) {
  bson_iter_t top;
  bson_iter_t found;
  if (!bson_iter_init(&top, document.get()) || !bson_iter_find_descendant(&top, path, &found))
    return "";
  return BSON_ITER_HOLDS_UTF8(&found) ? bson_iter_utf8(&found, nullptr)
                                      : std::to_string(bson_iter_as_int64(&found));
}

// Each key is a document's _id, which always has a unique index. As binary data it may hold any
// bytes, but sorts by length first, so the index cannot serve a prefix.
class Mongo {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_writes = true;

  struct Shared {
    Bytes used_when_empty;
  };

  static std::unique_ptr<PrivateServer> start_server(std::size_t keys) {
    const auto program =
        find_program("mongod", "micromamba install -c conda-forge mongodb, or see mongodb.com");
    auto server = std::make_unique<PrivateServer>();
    const auto socket = server->folder() / "mongod.sock";
    server->start({{program, "--dbpath", ".", "--bind_ip", socket, "--nounixsocket",
                    "--wiredTigerCacheSizeGB", std::to_string(1 + keys * 400 / 1'000'000'000),
                    "--setParameter", "diagnosticDataCollectionEnabled=false"}},
                  [&] { return accepts_connections(socket); });
    server->url = "mongodb://" + escaped(socket);
    return server;
  }

  Mongo(const Site& site, Shared& shared) : site_(site), shared_(shared) {
    mongoc_init();
    mongoc_log_set_handler(nullptr, nullptr);  // it would quote a bad URL, password and all
    client_.reset(mongoc_client_new(site.url.c_str()));
    if (!client_) fail("its URL is not a MongoDB connection string");
    const char* named = mongoc_uri_get_database(mongoc_client_get_uri(client_.get()));
    database_ = named == nullptr ? site.name : named;
    collection_.reset(
        mongoc_client_get_collection(client_.get(), database_.c_str(), site.name.c_str()));
    ping();
  }

  void load(Keys keys, const Options& /*options*/) {
    command(BCON_NEW("create", site_.name.c_str()));
    shared_.used_when_empty = used_memory();
    in_requests(keys, kLoadDepth, [this](Keys some) {
      std::vector<Document> documents;
      std::vector<const bson_t*> pointers;
      for (const std::string_view key : some)
        pointers.push_back(documents.emplace_back(with_id(key)).get());
      check(mongoc_collection_insert_many(collection_.get(), pointers.data(), pointers.size(),
                                          nullptr, nullptr, &error_));
    });
    if (site_.is_private)
      command(BCON_NEW("fsync", BCON_INT32(1)), "admin");  // now, not while others are timed
  }

  Room room_for(const Load& load) {
    const Document disk = command_if_allowed(BCON_NEW("dbStats", BCON_INT32(1)));
    const Bytes size = parse_bytes(field(disk, "fsTotalSize"));
    // A database that does not exist yet gives zeros.
    return {.needed = 150 * load.keys + 4 * load.key_bytes,
            .is_on_disk = true,
            .limit = size > 0 ? size : std::nullopt,
            .used = parse_bytes(field(disk, "fsUsedSize"))};
  }

  void drop() {
    constexpr std::uint32_t kNoSuchCollection = 26;
    check(mongoc_collection_drop(collection_.get(), &error_) || error_.code == kNoSuchCollection);
  }

  bool contains(std::string_view key) {
    bool found = false;
    find(with_id(key), 1, [&](std::string_view) { found = true; });
    return found;
  }

  void contains_all(Keys keys, bool* found) {
    const Document array(bson_new());
    for (std::size_t i = 0; i < keys.size(); ++i)
      add_key(array.get(), std::to_string(i).c_str(), keys[i]);
    FoundKeys hits;
    find(Document(BCON_NEW("_id", "{", "$in", BCON_ARRAY(array.get()), "}")), keys.size(),
         [&](std::string_view key) { hits.add(key); });
    hits.answer(keys, found);
  }

  bool insert(std::string_view key) {
    const bool added = mongoc_collection_insert_one(collection_.get(), with_id(key).get(), nullptr,
                                                    nullptr, &error_);
    check(added || error_.code == MONGOC_ERROR_DUPLICATE_KEY);
    return added;
  }

  bool erase(std::string_view key) {
    const Document reply = answer([&](bson_t* to) {
      return mongoc_collection_delete_one(collection_.get(), with_id(key).get(), nullptr, to,
                                          &error_);
    });
    return field(reply, "deletedCount") == "1";
  }

  void ping() { command(BCON_NEW("ping", BCON_INT32(1))); }

  StoreReport report() {
    const mongoc_uri_t* uri = mongoc_client_get_uri(client_.get());
    const mongoc_host_list_t* host = mongoc_uri_get_hosts(uri);
    return {
        .memory_bytes = growth(shared_.used_when_empty, used_memory()),
        .disk_bytes = parse_bytes(
            field(command_if_allowed(BCON_NEW("collStats", site_.name.c_str())), "totalSize")),
        .settings = {
            {"version", field(command(BCON_NEW("buildInfo", BCON_INT32(1))), "version")},
            {"transport", describe_transport(site_, host != nullptr && host->family == AF_UNIX)},
            {"memory", "the bytes in WiredTiger's cache"},
            {"waits_for_journal",
             mongoc_write_concern_get_journal(mongoc_uri_get_write_concern(uri))
                 ? "yes"
                 : "as the server's default"}}};
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) fail("a request to MongoDB failed", error_.message);
  }

  template <class Request>
  Document answer(Request request) {
    bson_t reply;
    const bool succeeded = request(&reply);
    Document copy(bson_copy(&reply));
    bson_destroy(&reply);
    check(succeeded);
    return copy;
  }

  Document command(bson_t* owned, const char* database = nullptr) {
    const Document request(owned);
    return answer([&](bson_t* to) {
      return mongoc_client_command_simple(client_.get(),
                                          database == nullptr ? database_.c_str() : database,
                                          request.get(), nullptr, to, &error_);
    });
  }

  // Returns only an error, and none of the usual fields, if this account may not run the command.
  Document command_if_allowed(bson_t* owned) {
    const Document request(owned);
    return answer([&](bson_t* to) {
      mongoc_client_command_simple(client_.get(), database_.c_str(), request.get(), nullptr, to,
                                   nullptr);
      return true;
    });
  }

  // It asks for one more than can match, so that the first reply ends the cursor.
  template <class Visit>
  void find(const Document& filter, std::size_t most, Visit visit) {
    const Document options(
        most == 1 ? bson_new()
                  : BCON_NEW("batchSize", BCON_INT64(static_cast<std::int64_t>(most) + 1)));
    const std::unique_ptr<mongoc_cursor_t, Destroy<mongoc_cursor_destroy>> cursor(
        mongoc_collection_find_with_opts(collection_.get(), filter.get(), options.get(), nullptr));
    for (const bson_t* document = nullptr; mongoc_cursor_next(cursor.get(), &document);) {
      bson_iter_t id;
      std::uint32_t size = 0;
      const std::uint8_t* bytes = nullptr;
      if (bson_iter_init_find(&id, document, "_id")) bson_iter_binary(&id, nullptr, &size, &bytes);
      visit(std::string_view(reinterpret_cast<const char*>(bytes), size));
    }
    check(!mongoc_cursor_error(cursor.get(), &error_));
  }

  Bytes used_memory() {
    return parse_bytes(field(command_if_allowed(BCON_NEW("serverStatus", BCON_INT32(1))),
                             "wiredTiger.cache.bytes currently in the cache"));
  }

  const Site& site_;
  Shared& shared_;
  std::unique_ptr<mongoc_client_t, Destroy<mongoc_client_destroy>> client_;
  std::string database_;
  std::unique_ptr<mongoc_collection_t, Destroy<mongoc_collection_destroy>> collection_;
  bson_error_t error_{};
};

}  // namespace

extern "C" const ContenderMaker store_mongodb = make_store<Mongo>;

}  // namespace memberbench::stores
