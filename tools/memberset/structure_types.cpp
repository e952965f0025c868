#include "tools/memberset/structure_types.h"

#include <algorithm>
#include <array>

#include "structures/binary_fuse.h"
#include "structures/blocked_bloom.h"
#include "structures/bloom.h"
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
std::size_t build_and_save(const KeyStream& keys, const Options& options, const std::string& path,
                           KeyForm form) {
  const S structure(keys, options);
  structure.save(path, form);
  return structure.size();
}

template <class S>
OpenedSet open_as(const SavedFile& file) {
  S structure = S::open(file, file.key_form());
  OpenedSet set{.keys = structure.size()};
  if constexpr (!S::exact) set.rates = {structure.options().fpr, structure.expected_fpr()};
  set.contains_batch = [held = std::move(structure)](Keys keys, std::span<bool> found) {
    held.contains_batch(keys, found);
  };
  return set;
}

template <class... S>
auto types_of() {
  return std::array{StructureType{S::kind(), S::exact, build_and_save<S>, open_as<S>}...};
}

std::span<const StructureType> structure_types() {
  // A structure that can be saved needs only to be included above, and named here.
  static const auto types =
      types_of<PackedSet, CompactSet, ConcurrentSet, StaticTree, CompressedTree, RadixTrie,
               BlockedBloom, RibbonFilter, BinaryFuse, CuckooFilter, Bloom, CountingBloom>();
  return types;
}

}  // namespace

const StructureType* find_structure_type(std::string_view name) {
  const auto types = structure_types();
  const auto found = std::ranges::find(types, name, &StructureType::name);
  return found == types.end() ? nullptr : &*found;
}

std::string structure_names(bool exact) {
  std::string names;
  for (const StructureType& type : structure_types()) {
    if (type.exact == exact) names += (names.empty() ? "" : ", ") + type.name;
  }
  return names;
}

}  // namespace memberbench
