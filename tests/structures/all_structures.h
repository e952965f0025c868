#pragma once

// The lists of the library's structures that tests run over.

#include "structures/binary_fuse.h"
#include "structures/blocked_bloom.h"
#include "structures/compact_set.h"
#include "structures/compressed_tree.h"
#include "structures/concurrent_set.h"
#include "structures/counting_bloom.h"
#include "structures/cuckoo_filter.h"
#include "structures/packed_set.h"
#include "structures/radix_trie.h"
#include "structures/ribbon_filter.h"
#include "structures/sorted_vector.h"
#include "structures/static_tree.h"
#include "structures/trie.h"
#include "structures/two_tier.h"

namespace memberbench::test {

template <template <class...> class List, class... More>
using SaveableStructures =
    List<Bloom, CountingBloom, BlockedBloom, CuckooFilter, BinaryFuse, RibbonFilter, PackedSet,
         CompactSet, ConcurrentSet, StaticTree, CompressedTree, RadixTrie,
         TwoTier<CuckooFilter, PackedSet>, More...>;

template <template <class...> class List>
using AllStructures = SaveableStructures<List, SortedVector, Trie>;

template <class... Types>
struct EachType {
  // Calls a lambda of the form []<class S>() {...} with each type.
  template <class Visit>
  static void visit(Visit with_type) {
    (with_type.template operator()<Types>(), ...);
  }
};

}  // namespace memberbench::test
