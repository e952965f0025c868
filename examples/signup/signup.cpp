// A sign-up service. It reads wanted names, one a line, and registers each or suggests another.
//
//   printf 'ann\nann\n' | signup FOLDER
//
// The names survive a restart, even if the process is killed. FOLDER holds the set as it was at the
// last clean exit, and a log of the names that have been registered since.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <string>

#include "memberbench/structures/blocked_bloom.h"
#include "memberbench/structures/radix_trie.h"
#include "memberbench/structures/two_tier.h"

// The filter answers for most free names. The trie makes every answer exact, and knows prefixes.
using Names = memberbench::TwoTier<memberbench::BlockedBloom, memberbench::RadixTrie>;

namespace {

// Returns the name with the lowest number that is free.
std::string suggest(const Names& taken, const std::string& name) {
  std::set<std::string, std::less<>> numbered;
  for (char digit = '1'; digit <= '9'; ++digit) {
    taken.for_each_with_prefix(name + digit, [&](std::string_view other) {
      numbered.emplace(other.substr(name.size()));
      return true;
    });
  }
  int number = 1;
  while (numbered.contains(std::to_string(number))) ++number;
  return name + std::to_string(number);
}

Names restore(const std::filesystem::path& saved, const std::filesystem::path& log) {
  Names taken = exists(saved) ? Names::open(saved) : Names({}, {.fpr = 0.01, .capacity = 100'000});
  std::ifstream lines(log);
  for (std::string name; std::getline(lines, name);) taken.insert(name);
  return taken;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("give the folder that holds the names");
  const std::filesystem::path folder = argv[1];
  create_directories(folder);
  Names taken = restore(folder / "names.mbs", folder / "names.log");

  // To survive a power cut as well, a service would call fsync() on the log before it answers.
  std::ofstream log(folder / "names.log", std::ios::app);
  for (std::string line; std::getline(std::cin, line);) {
    const std::string name(memberbench::trimmed(line));
    if (name.empty() || name.size() > 64) {
      std::cout << "a name must have 1 to 64 bytes\n";
    } else if (taken.insert(name)) {
      if (!(log << name << std::endl)) throw std::runtime_error("cannot write the log");
      std::cout << name << " is yours\n";
    } else {
      std::cout << name << " is taken; try " << suggest(taken, name) << '\n';
    }
  }

  taken.save(folder / "names.mbs");
  remove(folder / "names.log");
} catch (const std::exception& error) {
  std::cerr << "signup: " << error.what() << '\n';
  return 1;
}
