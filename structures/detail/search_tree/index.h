#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "../../keys.h"
#include "../../pipeline.h"
#include "../key_order.h"
#include "../simd/dispatch.h"
#include "../storage/buffer.h"
#include "../storage/file_reader.h"
#include "../storage/file_writer.h"
#include "node.h"

namespace memberbench::detail {

// The inner nodes of a tree whose leaves lie in order in one array. They lead a key to the only
// leaf that can hold it, which they know by its place in that array.
//
// Nodes skip the bytes that their keys share, as in a Patricia trie (Morrison, 1968), so the leaf
// has to check the whole key. A default index leads every key to place 0.
class TreeIndex {
 public:
  // A child is a node's index, or kLeafBit and a leaf's place.
  using Child = TreeNode::Child;
  static constexpr std::size_t kBlock = 128;

  TreeIndex() = default;

  // Cuts the keys into leaves of up to `leaf_size` for which can_hold(keys) is true. It passes
  // each, in order, to add_leaf(keys), which returns its place.
  template <class CanHold, class AddLeaf>
  TreeIndex(Keys sorted, std::size_t leaf_size, CanHold can_hold, AddLeaf add_leaf) {
    struct Job {
      Keys keys;
      std::optional<Child> parent;
      std::size_t number;  // It says which of its parent's children it is.
      bool is_last;
    };
    std::vector<TreeNode> nodes;
    for (std::vector<Job> jobs{{sorted, std::nullopt, 0, true}}; !jobs.empty();) {
      const Job job = jobs.back();
      jobs.pop_back();
      auto child = static_cast<Child>(nodes.size());
      if (job.keys.size() <= leaf_size && can_hold(job.keys)) {
        const std::size_t place = add_leaf(job.keys);
        if (place >= kLeafBit) throw std::length_error("the keys are too many for one tree");
        child = static_cast<Child>(place) | kLeafBit;
      } else {
        const std::vector<Keys> parts = nodes.emplace_back().divide(job.keys, leaf_size);
        for (std::size_t i = parts.size(); i-- > 0;)
          jobs.push_back({parts[i], child, i, i + 1 == parts.size()});
      }
      if (job.parent) {
        std::fill_n(&nodes[*job.parent].children[job.number],
                    job.is_last ? TreeNode::kFanOut - job.number : 1, child);
      } else {
        root_ = child;
      }
    }
    nodes_ = Buffer<TreeNode>::copy_of(nodes);
  }

  // An index from a file must pass leads_only_to() before it is searched.
  explicit TreeIndex(FileReader& file)
      : root_(static_cast<Child>(file.number(0, UINT32_MAX))), nodes_(file.array<TreeNode>()) {}

  // Returns whether each search ends at a place where a leaf starts.
  bool leads_only_to(const std::vector<bool>& starts_a_leaf) const {
    const auto is_valid = [&](Child child, std::size_t first_node) {
      const std::size_t index = place_of(child);
      return is_leaf(child) ? index < starts_a_leaf.size() && starts_a_leaf[index]
                            : first_node <= index && index < nodes_.size();
    };
    bool are_valid = is_valid(root_, 0);
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      for (const Child child : nodes_[i].children) are_valid &= is_valid(child, i + 1);
    }
    return are_valid;
  }

  void write(FileWriter& file) const {
    file.number(root_);
    file.array(nodes_.items());
  }

  std::size_t memory_bytes() const { return nodes_.memory_bytes(); }
  static std::size_t place_of(Child child) { return child & ~kLeafBit; }

  struct Arrival {
    std::size_t place;
    std::size_t skipped;  // No node skipped any byte of the key beyond this many.
  };

  Arrival descend(std::string_view key) const {
    Child child = root_;
    std::size_t skipped = 0;
    while (!is_leaf(child)) {
      prefetch(nodes_[child].children.data());
      skipped = nodes_[child].depth;
      child = nodes_[child].route<CompiledSimd>(key);
    }
    return {place_of(child), skipped};
  }

  // Takes up to kBlock keys down the tree, a level at a time. It returns the leaf of each, and has
  // prefetched its first line.
  template <class Simd, class Batch, class Unit>
  MEMBERBENCH_INLINE std::array<Child, kBlock> descend_all(Batch block, const Unit* leaves) const {
    std::array<Child, kBlock> reached;
    std::array<std::uint16_t, kBlock> active;
    for (std::size_t i = 0; i < block.size(); ++i) {
      reached[i] = root_;
      active[i] = static_cast<std::uint16_t>(i);
    }
    const std::array starts{reinterpret_cast<const char*>(leaves),
                            reinterpret_cast<const char*>(nodes_.data())};
    constexpr std::array kSizes{sizeof(Unit), sizeof(TreeNode)};
    for (std::size_t count = is_leaf(root_) ? 0 : block.size(); count > 0;) {
      std::size_t kept = 0;
      for (const std::uint16_t i : std::span(active).first(count)) {
        const Child child = reached[i] = nodes_[reached[i]].template route<Simd>(block[i]);
        const std::size_t is_node = !is_leaf(child);
        const char* next = starts[is_node] + place_of(child) * kSizes[is_node];
        prefetch(next);
        prefetch(next + is_node * kCacheLine);
        active[kept] = i;
        kept += is_node;
      }
      count = kept;
    }
    return reached;
  }

  // Returns the place of the leaf with the first key that is not less than `key`, or of the one
  // before it. `sample` is a key of the leaf that descend() reached, or the prefix of them all.
  std::size_t seek(std::string_view key, Arrival reached, std::string_view sample) const {
    const std::size_t agreed = common_prefix(key, sample);
    if (agreed >= reached.skipped) return reached.place;

    // The key differs in a skipped byte, so it lies to one side of the first subtree to skip it.
    const std::size_t side = key < sample ? 0 : TreeNode::kFanOut - 1;
    Child child = root_;
    while (!is_leaf(child)) {
      const TreeNode& node = nodes_[child];
      child = node.depth <= agreed ? node.route<CompiledSimd>(key) : node.children[side];
    }
    return place_of(child);
  }

 private:
  static constexpr Child kLeafBit = 1U << 31;

  static bool is_leaf(Child child) { return (child & kLeafBit) != 0; }

  Child root_ = kLeafBit;
  Buffer<TreeNode> nodes_;  // Each node comes before its children.
};

}  // namespace memberbench::detail
