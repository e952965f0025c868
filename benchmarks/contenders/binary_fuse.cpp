#include "memberbench/structures/binary_fuse.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker binary_fuse = make_contender<BinaryFuse>;

}  // namespace memberbench::contenders
