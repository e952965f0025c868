#include "memberbench/contenders/stores/postgres.h"

namespace memberbench::contenders {
namespace {

using namespace stores;

struct PostgresHash : Postgres {
  PostgresHash(const Site& site, Shared& /*shared*/) : Postgres(site, "hash") {}
};

}  // namespace

extern "C" const ContenderMaker postgres_hash = make_contender<stores::Store<PostgresHash>>;

}  // namespace memberbench::contenders
