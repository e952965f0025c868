#pragma once

#include "datasets/key_list.h"
#include "structures/key_types.h"

namespace memberbench {

// Returns the type that all of these text keys could be read as, or KeyType::text if there is none.
KeyType likely_key_type(KeySpan keys);

}  // namespace memberbench
