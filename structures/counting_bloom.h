#pragma once

#include "bloom.h"

namespace memberbench {

// A Bloom filter that can erase (Fan, Cao, Almeida and Broder, 2000): each cell is a 4-bit counter,
// so it takes four times the memory. A counter that reaches 15 stays there, which can leave a false
// positive behind but never loses a key.
using CountingBloom = BasicBloom<4>;

}  // namespace memberbench
