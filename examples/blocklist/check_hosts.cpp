// A client of the blocklist. It reads host names, one a line, and says whether each is blocked.
//
//   echo cdn.ads.example.com | check_hosts blocklist.mbs

#include <iostream>
#include <string>

#include "memberbench/structures/binary_fuse.h"
#include "memberbench/structures/fold_case.h"

namespace {

// A host is blocked if it is on the list, or if any domain above it is.
bool is_blocked(const memberbench::BinaryFuse& blocked, std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  while (!blocked.contains(host)) {
    const std::size_t dot = host.find('.');
    if (dot == std::string_view::npos) return false;
    host.remove_prefix(dot + 1);
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("give the blocklist's file");
  // A download that was cut short or damaged is refused here.
  const auto blocked = memberbench::BinaryFuse::open(argv[1], memberbench::KeyForm::folded);

  for (std::string line; std::getline(std::cin, line);) {
    // A name that is not UTF-8 cannot be checked, so it is blocked.
    const auto host = memberbench::fold_case(line);
    std::cout << line << (!host || is_blocked(blocked, *host) ? " is blocked\n" : " is allowed\n");
  }
} catch (const std::exception& error) {
  std::cerr << "check_hosts: " << error.what() << '\n';
  return 1;
}
