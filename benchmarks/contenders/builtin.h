#pragma once

#include "memberbench/harness/contender.h"

namespace memberbench {

// Every contender in this folder's CMakeLists.txt, available or not, in that order.
Contenders builtin_contenders();

}  // namespace memberbench
