#include "benchmarks/library/timed_structure.h"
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
#include "structures/static_tree.h"

namespace memberbench {
namespace {

template <class S>
TimedStructure::LookUp look_up_in(S structure) {
  return [set = std::move(structure)](Keys keys, bool in_batches, std::span<bool> found) {
    if (in_batches) return set.contains_batch(keys, found);
    for (std::size_t i = 0; i < keys.size(); ++i) found[i] = set.contains(keys[i]);
  };
}

template <class S>
TimedStructure timed() {
  return {S::kind(),
          [](Keys keys, const std::function<void()>& on_built, const std::filesystem::path& path) {
            S structure(keys);
            on_built();
            structure.save(path);
            return look_up_in(std::move(structure));
          },
          [](const std::filesystem::path& path) { return look_up_in(S::open(path)); }};
}

}  // namespace

std::vector<TimedStructure> timed_structures() {
  return {timed<PackedSet>(),    timed<CompactSet>(),     timed<ConcurrentSet>(),
          timed<StaticTree>(),   timed<CompressedTree>(), timed<RadixTrie>(),
          timed<BlockedBloom>(), timed<RibbonFilter>(),   timed<BinaryFuse>(),
          timed<CuckooFilter>(), timed<Bloom>(),          timed<CountingBloom>()};
}

}  // namespace memberbench
