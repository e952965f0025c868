#include "memberbench/contenders/stores/postgres.h"

namespace memberbench::contenders {
namespace {

using namespace stores;

struct PostgresBtree : Postgres {
  PostgresBtree(const Site& site, Shared& /*shared*/) : Postgres(site, "btree") {}

  std::vector<std::string> page(std::string_view from, std::size_t count) {
    return first_from(from, count);
  }
};

}  // namespace

extern "C" const ContenderMaker postgres_btree = make_contender<stores::Store<PostgresBtree>>;

}  // namespace memberbench::contenders
