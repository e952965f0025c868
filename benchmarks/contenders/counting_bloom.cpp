#include "memberbench/structures/counting_bloom.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker counting_bloom = make_contender<CountingBloom>;

}  // namespace memberbench::contenders
