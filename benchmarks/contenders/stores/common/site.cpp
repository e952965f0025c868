#include "benchmarks/contenders/stores/common/site.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <linux/magic.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/un.h>
#include <uriparser/Uri.h>

#include <charconv>
#include <random>
#include <thread>

#include "benchmarks/catalog/listing.h"
#include "benchmarks/results/output/text.h"
#include "benchmarks/system/clock.h"
#include "benchmarks/system/posix.h"
#include "benchmarks/system/standard_streams.h"
#include "benchmarks/system/system_files.h"

namespace memberbench::stores {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLog = "server.log";

std::string unescaped(UriTextRangeA range) {
  std::string text(range.first, range.afterLast);
  text.resize(uriUnescapeInPlaceA(text.data()) - text.data());
  return text;
}

// Every server process inherits a shared lock on the log, so it can be locked when all have gone.
bool servers_gone(const fs::path& folder, bool wait) {
  const Descriptor log(open((folder / kLog).c_str(), O_RDONLY | O_CLOEXEC));
  return log.get() < 0 || flock(log.get(), LOCK_EX | (wait ? 0 : LOCK_NB)) == 0;
}

}  // namespace

void fail(const std::string& what, std::string_view detail) {
  detail = detail.substr(0, detail.find_last_not_of(" \n") + 1);
  if (!detail.empty()) say(fmt::format("run_bench: {}: {}", what, detail));
  throw std::runtime_error(what);
}

std::string random_token() {
  std::random_device source;
  return fmt::format("{:016x}", std::uniform_int_distribution<std::uint64_t>()(source));
}

fs::path find_program(const std::string& name, const std::string& install,
                      const std::vector<fs::path>& other_folders) {
  const char* path = std::getenv("PATH");
  std::vector<std::string> folders =
      absl::StrSplit(path == nullptr ? "" : path, ':', absl::SkipEmpty());
  folders.insert(folders.end(), other_folders.rbegin(), other_folders.rend());
  for (const fs::path folder : folders) {
    if (access((folder / name).c_str(), X_OK) == 0) return fs::absolute(folder / name);
  }
  throw CannotHold(fmt::format("{} is not installed: {}", name, install));
}

PrivateServer::PrivateServer(const char* account_for_root)
    : folder_(fs::absolute(fs::temp_directory_path()) / ("memberbench-" + random_token())) {
  folder_cleanup_.emplace([] {},
                          [this] {
                            servers_gone(folder_, /*wait=*/true);
                            fs::remove_all(folder_);
                          });
  checked(mkdir(folder_.c_str(), S_IRWXU), "making a temporary folder");
  if (account_for_root == nullptr || geteuid() != 0) return;
  const passwd* account = getpwnam(account_for_root);
  if (account == nullptr)
    throw CannotHold(fmt::format("as root, its server needs the account '{}'", account_for_root));
  account_ = {account->pw_uid, account->pw_gid};
  checked(chown(folder_.c_str(), account->pw_uid, account->pw_gid),
          "handing over the temporary folder");
}

pid_t PrivateServer::spawn(const Command& command, int stop_signal) const {
  const auto prepare = [this] {
    if (account_ && (setgroups(0, nullptr) != 0 || setgid(account_->second) != 0 ||
                     setuid(account_->first) != 0))
      _exit(126);
    const int log =
        open((folder_ / kLog).c_str(), O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
    if (log < 0 || flock(log, LOCK_SH) != 0 || chdir(folder_.c_str()) != 0) _exit(126);
    redirect_output(log);
    closefrom(STDERR_FILENO + 1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    // A server runs as it would in production, without the workers' tuning of malloc.
    unsetenv("GLIBC_TUNABLES");
  };
  return start_process(command, prepare, stop_signal);
}

void PrivateServer::run(const Command& command) const {
  if (wait_for(spawn(command, SIGKILL)) != 0) fail_with_log();
}

void PrivateServer::start(const std::vector<Command>& commands,
                          const std::function<bool()>& is_ready, int stop_signal) {
  std::vector<pid_t> servers;
  server_cleanup_.emplace(
      [&] {
        for (const Command& command : commands) servers.push_back(spawn(command, stop_signal));
      },
      [&] {
        for (const pid_t server : servers) {
          kill(server, stop_signal);
          kill(server, SIGCONT);
          wait_for(server);
        }
      });
  wait_until(is_ready);
}

void PrivateServer::wait_until(const std::function<bool()>& is_ready) const {
  constexpr double kPatienceSeconds = 30;
  for (const auto start = Clock::now(); !is_ready();) {
    const double waited = seconds_since(start);
    if (waited > kPatienceSeconds || (waited > 3 && servers_gone(folder_, /*wait=*/false)))
      fail_with_log();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void PrivateServer::fail_with_log() const {
  const std::string text = read_file(folder_ / kLog);
  constexpr std::size_t kTail = 1500;
  fail("its server did not start", text.substr(std::max(text.size(), kTail) - kTail));
}

void Room::check(Bytes allowed) const {
  const std::string need = "the keys need up to " + byte_size(static_cast<double>(needed));
  if (spare() && needed > *spare())
    throw CannotHold(fmt::format("{}, and the server has {} to spare", need, byte_size(spare())));
  if (!spare() && !allowed && needed > (is_on_disk ? 256'000'000 : 4'000'000))
    throw CannotHold(need + ", and the server's limit is unknown; --server-room allows it");
  if (allowed && needed > *allowed) throw CannotHold(need + ", which is over --server-room");
}

Bytes growth(Bytes before, Bytes after) {
  return before && after > before ? Bytes(*after - *before) : std::nullopt;
}

bool is_in_memory(const fs::path& folder) {
  struct statfs system {};
  return statfs(folder.c_str(), &system) == 0 &&
         (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

Address Address::parse(const std::string& url, const std::string& scheme, int default_port) {
  // The URL is never quoted back, since it may hold a password.
  const std::string expected =
      fmt::format("its URL is neither {}://HOST:PORT nor unix:///PATH", scheme);
  UriUriA parts;
  if (uriParseSingleUriA(&parts, url.c_str(), nullptr) != URI_SUCCESS) fail(expected);
  const std::unique_ptr<UriUriA, decltype(&uriFreeUriMembersA)> owner(&parts, uriFreeUriMembersA);

  std::string path;
  for (const auto* segment = parts.pathHead; segment != nullptr; segment = segment->next)
    path += "/" + unescaped(segment->text);
  const char* colon = std::find(parts.userInfo.first, parts.userInfo.afterLast, ':');
  Address address{.host = unescaped(parts.hostText),
                  .port = default_port,
                  .user = unescaped({parts.userInfo.first, colon})};
  if (colon != parts.userInfo.afterLast)
    address.password = unescaped({colon + 1, parts.userInfo.afterLast});
  std::from_chars(parts.portText.first, parts.portText.afterLast, address.port);
  if (unescaped(parts.scheme) == "unix" && !path.empty()) {
    address.socket = fs::path(path).lexically_normal();
  } else if (unescaped(parts.scheme) == scheme && !address.host.empty() &&
             address.port <= UINT16_MAX) {
    address.database = path.empty() ? "" : path.substr(1);
  } else {
    fail(expected);
  }
  return address;
}

bool accepts_connections(const fs::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.native().size() >= sizeof address.sun_path)
    fail("TMPDIR is too long to hold a Unix socket");
  path.native().copy(address.sun_path, sizeof address.sun_path);
  const Descriptor client(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  return connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

std::string escaped(const std::string& text) {
  std::string result(3 * text.size() + 1, '\0');
  result.resize(uriEscapeA(text.c_str(), result.data(), URI_FALSE, URI_FALSE) - result.data());
  return result;
}

std::string describe_transport(const Site& site, bool over_unix_socket) {
  if (!site.is_private)
    return over_unix_socket ? "a given server, on a Unix socket" : "a given server, over TCP";
  return over_unix_socket ? "a Unix socket in a private folder"
                          : "loopback, with a random password";
}

}  // namespace memberbench::stores
