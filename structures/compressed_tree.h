#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "detail/compressed_tree/code_learning.h"
#include "detail/compressed_tree/leaf.h"
#include "detail/compressed_tree/text_code.h"
#include "detail/members/batch_calls.h"
#include "detail/members/container.h"
#include "detail/members/file_calls.h"
#include "detail/members/ordered_calls.h"
#include "detail/search_tree/index.h"
#include "detail/storage/buffer.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"
#include "sorting.h"

namespace memberbench {

namespace detail {

struct CompressedTreeState {
  static constexpr std::size_t kSpareUnits = kBitSlack / sizeof(CompressedLeaf::Unit);

  TextCode code_;
  TreeIndex index_;
  // The leaves lie in order, and spare units follow the last. An empty set has only those.
  Buffer<CompressedLeaf::Unit> leaves_ = Buffer<CompressedLeaf::Unit>::zeros<kSpareUnits>();
  std::size_t size_ = 0;
};

}  // namespace detail

// An immutable ordered set that is as small as a succinct trie, and several times as fast.
//
// Layout: the nodes of a StaticTree (detail/search_tree/) over leaves of compressed keys
// (detail/compressed_tree/leaf.h). The code is learnt from the keys, and keeps their order
// (detail/compressed_tree/text_code.h). So a lookup encodes the query once and decodes nothing, as
// in HOPE (Zhang and others, 2020).
//
// Costs: about 2 bytes a key, plus the entropy of what it does not share with the key before it. A
// lookup reads about log16(n / 48) nodes and one leaf. It holds up to 4 GB of leaves.
class CompressedTree : public detail::Container<detail::CompressedTreeState>,
                       public detail::BatchCalls<CompressedTree>,
                       public detail::FileCalls<CompressedTree>,
                       public detail::OrderedCalls<CompressedTree> {
 public:
  static constexpr bool exact = true;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return "compressed_tree"; }

  // Builds the set from keys in any order, which may repeat.
  explicit CompressedTree(KeySource keys = {}, const Options& /*options*/ = {}) {
    const std::vector<std::string_view> sorted = sorted_unique(keys.all());
    if (sorted.empty()) return;
    code_ = detail::learn_text_code(sorted, kLeafSize);
    std::vector<Leaf::Unit> leaves;
    index_ = Index(
        sorted, kLeafSize, [](Keys) { return true; },
        [&](Keys some) {
          const std::size_t place = leaves.size();
          Leaf::append(some, code_, leaves);
          return place;
        });
    leaves.resize(leaves.size() + kSpareUnits);
    leaves_ = detail::Buffer<Leaf::Unit>::copy_of(leaves);
    size_ = sorted.size();
  }

  // Returns whether the key is in the set.
  bool contains(KeyView key) const {
    const Leaf::Unit* leaf = &leaves_[index_.descend(key).place];
    prefetch_leaf(leaf);
    return holds(leaf, key);
  }

  // Calls `visit` with each key from lower_bound(start) on, in order, until it returns false.
  template <class Visit>
  void for_each_from(KeyView start, Visit visit) const {
    if (empty()) return;
    detail::TextCode::Decoder decoder(code_);
    std::vector<char> room;
    const Index::Arrival reached = index_.descend(start);
    prefetch_leaf(&leaves_[reached.place]);
    std::size_t place = 0;
    Leaf(&leaves_[reached.place]).for_each(room, [&](detail::PaddedBits bits, std::size_t fork) {
      place = index_.seek(start, reached, decoder.decode(bits, fork));
      return false;
    });

    bool has_started = false;
    const auto visit_from_start = [&](detail::PaddedBits bits, std::size_t fork) {
      const std::string_view key = decoder.decode(bits, fork);
      has_started = has_started || key >= start;
      return !has_started || detail::until_false(visit)(key);
    };
    const Leaf::Unit* const end = &leaves_[leaves_.size() - kSpareUnits];
    for (const Leaf::Unit* leaf = &leaves_[place]; leaf != nullptr && leaf != end;)
      leaf = Leaf(leaf).for_each(room, visit_from_start);
  }

  // Builds the set anew, with the keys of another as well.
  void merge(const CompressedTree& other) { *this = CompressedTree(detail::keys_of(*this, other)); }
  // Removes every key, and frees their memory.
  void clear() { *this = CompressedTree(); }

  // Returns the bytes that it takes, whether they are on the heap or in a mapped file.
  std::size_t memory_bytes() const {
    return sizeof *this + code_.memory_bytes() + index_.memory_bytes() + leaves_.memory_bytes();
  }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Index = detail::TreeIndex;
  using Leaf = detail::CompressedLeaf;

  static constexpr std::size_t kLeafSize = 48;

  // Searches go by the leaves' fields and the nodes' children, so all of those are checked.
  explicit CompressedTree(detail::FileReader& file) {
    file.begin(kind(), detail::kNoHash);
    code_.read(file);
    index_ = Index(file);
    leaves_ = file.array<Leaf::Unit>();
    file.require(leaves_.size() >= kSpareUnits);
    const std::size_t end = leaves_.size() - kSpareUnits;
    // The index of an empty set leads to place 0, where nothing is read.
    std::vector<bool> starts_a_leaf(std::max<std::size_t>(end, 1), end == 0);
    for (std::size_t place = 0; place < end;) {
      const Leaf leaf(&leaves_[place]);
      const std::size_t units = leaf.checked_units(end - place);
      file.require(units > 0);
      starts_a_leaf[std::exchange(place, place + units)] = true;
      size_ += leaf.size();
    }
    file.require(index_.leads_only_to(starts_a_leaf));
  }

  void write(detail::FileWriter& file) const {
    file.begin(kind(), detail::kNoHash, 0);
    code_.write(file);
    index_.write(file);
    file.array(leaves_.items());
  }

  // It prefetches enough lines for a typical leaf of short keys.
  static void prefetch_leaf(const Leaf::Unit* leaf) {
    for (std::size_t line = 0; line < 4; ++line)
      prefetch(reinterpret_cast<const char*>(leaf) + line * kCacheLine);
  }

  bool holds(const Leaf::Unit* leaf, std::string_view key) const {
    if (empty() || key.size() > kMaxKeyLength) return false;
    std::array<char, 1024> on_stack;
    std::unique_ptr<char[]> on_heap;
    if (const std::size_t room = detail::TextCode::room_for(key.size()); room > on_stack.size())
        [[unlikely]]
      on_heap = std::make_unique_for_overwrite<char[]>(room);
    const std::optional<detail::PaddedBits> bits =
        code_.encode(key, on_heap ? on_heap.get() : on_stack.data());
    return bits && Leaf(leaf).contains(*bits);
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    lookup_blocks<Index::kBlock>(keys, found, [this](Batch block, bool* answers) {
      const auto reached = index_.descend_all<Simd>(block, leaves_.data());
      pipeline<8>(
          block.size(), [&](std::size_t i) { return &leaves_[Index::place_of(reached[i])]; },
          prefetch_leaf,
          [&](std::size_t i, const Leaf::Unit* leaf) { answers[i] = holds(leaf, block[i]); });
    });
  }
};

}  // namespace memberbench
