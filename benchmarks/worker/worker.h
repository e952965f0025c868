#pragma once

#include "benchmarks/catalog/catalog.h"

namespace memberbench {

// A worker's first argument. The second is the descriptor of its socket.
inline constexpr const char* kWorkerFlag = "--worker";

// Makes this process a worker, which holds one contender and answers the driver's requests.
[[noreturn]] void serve(Catalog catalog, int socket);

}  // namespace memberbench
