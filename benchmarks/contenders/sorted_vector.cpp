#include "memberbench/structures/sorted_vector.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker sorted_vector = make_contender<SortedVector>;

}  // namespace memberbench::contenders
