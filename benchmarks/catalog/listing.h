#pragma once

#include "benchmarks/api/contender.h"

namespace memberbench {

enum class Origin : bool { peer, ours };

inline const char* name(Origin origin) { return origin == Origin::ours ? "ours" : "peer"; }

// What is known of a contender without loading its code, which for a store includes its client.
struct Listing {
  Contender contender;  // only its name, family, description and exactness
  Origin origin = Origin::peer;
  bool by_default = true;                 // whether it runs when --structures is not given
  bool by_default_with_key_type = false;  // whether it also does for keys that are not text
  bool is_store = false;
  std::string server;   // the kind of server that a user may give it, such as "redis"
  std::string missing;  // what to install, if this build lacks it
  std::function<Contender(const std::string& name, const std::string& family)> load;
};

// A contender finds under this name in its Parameters how many bytes every key has, or 0 if the
// keys are text. It is never part of a name.
inline constexpr const char* kKeyWidthParameter = "key width";

// Returns the environment variable for a kind of server's URL, such as MEMBERBENCH_REDIS_URL.
inline std::string url_variable(std::string server) {
  for (char& each : server) each = each == '-' ? '_' : static_cast<char>(std::toupper(each));
  return "MEMBERBENCH_" + server + "_URL";
}

// Each built-in contender's source file defines one of these, under the contender's name.
using ContenderMaker = Contender (*)(const std::string& name, const std::string& family);

// Returns every contender in benchmarks/contenders/CMakeLists.txt, available or not, in that order.
std::vector<Listing> builtin_listings();

// Loads a store from the module of its client library, where it is named store_NAME. If that fails,
// the contender has no `make`.
Contender load_store(const std::string& module, const std::string& name, const std::string& family);

}  // namespace memberbench
