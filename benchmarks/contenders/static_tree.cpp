#include "memberbench/structures/static_tree.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker static_tree = make_contender<StaticTree>;

}  // namespace memberbench::contenders
