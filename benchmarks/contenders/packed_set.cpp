#include "memberbench/structures/packed_set.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker packed_set = make_contender<PackedSet>;

}  // namespace memberbench::contenders
