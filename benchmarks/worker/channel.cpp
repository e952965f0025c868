#include "benchmarks/worker/channel.h"

#include <poll.h>
#include <sys/socket.h>

namespace memberbench {

void Channel::send(const Message& message) const {
  const std::string line = encode(message) + '\n';
  for (std::string_view left = line; !left.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(::send(socket_.get(), left.data(), left.size(), MSG_NOSIGNAL));
    if (sent < 0) return;
    left.remove_prefix(sent);
  }
}

bool Channel::wait(int milliseconds) const {
  pollfd readable{.fd = socket_.get(), .events = POLLIN};
  return poll(&readable, 1, milliseconds) > 0;
}

std::optional<Message> Channel::receive() const {
  std::string line;
  std::array<char, 4096> buffer{};
  while (!line.ends_with('\n')) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(socket_.get(), buffer.data(), buffer.size()));
    if (size <= 0) return std::nullopt;
    line.append(buffer.data(), size);
  }
  return decode(line);
}

}  // namespace memberbench
