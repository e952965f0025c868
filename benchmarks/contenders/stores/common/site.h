#pragma once

#include <csignal>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/results/model.h"
#include "benchmarks/system/cleanup_process.h"
#include "benchmarks/system/process.h"

namespace memberbench::stores {

// Throws for a fault of a store. `what` goes into the result file. `detail`, from the client
// library, may name a host, a path or a key, and goes to standard error only.
[[noreturn]] void fail(const std::string& what, std::string_view detail = {});

std::string random_token();

// Returns the program's path, from PATH or the last of the other folders to have it. If there is
// none, throws CannotHold with the command that installs it.
std::filesystem::path find_program(const std::string& name, const std::string& install,
                                   const std::vector<std::filesystem::path>& other_folders = {});

// Servers of our own, in a temporary folder that only their user can enter. They and the folder go
// away with this object, or with this process, however that ends.
class PrivateServer {
 public:
  // If this process is root, the servers run as `account_for_root`, where one is named.
  explicit PrivateServer(const char* account_for_root = nullptr);

  const std::filesystem::path& folder() const { return folder_; }

  // Runs a program in the folder to its end.
  void run(const Command& command) const;

  // Starts the servers, and waits until `is_ready` says yes. `stop_signal` ends them at once.
  void start(const std::vector<Command>& commands, const std::function<bool()>& is_ready,
             int stop_signal = SIGKILL);

  void wait_until(const std::function<bool()>& is_ready) const;

  std::string url;

 private:
  pid_t spawn(const Command& command, int stop_signal) const;
  [[noreturn]] void fail_with_log() const;

  std::filesystem::path folder_;
  std::optional<std::pair<uid_t, gid_t>> account_;
  std::optional<CleanupProcess> folder_cleanup_;
  std::optional<CleanupProcess> server_cleanup_;
};

// Where a store keeps its keys.
struct Site {
  std::string url;
  // Starts the name of everything that the store makes. On a given server it is unique.
  std::string name;
  bool is_private = false;
};

// The keys that a store is about to take.
struct Load {
  std::uint64_t keys = 0;
  std::uint64_t key_bytes = 0;
  double fpr = 0;
};

// What a load would take on a given server, and what the server has to spare.
struct Room {
  std::uint64_t needed = 0;
  bool is_on_disk = false;
  // Both are nothing if they cannot be read, which does not mean that there is no limit.
  Bytes limit;
  Bytes used;

  // Returns what can be used while a tenth of the limit is left for the server's owner.
  Bytes spare() const {
    return limit && used ? Bytes(std::max(*limit / 10 * 9, *used) - *used) : std::nullopt;
  }

  // Throws CannotHold unless the load is known to fit, or is tiny, or is within `allowed`.
  void check(Bytes allowed) const;
};

// Returns how much a server's figure has grown, or nothing if the readings do not show that.
Bytes growth(Bytes before, Bytes after);

// Returns whether the folder's file system is memory, where there is no disk and a sync is free.
bool is_in_memory(const std::filesystem::path& folder);

// redis://[USER][:PASSWORD]@HOST[:PORT][/DATABASE] and the like, or unix:///PATH.
struct Address {
  std::string socket;
  std::string host;
  int port = 0;
  std::string user;
  std::string password;
  std::string database;

  static Address parse(const std::string& url, const std::string& scheme, int default_port);
};

bool accepts_connections(const std::filesystem::path& socket);

// Percent-encoded for a URL, slashes included.
std::string escaped(const std::string& text);

// Returns how the client reaches the server, in words for the result file.
std::string describe_transport(const Site& site, bool over_unix_socket);

}  // namespace memberbench::stores
