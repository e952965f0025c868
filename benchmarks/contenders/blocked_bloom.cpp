#include "memberbench/structures/blocked_bloom.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker blocked_bloom = make_contender<BlockedBloom>;

}  // namespace memberbench::contenders
