// A sign-up check. It reads wanted names, one a line, and registers each or suggests another.
//
//   printf 'ann\ncyd\ncyd\n' | signup

#include <iostream>
#include <set>
#include <string>

#include "memberbench/structures/blocked_bloom.h"
#include "memberbench/structures/radix_trie.h"
#include "memberbench/structures/two_tier.h"

// The filter answers for most free names. The trie makes every answer exact, and knows prefixes.
using Names = memberbench::TwoTier<memberbench::BlockedBloom, memberbench::RadixTrie>;

namespace {

// The name with the lowest number that is free.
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

}  // namespace

int main() try {
  const std::string_view members[] = {"ann", "ann1", "ann2", "anna", "bob"};
  Names taken(members, {.fpr = 0.01, .capacity = 100'000});

  for (std::string name; std::getline(std::cin, name);) {
    if (taken.contains(name)) {
      std::cout << name << " is taken; try " << suggest(taken, name) << '\n';
    } else {
      taken.insert(name);
      std::cout << name << " is yours\n";
    }
  }
} catch (const std::exception& error) {
  std::cerr << "signup: " << error.what() << '\n';
  return 1;
}
