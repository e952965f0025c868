#include "benchmarks/system/standard_streams.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>

#include "datasets/input_error.h"

namespace memberbench {
namespace {

int output_error = 0;

}  // namespace

void prepare_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);  // It takes the lowest free number.
  }
  std::signal(SIGPIPE, SIG_IGN);
}

void say(std::string_view line) { std::fputs(std::string(line).append("\n").c_str(), stderr); }

bool print(std::string_view text) {
  if (output_error == 0 &&
      (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0))
    output_error = errno;
  return output_error == 0;
}

void check_output() {
  if (output_error == 0 || output_error == EPIPE) return;
  throw InputError(std::string("cannot write the output: ") + std::strerror(output_error));
}

}  // namespace memberbench
