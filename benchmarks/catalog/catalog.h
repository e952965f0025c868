#pragma once

// Finds contenders by the names that users give them: "bloom:fpr=0.001", "bloom+judy", "filters".

#include "benchmarks/catalog/listing.h"
#include "benchmarks/results/model.h"
#include "structures/key_types.h"

namespace memberbench {

// The user's own servers.
struct Servers {
  std::map<std::string, std::string> urls;  // by the kind of server
  Bytes room;                               // what a store may put on one
};

// A contender with a value for each parameter. Its name includes those that the user gave.
struct ConfiguredContender : Contender {
  bool is_available() const { return make != nullptr; }
  // Returns whether it must be told its final size before it is filled from empty.
  bool needs_capacity() const { return !exact || is_store || filter; }
  std::unique_ptr<Subject> build(Keys keys, const Options& options) const {
    return make(keys, options, values);
  }

  Parameters values;
  std::optional<double> fpr;  // its own target, in place of the run's
  Origin origin = Origin::peer;
  bool is_store = false;
  bool is_probe = false;  // whether it measures the machine, and not a structure
  std::string missing;
  std::shared_ptr<const ConfiguredContender> filter;  // the first tier, if this is a pair
};

// The members throw InputError for a name or a parameter that they do not know.
class Catalog {
 public:
  // `extra` are an outside program's own contenders.
  Catalog(std::vector<Listing> builtin, const Contenders& extra);

  const std::vector<Listing>& listings() const { return listings_; }

  // Returns one contender, or a pair FILTER+EXACT.
  ConfiguredContender find(const std::string& name) const;

  // Returns each contender that the names and groups stand for once, in the catalog's order, with
  // pairs last. Given several `rates`, a filter that has no target of its own comes once for each.
  std::vector<ConfiguredContender> select(const std::vector<std::string>& names,
                                          const std::vector<double>& rates = {},
                                          KeyType key_type = KeyType::text) const;

  Servers servers;
  std::size_t key_width = 0;  // for kKeyWidthParameter

 private:
  std::size_t position(std::string_view name) const;
  ConfiguredContender configure(std::string_view name) const;

  std::vector<Listing> listings_;
};

// The Subject of a store implements this too, since the worker cannot see what its keys cost.
class Database {
 public:
  virtual ~Database() = default;

  // Returns the server's own account of its memory, disk and settings.
  virtual StoreReport report() const = 0;
  // Makes a round trip that does no work.
  virtual void ping() const = 0;
};

// A store gets these among its Parameters. They come from Servers, and are never part of a name.
inline constexpr const char* kUrlParameter = "url";
inline constexpr const char* kRoomParameter = "room";

}  // namespace memberbench
