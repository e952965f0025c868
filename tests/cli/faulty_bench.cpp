// run_bench with contenders that misbehave or whose costs are known.

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <forward_list>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "benchmarks/api/run_cli.h"
#include "structures/radix_trie.h"

namespace memberbench {
namespace {

// The checks before the rounds make about two million lookups.
constexpr std::size_t kAfterTheChecks = 2'200'000;

// Its name says what it does wrong.
class Faulty {
 public:
  static constexpr bool exact = true;

  Faulty(Keys keys, const Options& options, std::string_view fault = {})
      : fault_(fault), set_(keys, options) {
    if (fault_ == "crashes") std::raise(SIGSEGV);
    if (fault_ == "exits") _exit(0);
    if (fault_ == "hangs") std::this_thread::sleep_for(std::chrono::hours(1));
    if (fault_ == "throws") throw std::runtime_error("a \x01 control byte and a stray \xff");
    if (fault_ == "refuses") throw CannotHold("these keys are not its kind");
  }

  bool contains(std::string_view key) const {
    const bool later = ++lookups_ > kAfterTheChecks;
    if (fault_ == "crashes_later" && later) std::abort();
    if (fault_ == "hangs_later" && later) std::this_thread::sleep_for(std::chrono::hours(1));
    if (fault_ == "stalls" && later && lookups_ % 200 == 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (fault_ == "lies_later" && later) return !set_.contains(key);
    if (fault_ == "denies" && key.size() == 9) return false;
    return (fault_ == "claims" && key.size() == 25) || set_.contains(key);
  }

  void contains_batch(Keys keys, std::span<bool> found) const {
    for (std::size_t i = 0; i < keys.size(); ++i)
      found[i] = contains(keys[i]) || fault_ == "lies_in_batch";
  }

  bool insert(std::string_view key) {
    return (fault_ == "drops_inserts" && key.size() == 9) || set_.insert(key);
  }
  bool erase(std::string_view key) { return set_.erase(key); }

  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    set_.for_each_with_prefix(prefix, [&](std::string_view key) {
      return (fault_ == "skips_completions" && key.size() == 9) || visit(key);
    });
  }

 private:
  std::string_view fault_;
  RadixTrie set_;
  mutable std::size_t lookups_ = 0;
};

// It saves its keys as lines of text, and its parameter says what goes wrong.
class Lines {
 public:
  static constexpr bool exact = true;

  static std::vector<Parameter> parameters() {
    return {Parameter::choice("fault", "What it does wrong",
                              {"none", "is_large", "cannot_write", "crashes", "hangs",
                               "cannot_open", "opens_slowly", "loses_a_key", "claims"})};
  }

  Lines(Keys keys, const Options& /*options*/, const Parameters& parameters)
      : fault_(parameters.text("fault")),
        keys_(keys.begin(), keys.end()),
        ballast_(fault_ == "is_large" ? 50'000 * keys.size() : 0) {}

  bool contains(std::string_view key) const { return says_yes_ || keys_.contains(key); }
  bool insert(std::string_view key) { return keys_.emplace(key).second; }
  bool erase(std::string_view key) { return keys_.erase(std::string(key)) > 0; }

  void save(const std::filesystem::path& path) const {
    const rlimit tiny{100, RLIM_INFINITY};
    if (fault_ == "cannot_write") setrlimit(RLIMIT_FSIZE, &tiny);
    std::ofstream file(path);
    file << fault_ << '\n';
    for (const std::string& key : keys_) file << key << '\n';
    if (!file.flush()) throw std::runtime_error("no room for " + path.string());
    if (fault_ == "crashes") std::abort();
    if (fault_ == "hangs") std::this_thread::sleep_for(std::chrono::hours(1));
  }

  static Lines open(const std::filesystem::path& path) { return Lines(path); }

 private:
  explicit Lines(const std::filesystem::path& path) {
    std::ifstream file(path);
    std::getline(file, fault_);
    for (std::string key; std::getline(file, key);) keys_.insert(key);
    if (fault_ == "cannot_open") throw std::runtime_error("no sense in " + path.string());
    if (fault_ == "opens_slowly") std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (fault_ == "loses_a_key") keys_.erase(keys_.begin());
    says_yes_ = fault_ == "claims";
  }

  std::string fault_;
  std::set<std::string, std::less<>> keys_;
  std::vector<char> ballast_;
  bool says_yes_ = false;
};

// A set behind one lock. Its parameter says what goes wrong when keys are inserted.
class Locked {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_writes = true;

  static std::vector<Parameter> parameters() {
    return {Parameter::choice("fault", "What it does wrong",
                              {"none", "two_winners", "no_winner", "hides_from_others",
                               "loses_a_name", "loses_an_old_key", "claims"})};
  }

  Locked(Keys keys, const Options& /*options*/, const Parameters& parameters)
      : fault_(parameters.text("fault")) {
    for (const std::string_view key : keys) owners_.emplace(key, std::thread::id());
  }

  bool contains(std::string_view key) const {
    const std::scoped_lock lock(mutex_);
    const auto found = owners_.find(key);
    if (found == owners_.end()) return fault_ == "claims" && !first_name_.empty();
    return fault_ != "hides_from_others" || found->second == std::thread::id() ||
           found->second == std::this_thread::get_id();
  }

  bool insert(std::string_view key) {
    const std::scoped_lock lock(mutex_);
    const auto [place, is_new] = owners_.emplace(key, std::this_thread::get_id());
    if (first_name_.empty()) first_name_ = key;
    // The first step has one name for each thread, so this comes after that step's check.
    if (++inserts_ == 3 && fault_ == "loses_a_name") owners_.erase(first_name_);
    if (inserts_ == 3 && fault_ == "loses_an_old_key") {
      owners_.erase(std::ranges::find(owners_, std::thread::id(), &Owners::value_type::second));
    }
    if (fault_ == "two_winners") return is_new || place->second != std::this_thread::get_id();
    return is_new && fault_ != "no_winner";
  }

 private:
  using Owners = std::map<std::string, std::thread::id, std::less<>>;

  std::string fault_;
  mutable std::mutex mutex_;
  Owners owners_;  // the thread that inserted each key, if any did
  std::string first_name_;
  std::size_t inserts_ = 0;
};

struct SaysYes {
  static constexpr bool exact = false;
  static bool contains(std::string_view /*key*/) { return true; }
};

// Each lookup takes 20 microseconds of its thread's CPU time.
struct Spins {
  static constexpr bool exact = false;
  static constexpr bool concurrent_reads = true;

  Spins(Keys /*keys*/, const Options& /*options*/) {}

  static bool contains(std::string_view /*key*/) {
    const auto cpu_ns = [] {
      timespec used{};
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
      return used.tv_sec * 1'000'000'000 + used.tv_nsec;
    };
    for (const auto start = cpu_ns(); cpu_ns() < start + 20'000;) {
    }
    return true;
  }
};

// It takes no seed, and one set of keys in ten makes it say yes to everything. Otherwise it is
// exact.
struct Unlucky {
  static constexpr bool exact = false;

  Unlucky(Keys keys, const Options& /*options*/)
      : set(keys), says_yes(std::hash<std::string_view>()(keys[0]) % 10 == 0) {}
  bool contains(std::string_view key) const { return says_yes || set.contains(key); }

  RadixTrie set;
  bool says_yes;
};

// 1,000 bytes a key in one block, after a temporary block of 3,000.
struct OneBlock : SaysYes {
  OneBlock(Keys keys, const Options& /*options*/) {
    const std::vector<char> temporary(3000 * keys.size(), 1);
    bytes.assign(temporary.begin(), temporary.begin() + 1000 * std::ssize(keys));
  }
  std::vector<char> bytes;
};

// 56 bytes a key in a block each, which malloc makes 64.
struct SmallBlocks : SaysYes {
  SmallBlocks(Keys keys, const Options& /*options*/) : nodes(keys.size()) {}
  std::forward_list<std::array<char, 48>> nodes;
};

// 1,000 bytes a key that malloc never sees.
struct Mapped : SaysYes {
  Mapped(Keys keys, const Options& /*options*/)
      : size(1000 * keys.size()),
        bytes(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    std::memset(bytes, 1, size);
  }
  Mapped(const Mapped&) = delete;
  ~Mapped() { munmap(bytes, size); }
  std::size_t size;
  void* bytes;
};

// It declares parameters, and takes `bytes` of memory for each key if `ballast` is on.
struct Tunable : SaysYes {
  static constexpr const char* description = "Takes as much memory as it is told to";

  static std::vector<Parameter> parameters() {
    return {Parameter::integer("bytes", "For each key", 100, 1, 1000),
            Parameter::choice("ballast", "Whether to take them", {"on", "off"})};
  }

  Tunable(Keys keys, const Options& /*options*/, const Parameters& parameters)
      : bytes(parameters.text("ballast") == "on"
                  ? keys.size() * static_cast<std::size_t>(parameters.number("bytes"))
                  : 0) {}
  std::vector<char> bytes;
};

// Each of its optional members is slightly wrong.
struct NearMiss : SaysYes {
  NearMiss(Keys /*keys*/, const Options& /*options*/) {}
  void contains_batch(Keys /*keys*/, std::span<bool> /*found*/) {}
  void insert(std::string_view /*key*/) {}
  static bool erase(const std::string& /*key*/) { return true; }
  template <class Visit>
  void for_each_with_prefix(std::string_view /*prefix*/, Visit /*visit*/) {}
  static void save(const std::filesystem::path& /*path*/) {}
  static SaysYes open(const std::filesystem::path& /*path*/) { return {}; }
  static float expected_fpr() { return 1; }
  bool concurrent_reads = true;
  static constexpr bool concurrent_writes = true;
};

Contenders test_contenders() {
  Contenders all{make_contender<OneBlock>("one_block", "known"),
                 make_contender<SmallBlocks>("small_blocks", "known"),
                 make_contender<Mapped>("mapped", "known"),
                 make_contender<Tunable>("my::set", "known"),
                 make_contender<NearMiss>("near_miss", "known"),
                 make_contender<Lines>("lines", "known"),
                 make_contender<Locked>("locked", "known"),
                 make_contender<Spins>("spins", "known"),
                 make_contender<Unlucky>("unlucky", "known")};
  for (const char* fault : {"denies", "claims", "lies_later", "lies_in_batch", "drops_inserts",
                            "skips_completions", "crashes", "crashes_later", "exits", "hangs",
                            "hangs_later", "throws", "refuses", "stalls"}) {
    all.emplace_back(make_contender<Faulty>(fault, "faulty")).make =
        [fault](Keys keys, const Options& options, const Parameters& /*none*/) {
          return std::make_unique<SubjectOf<Faulty>>(keys, options, fault);
        };
  }
  return all;
}

}  // namespace
}  // namespace memberbench

int main(int argc, char** argv) {
  return memberbench::run_cli(argc, argv, memberbench::test_contenders());
}
