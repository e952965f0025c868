#include "memberbench/structures/bloom.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker bloom = make_contender<Bloom>;

}  // namespace memberbench::contenders
