// Turns a list of domains, one a line, into the file that is shipped to clients.
//
//   build_blocklist blocklist.mbs <domains.txt
//
// The program memberset does the same without any code, and from many more kinds of file:
//
//   memberset build --keys domains.txt --fold-case --structure binary_fuse --fpr 1e-6 --out
//   blocklist.mbs

#include <iostream>
#include <string>

#include "memberbench/structures/binary_fuse.h"
#include "memberbench/structures/fold_case.h"

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("give the file to write");

  // The keys are streamed, so the filter keeps only their hashes while it is built.
  const auto read_domains = [](const memberbench::KeySource::Add& add) {
    for (std::string line; std::getline(std::cin, line);) {
      const auto domain = memberbench::fold_case(line);
      if (!domain) throw std::invalid_argument("the list is not UTF-8");
      if (!domain->empty()) add(*domain);
    }
  };
  // One name in a million that is not on the list will be blocked too.
  const memberbench::BinaryFuse blocked(read_domains, {.fpr = 1e-6});
  blocked.save(argv[1], memberbench::KeyForm::folded);
  std::cout << "saved " << blocked.size() << " domains\n";
} catch (const std::exception& error) {
  std::cerr << "build_blocklist: " << error.what() << '\n';
  return 1;
}
