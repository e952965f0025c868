#pragma once

#include "memberbench/harness/contender.h"

namespace memberbench {

// A worker's first argument. The second is the descriptor of its socket.
inline constexpr const char* kWorkerFlag = "--worker";

// The whole life of a worker: holds one contender, and answers the parent's requests.
[[noreturn]] void serve(const Contenders& contenders, int socket);

}  // namespace memberbench
