#pragma once

#include "benchmarks/results/model.h"

namespace memberbench {

// The Subject of a store implements this too, since the worker cannot see what its keys cost.
class Database {
 public:
  virtual ~Database() = default;

  // Returns the server's own account of its memory, disk and settings.
  virtual StoreReport report() const = 0;
  // Makes a round trip that does no work.
  virtual void ping() const = 0;
};

// A store gets these among its Parameters. They come from Servers, and are never part of a name.
inline constexpr const char* kUrlParameter = "url";
inline constexpr const char* kRoomParameter = "room";

}  // namespace memberbench
