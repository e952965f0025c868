#include "memberbench/structures/cuckoo_filter.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker cuckoo_filter = make_contender<CuckooFilter>;

}  // namespace memberbench::contenders
