// A sign-up service. It reads wanted names, one a line, and registers each or suggests another.
//
//   printf 'ann\nann\n' | signup FOLDER [FILE...]
//
// Standard input is one client, and each FILE, which may be a named pipe, is another. Every client
// has a thread of its own. If several want the same name at once, exactly one gets it.
//
// The names survive a restart, even if the process is killed. FOLDER holds the set as it was at the
// last clean exit, and a log of the names that have been registered since.

#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <mutex>
#include <string>
#include <vector>

#include "memberbench/structures/concurrent_set.h"

namespace {

using Names = memberbench::ConcurrentSet;

// Lets many threads write whole lines to one stream. The set itself needs no lock.
class SharedOutput {
 public:
  explicit SharedOutput(std::ostream& stream) : stream_(stream) {}

  void write_line(const std::string& line) {
    const std::scoped_lock locked(mutex_);
    if (!(stream_ << line << std::endl)) throw std::runtime_error("cannot write '" + line + "'");
  }

 private:
  std::ostream& stream_;
  std::mutex mutex_;
};

// Returns the name with the lowest number that is free.
std::string suggest(const Names& taken, const std::string& name) {
  int number = 1;
  while (taken.contains(name + std::to_string(number))) ++number;
  return name + std::to_string(number);
}

void serve(std::istream& client, Names& taken, SharedOutput& log, SharedOutput& answers) {
  for (std::string line; std::getline(client, line);) {
    const std::string name(memberbench::trimmed(line));
    if (name.empty() || name.size() > 64) {
      answers.write_line("a name must have 1 to 64 bytes");
    } else if (taken.insert(name)) {
      // To survive a power cut as well, a service would call fsync() on the log before it answers.
      log.write_line(name);
      answers.write_line(name + " is yours");
    } else {
      answers.write_line(name + " is taken; try " + suggest(taken, name));
    }
  }
}

Names restore(const std::filesystem::path& saved, const std::filesystem::path& log) {
  Names taken = exists(saved) ? Names::open(saved) : Names();
  std::ifstream lines(log);
  for (std::string name; std::getline(lines, name);) taken.insert(name);
  return taken;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("give the folder that holds the names");
  const std::filesystem::path folder = argv[1];
  create_directories(folder);
  Names taken = restore(folder / "names.mbs", folder / "names.log");

  std::ofstream log_file(folder / "names.log", std::ios::app);
  SharedOutput log(log_file);
  SharedOutput answers(std::cout);
  std::cin.tie(nullptr);  // Otherwise each read would flush std::cout, without the lock.

  std::vector<std::future<void>> clients;
  for (const std::string& path : std::vector<std::string>(argv + 2, argv + argc)) {
    clients.push_back(std::async(std::launch::async, [&, path] {
      std::ifstream client(path);
      if (!client) throw std::runtime_error("cannot read " + path);
      serve(client, taken, log, answers);
    }));
  }
  serve(std::cin, taken, log, answers);
  for (std::future<void>& client : clients) client.get();

  taken.save(folder / "names.mbs");
  remove(folder / "names.log");
} catch (const std::exception& error) {
  std::cerr << "signup: " << error.what() << '\n';
  return 1;
}
