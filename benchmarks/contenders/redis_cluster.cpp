#include "memberbench/contenders/stores/redis_cluster.h"

namespace memberbench::contenders {

extern "C" const ContenderMaker redis_cluster = make_contender<stores::Store<stores::RedisCluster>>;

}  // namespace memberbench::contenders
