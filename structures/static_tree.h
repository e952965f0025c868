#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "detail/members/batch_calls.h"
#include "detail/members/container.h"
#include "detail/members/file_calls.h"
#include "detail/members/ordered_calls.h"
#include "detail/search_tree/index.h"
#include "detail/simd/dispatch.h"
#include "detail/static_tree/leaf.h"
#include "detail/storage/buffer.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"
#include "sorting.h"

namespace memberbench {

namespace detail {

struct StaticTreeState {
  std::uint64_t seed_ = secret_seed();
  Hasher hasher_{seed_};
  TreeIndex index_;
  // These are cache lines: each leaf's first, then its text, and a spare one at the very end.
  Buffer<TreeLeaf> leaves_ = Buffer<TreeLeaf>::zeros<2>();
  std::size_t size_ = 0;
};

}  // namespace detail

// An immutable ordered set: a 16-way search tree over leaves that lie in order in one buffer.
//
// A node (detail/search_tree/node.h) skips the prefix that its keys share, however long, and ranks
// the next four bytes as an integer, without a branch. The skipped bytes are checked at the leaf
// (detail/static_tree/leaf.h), as in a Patricia trie (Morrison, 1968).
//
// Costs: about 6 bytes a key, plus what the key does not share with its 19 neighbours. A lookup
// reads about log16(n / 20) nodes and one leaf. It holds up to 128 GB of leaves.
class StaticTree : public detail::Container<detail::StaticTreeState>,
                   public detail::BatchCalls<StaticTree>,
                   public detail::FileCalls<StaticTree>,
                   public detail::OrderedCalls<StaticTree> {
 public:
  static constexpr bool exact = true;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return "static_tree"; }

  // Builds the set from keys in any order, which may repeat.
  explicit StaticTree(KeySource keys = {}, const Options& options = {}) {
    hasher_ = Hasher(seed_ = options.seed);
    build(sorted_unique(keys.all()));
  }

  // Returns whether the key is in the set.
  bool contains(KeyView key) const {
    const Leaf& leaf = leaves_[index_.descend(key).place];
    leaf.prefetch_text();
    return leaf.contains<detail::CompiledSimd>(key, Leaf::tag(key, hasher_));
  }

  // Calls `visit` with each key from lower_bound(start) on, in order, until it returns false.
  template <class Visit>
  void for_each_from(KeyView start, Visit visit) const {
    // Keys are put together on the stack, except those of a leaf with much text.
    std::array<char, 2048> on_stack;
    std::vector<char> on_heap;
    const Leaf* leaf = &seek(start);
    for (std::size_t i = leaf->lower_bound(start); leaf != &leaves_.items().back();
         leaf += leaf->line_count(), i = 0) {
      char* key = on_stack.data();
      if (const std::size_t room = leaf->text_size() + Leaf::kWideCopy; room > on_stack.size())
          [[unlikely]] {
        on_heap.resize(room);
        key = on_heap.data();
      }
      const auto copy = [key](std::string_view part, std::size_t at) {
        std::memcpy(key + at, part.data(), Leaf::kWideCopy);
        if (part.size() > Leaf::kWideCopy) part.copy(key + at, part.size());
        return at + part.size();
      };
      for (const std::size_t shared = copy(leaf->prefix(), 0); i < leaf->size(); ++i) {
        if (!detail::until_false(visit)({key, copy(leaf->suffix(i), shared)})) return;
      }
    }
  }

  // Builds the set anew, with the keys of another as well.
  void merge(const StaticTree& other) {
    *this = StaticTree(detail::keys_of(*this, other), {.seed = seed_});
  }
  // Removes every key, and frees their memory.
  void clear() { *this = StaticTree({}, {.seed = seed_}); }

  // Returns the bytes that it takes, whether they are on the heap or in a mapped file.
  std::size_t memory_bytes() const {
    return sizeof *this + index_.memory_bytes() + leaves_.memory_bytes();
  }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Leaf = detail::TreeLeaf;
  using Index = detail::TreeIndex;

  // Searches go by the leaves' sizes and the nodes' children, so all of those are checked.
  explicit StaticTree(detail::FileReader& file) {
    hasher_ = Hasher(seed_ = file.begin(kind(), detail::kOwnHash));
    index_ = Index(file);
    leaves_ = file.array<Leaf>();
    std::vector<bool> starts_a_leaf(leaves_.size());
    std::size_t line = 0;
    for (; line + 1 < leaves_.size(); line += leaves_[line].line_count()) {
      file.require(leaves_[line].is_well_formed());
      starts_a_leaf[line] = true;
      size_ += leaves_[line].size();
    }
    file.require(line + 1 == leaves_.size() && index_.leads_only_to(starts_a_leaf));
  }

  void write(detail::FileWriter& file) const {
    file.begin(kind(), detail::kOwnHash, seed_);
    index_.write(file);
    file.array(leaves_.items());
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    lookup_blocks<Index::kBlock>(keys, found, [this](Batch block, bool* answers) {
      const auto reached = index_.descend_all<Simd>(block, leaves_.data());
      const auto leaf_of = [&](std::size_t i) -> const Leaf& {
        return leaves_[Index::place_of(reached[i])];
      };
      std::array<std::uint8_t, Index::kBlock> tags;
      std::array<std::uint16_t, Index::kBlock> pending;
      std::size_t count = 0;
      for (std::size_t i = 0; i < block.size(); ++i) {
        tags[i] = Leaf::tag(block[i], hasher_);
        answers[i] = false;
        pending[count] = static_cast<std::uint16_t>(i);
        count += leaf_of(i).template prefetch_key<Simd>(tags[i]);
      }
      for (const std::uint16_t i : std::span(pending).first(count))
        answers[i] = leaf_of(i).template contains<Simd>(block[i], tags[i]);
    });
  }

  // Returns the leaf that holds lower_bound(key), or the one before it.
  const Leaf& seek(std::string_view key) const {
    const Index::Arrival reached = index_.descend(key);
    const Leaf& leaf = leaves_[reached.place];
    leaf.prefetch_text();
    leaf.prefetch_following();
    return leaves_[index_.seek(key, reached, leaf.prefix())];
  }

  void build(Keys sorted) {
    std::vector<Keys> leaves;
    std::size_t lines = 0;
    index_ = Index(sorted, Leaf::kMaxKeys, Leaf::has_room_for, [&](Keys keys) {
      return std::exchange(lines, lines + Leaf::lines_for(leaves.emplace_back(keys)));
    });
    leaves_ = detail::Buffer<Leaf>(lines + 1);
    Leaf* next = leaves_.writable().data();
    for (const Keys keys : leaves) {
      next->write(keys, hasher_);
      next += next->line_count();
    }
    size_ = sorted.size();
  }
};

}  // namespace memberbench
