#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "keys.h"

namespace memberbench::test {

// Expects the set to answer each query as the model does, singly and in a batch.
template <class Set>
void expect_holds(const Set& set, const Model& model, const Strings& queries) {
  const auto found = std::make_unique<bool[]>(queries.size());
  set.contains_batch(views(queries), {found.get(), queries.size()});
  for (std::size_t i = 0; i < queries.size(); ++i) {
    ASSERT_EQ(set.contains(queries[i]), model.contains(queries[i])) << i;
    ASSERT_EQ(found[i], model.contains(queries[i])) << i;
  }
}

}  // namespace memberbench::test
