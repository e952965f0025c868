#pragma once

#include <optional>

#include "benchmarks/system/posix.h"
#include "benchmarks/worker/messages.h"

namespace memberbench {

// One end of the socket between the driver and a worker. The two take turns.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // If the other end is gone, the next receive() tells.
  void send(const Message& message) const;
  // Returns whether receive() would find something, or the end, without waiting longer than this.
  bool wait(int milliseconds) const;
  // Returns nothing if the other end is gone.
  std::optional<Message> receive() const;

 private:
  Descriptor socket_;
};

}  // namespace memberbench
