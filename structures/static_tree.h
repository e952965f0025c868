#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detail/bytes.h"
#include "detail/key_order.h"
#include "detail/members/batch_calls.h"
#include "detail/members/container.h"
#include "detail/members/file_calls.h"
#include "detail/simd/dispatch.h"
#include "detail/static_tree/leaf.h"
#include "detail/static_tree/node.h"
#include "detail/storage/buffer.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"
#include "sorting.h"

namespace memberbench {

namespace detail {

struct StaticTreeState {
  // A child is a node's index, or this bit and the index of a leaf's first line.
  static constexpr TreeNode::Child kLeafBit = 1U << 31;

  std::uint64_t seed_ = 0;
  Hasher hasher_{seed_};
  Buffer<TreeNode> nodes_;  // Each node comes before its children.
  // These are cache lines: each leaf's first, then its text, and a spare one at the very end.
  Buffer<TreeLeaf> leaves_ = Buffer<TreeLeaf>::zeros<2>();
  TreeNode::Child root_ = kLeafBit;
  std::size_t size_ = 0;
};

}  // namespace detail

// An immutable ordered set: a 16-way search tree over leaves that lie in order in one buffer.
//
// A node (detail/static_tree/node.h) skips the prefix that its keys share, however long, and ranks
// the next four bytes as an integer, without a branch. The skipped bytes are checked at the leaf
// (detail/static_tree/leaf.h), as in a Patricia trie (Morrison, 1968).
//
// Costs: about 6 bytes a key, plus what the key does not share with its 19 neighbours. A lookup
// reads about log16(n / 20) nodes and one leaf. It holds up to 128 GB of leaves.
class StaticTree : public detail::Container<detail::StaticTreeState>,
                   public detail::BatchCalls<StaticTree>,
                   public detail::FileCalls<StaticTree> {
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
  bool contains(std::string_view key) const {
    return descend(key).leaf.contains<detail::CompiledSimd>(key, Leaf::tag(key, hasher_));
  }

  // Returns the first key that is not less than `key`, if there is one.
  std::optional<std::string> lower_bound(std::string_view key) const {
    std::optional<std::string> first;
    for_each_from(key, [&](std::string_view found) {
      first = found;
      return false;
    });
    return first;
  }

  // Calls `visit` with each key from lower_bound(start) on, in order, until it returns false.
  template <class Visit>
  void for_each_from(std::string_view start, Visit visit) const {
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

  // Calls `visit` with each key that starts with the prefix, in order, until it returns false.
  template <class Visit>
  [[gnu::flatten]] void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    for_each_from(prefix, [&](std::string_view key) {
      return key.size() >= prefix.size() &&
             detail::same_bytes(key.data(), prefix.data(), prefix.size()) &&
             detail::until_false(visit)(key);
    });
  }

  // Does the same for every key.
  template <class Visit>
  void for_each(Visit visit) const {
    for_each_from({}, std::move(visit));
  }

  // Builds the set anew, with the keys of another as well.
  void merge(const StaticTree& other) {
    *this = StaticTree(detail::keys_of(*this, other), {.seed = seed_});
  }
  // Removes every key, and frees their memory.
  void clear() { *this = StaticTree({}, {.seed = seed_}); }

  // Returns the bytes that it takes, whether they are on the heap or in a mapped file.
  std::size_t memory_bytes() const {
    return sizeof *this + nodes_.memory_bytes() + leaves_.memory_bytes();
  }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Leaf = detail::TreeLeaf;
  using Node = detail::TreeNode;
  using Child = Node::Child;

  static constexpr std::size_t kBlock = 128;

  // Searches go by the leaves' sizes and the nodes' children, so all of those are checked.
  explicit StaticTree(detail::FileReader& file) {
    hasher_ = Hasher(seed_ = file.begin(kind(), detail::kOwnHash));
    root_ = static_cast<Child>(file.number(0, UINT32_MAX));
    nodes_ = file.array<Node>();
    leaves_ = file.array<Leaf>();

    std::vector<bool> starts_a_leaf(leaves_.size());
    std::size_t line = 0;
    for (; line + 1 < leaves_.size(); line += leaves_[line].line_count()) {
      file.require(leaves_[line].is_well_formed());
      starts_a_leaf[line] = true;
      size_ += leaves_[line].size();
    }
    const auto is_valid = [&](Child child, std::size_t first_node) {
      const std::size_t index = child & ~kLeafBit;
      return is_leaf(child) ? index < leaves_.size() && starts_a_leaf[index]
                            : first_node <= index && index < nodes_.size();
    };
    file.require(line + 1 == leaves_.size() && is_valid(root_, 0));
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      for (const Child child : nodes_[i].children) file.require(is_valid(child, i + 1));
    }
  }

  void write(detail::FileWriter& file) const {
    file.begin(kind(), detail::kOwnHash, seed_);
    file.number(root_);
    file.array(nodes_.items());
    file.array(leaves_.items());
  }

  static bool is_leaf(Child child) { return (child & kLeafBit) != 0; }
  const Leaf& leaf_at(Child child) const { return leaves_[child & ~kLeafBit]; }

  struct Arrival {
    const Leaf& leaf;
    std::size_t skipped;  // how many of the key's bytes no node looked at, at the most
  };

  Arrival descend(std::string_view key) const {
    Child child = root_;
    std::size_t skipped = 0;
    while (!is_leaf(child)) {
      prefetch(nodes_[child].children.data());
      skipped = nodes_[child].depth;
      child = nodes_[child].route<detail::CompiledSimd>(key);
    }
    leaf_at(child).prefetch_text();
    return {leaf_at(child), skipped};
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    lookup_blocks<kBlock>(
        keys, found, [this](Batch block, bool* answers) { search_block<Simd>(block, answers); });
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search_block(Batch block, bool* answers) const {
    std::array<Child, kBlock> places;
    std::array<std::uint16_t, kBlock> active;
    for (std::size_t i = 0; i < block.size(); ++i) {
      places[i] = root_;
      active[i] = static_cast<std::uint16_t>(i);
    }
    const std::array starts{reinterpret_cast<const char*>(nodes_.data()),
                            reinterpret_cast<const char*>(leaves_.data())};
    for (std::size_t count = is_leaf(root_) ? 0 : block.size(); count > 0;) {
      std::size_t kept = 0;
      for (const std::uint16_t i : std::span(active).first(count)) {
        const Child child = places[i] = nodes_[places[i]].route<Simd>(block[i]);
        const std::size_t more_lines = !is_leaf(child);
        const char* next =
            starts[is_leaf(child)] + (std::size_t{child & ~kLeafBit} << more_lines) * kCacheLine;
        prefetch(next);
        prefetch(next + more_lines * kCacheLine);
        active[kept] = i;
        kept += more_lines;
      }
      count = kept;
    }
    std::array<std::uint8_t, kBlock> tags;
    std::size_t pending = 0;
    for (std::size_t i = 0; i < block.size(); ++i) {
      tags[i] = Leaf::tag(block[i], hasher_);
      answers[i] = false;
      active[pending] = static_cast<std::uint16_t>(i);
      pending += leaf_at(places[i]).prefetch_key<Simd>(tags[i]);
    }
    for (const std::uint16_t i : std::span(active).first(pending)) {
      answers[i] = leaf_at(places[i]).contains<Simd>(block[i], tags[i]);
    }
  }

  // Returns the leaf that holds lower_bound(key), or the one before it.
  const Leaf& seek(std::string_view key) const {
    const auto [reached, skipped] = descend(key);
    reached.prefetch_following();
    const std::size_t agreed = detail::common_prefix(key, reached.prefix());
    if (agreed >= skipped) return reached;

    // The key differs in a skipped byte, so it lies to one side of the first subtree to skip
    // it.
    const bool before = key < reached.prefix();
    Child child = root_;
    while (!is_leaf(child)) {
      const Node& node = nodes_[child];
      child = node.depth <= agreed ? node.route<detail::CompiledSimd>(key)
                                   : node.children[before ? 0 : Node::kFanOut - 1];
    }
    return leaf_at(child);
  }

  void build(Keys sorted) {
    struct Job {
      Keys keys;
      std::optional<Child> parent;
      std::size_t place;
      bool is_last;
    };
    std::vector<Node> nodes;
    std::vector<Keys> leaves;
    std::size_t lines = 0;
    for (std::vector<Job> jobs{{sorted, std::nullopt, 0, true}}; !jobs.empty();) {
      const Job job = jobs.back();
      jobs.pop_back();
      auto child = static_cast<Child>(nodes.size());
      if (Leaf::can_hold(job.keys)) {
        if (lines >= kLeafBit) throw std::length_error("a static tree holds up to 128 GB");
        child = static_cast<Child>(lines) | kLeafBit;
        lines += Leaf::lines_for(leaves.emplace_back(job.keys));
      } else {
        const std::vector<Keys> parts = nodes.emplace_back().divide(job.keys);
        for (std::size_t i = parts.size(); i-- > 0;)
          jobs.push_back({parts[i], child, i, i + 1 == parts.size()});
      }
      if (job.parent) {
        std::fill_n(&nodes[*job.parent].children[job.place],
                    job.is_last ? Node::kFanOut - job.place : 1, child);
      } else {
        root_ = child;
      }
    }
    nodes_ = detail::Buffer<Node>::copy_of(nodes);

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
