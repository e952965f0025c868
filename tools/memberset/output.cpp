#include "tools/memberset/output.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace memberbench {

void write_output(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(STDOUT_FILENO, text.data(), text.size());
    if (written < 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    text.remove_prefix(written);
  }
}

void write_message(std::string message) {
  // It may quote a file, whose control characters a terminal would obey.
  std::ranges::replace_if(
      message, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  std::fprintf(stderr, "memberset: %s\n", message.c_str());
}

}  // namespace memberbench
