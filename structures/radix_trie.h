#pragma once

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/bytes.h"
#include "detail/key_order.h"
#include "detail/members/batch_calls.h"
#include "detail/members/container.h"
#include "detail/members/file_calls.h"
#include "detail/radix_trie/leaf.h"
#include "detail/radix_trie/node.h"
#include "detail/storage/sorted_keys.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"
#include "sorting.h"

namespace memberbench {

namespace detail {

struct RadixTrieState {
  TrieNode root_;  // It never has a prefix.
  std::uint64_t seed_ = secret_seed();
  Hasher hasher_{seed_};
  std::size_t size_ = 0;
};

}  // namespace detail

// A dynamic ordered set: a path-compressed trie whose nodes are as wide as their bytes need
// (detail/radix_trie/node.h), ending in leaves of up to a thousand suffixes
// (detail/radix_trie/leaf.h). It follows the HAT-trie (Askitis and Sinha, 2007), but its leaves are
// sorted as well as hashed.
//
// Costs: the leaves are large, so the nodes are few enough to stay in cache, so a lookup misses
// once for an absent key and twice for a present one. About one insert in a hundred rebuilds its
// leaf, which takes tens of microseconds however large the set is. An insert that throws leaves the
// same keys as before; erase never throws.
class RadixTrie : public detail::Container<detail::RadixTrieState>,
                  public detail::BatchCalls<RadixTrie>,
                  public detail::FileCalls<RadixTrie> {
 public:
  static constexpr bool exact = true;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return "radix_trie"; }

  // Builds the set from keys in any order, which may repeat.
  explicit RadixTrie(KeySource keys = {}, const Options& options = {}) {
    hasher_ = Hasher(seed_ = options.seed);
    fill(sorted_unique(keys.all()));
  }

  // Returns whether the key is in the set.
  bool contains(KeyView key) const {
    const Stop stop = descend(key);
    if (stop.leaf == nullptr) [[unlikely]]
      return stop.is_key();
    return Leaf(stop.leaf).contains(stop.rest, hasher_(stop.rest));
  }

  // Adds the key, and returns whether it was new.
  bool insert(KeyView key) {
    detail::check_length(key);
    Stop stop = descend(key);
    if (!stop.on_path) {
      split(stop, key);
      stop = descend(key);
    }
    const bool is_new = stop.leaf == nullptr ? !std::exchange(stop.node->is_key, true)
                                             : insert_below(*stop.node, stop.rest);
    size_ += is_new;
    return is_new;
  }

  // Removes the key, and returns whether it was there.
  bool erase(KeyView key) noexcept {
    const Stop stop = descend(key);
    if (stop.leaf == nullptr) {
      if (!stop.is_key()) return false;
      stop.node->is_key = false;
      prune(key);
    } else {
      const Leaf leaf(stop.leaf);
      if (!leaf.erase(stop.rest, hasher_(stop.rest))) return false;
      if (leaf.is_mostly_dead()) shrink(stop, key);
    }
    --size_;
    return true;
  }

  // Calls `visit` with each key that starts with the prefix, in order, until it returns false.
  // The trie must not change during the search.
  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    auto goes_on = detail::until_false(visit);
    const Stop stop = descend(prefix);
    std::string path(prefix.substr(0, prefix.size() - stop.rest.size()));
    if (stop.leaf != nullptr) {
      visit_leaf(Leaf(stop.leaf), stop.rest, path, goes_on);
    } else if (stop.on_path) {
      visit_subtree(*stop.node, path, goes_on);
    } else if (stop.node->prefix.starts_with(stop.rest)) {
      visit_subtree(*stop.node, path += stop.node->prefix, goes_on);
    }
  }

  // Does the same for every key.
  template <class Visit>
  void for_each(Visit visit) const {
    for_each_with_prefix({}, std::move(visit));
  }

  // Adds the keys of another set.
  void merge(const RadixTrie& other) { detail::insert_each(*this, other); }
  // Removes every key, and frees their memory.
  void clear() { *this = RadixTrie({}, {.seed = seed_}); }
  // Builds the set anew, without the room that erased keys have left.
  void shrink_to_fit() { *this = RadixTrie(detail::keys_of(*this), {.seed = seed_}); }
  // Returns the bytes that it takes. It looks at every leaf.
  std::size_t memory_bytes() const { return sizeof *this + root_.owned_bytes(); }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Node = detail::TrieNode;
  using Leaf = detail::TrieLeaf;

  static constexpr std::size_t kBlock = 64;

  // Where a key leaves the nodes. Off the path, `rest` starts where the node's prefix does and
  // disagrees with it. On the path it starts after the prefix, and has a leaf unless it is empty.
  struct Stop {
    Node* node;
    Node::Slot leaf;
    std::string_view rest;
    bool on_path;

    bool is_key() const { return on_path && node->is_key; }
  };

  // A file holds only the keys, in order, so the trie is built anew from it.
  explicit RadixTrie(detail::FileReader& file) {
    file.begin(kind(), detail::kNoHash);
    fill(detail::read_sorted_keys(file));
  }

  void write(detail::FileWriter& file) const {
    file.begin(kind(), detail::kNoHash, 0);
    detail::write_sorted_keys(file, [this](const auto& add) { for_each(add); });
  }

  void fill(Keys sorted) {
    root_.fill(sorted, hasher_);
    size_ = sorted.size();
  }

  static bool skip_prefix(const Node& node, std::string_view& rest) {
    const std::size_t length = node.prefix.size();
    if (length > rest.size() || !detail::same_bytes(rest.data(), node.prefix.data(), length)) {
      return false;
    }
    rest.remove_prefix(length);
    return true;
  }

  Stop descend(std::string_view rest) const {
    for (Node* node = const_cast<Node*>(&root_);;) {
      if (rest.empty()) [[unlikely]]
        return {node, nullptr, rest, true};
      const Node::Slot slot = node->at(detail::byte_at(rest, 0));
      if (Leaf::is_handle(slot)) return {node, slot, rest, true};
      node = static_cast<Node*>(slot);
      rest.remove_prefix(1);
      if (!node->prefix.empty() && !skip_prefix(*node, rest)) return {node, nullptr, rest, false};
    }
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    lookup_blocks<kBlock>(
        keys, found, [this](Batch block, bool* answers) { search_block<Simd>(block, answers); });
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search_block(Batch block, bool* answers) const {
    struct Search {
      Node::Slot leaf;
      std::string_view rest;
      std::uint64_t hash;
      bool* answer;
    };
    std::array<Search, kBlock> searches;
    std::size_t count = 0;
    for (std::size_t i = 0; i < block.size(); ++i) {
      const Stop stop = descend(block[i]);
      answers[i] = stop.leaf == nullptr && stop.is_key();
      if (stop.leaf == nullptr) continue;
      const std::uint64_t hash = hasher_(stop.rest);
      searches[count++] = {stop.leaf, stop.rest, hash, answers + i};
      Leaf(stop.leaf).prefetch_group(hash);
    }
    std::array<const Search*, kBlock> pending;
    std::size_t pending_count = 0;
    for (const Search& each : std::span(searches).first(count)) {
      pending[pending_count] = &each;
      pending_count += Leaf(each.leaf).prefetch_record<Simd>(each.hash);
    }
    for (const Search* each : std::span(pending).first(pending_count)) {
      *each->answer = Leaf(each->leaf).contains<Simd>(each->rest, each->hash);
    }
  }

  // Puts a new node where the key parts from the prefix of stop.node.
  void split(const Stop& stop, std::string_view key) {
    std::string& prefix = stop.node->prefix;
    const std::size_t shared = detail::common_prefix(prefix, stop.rest);
    const std::uint8_t byte = detail::byte_at(prefix, shared);
    auto upper = std::make_unique<Node>(stop.rest.substr(0, shared));
    upper->widen(byte, byte);
    // A new string, because the old one would keep the room for all of its bytes.
    std::string lower_prefix = prefix.substr(shared + 1);

    const std::size_t edge = key.size() - stop.rest.size() - 1;
    Node* parent = descend(key.substr(0, edge)).node;
    upper->slot(byte) = stop.node;
    prefix.swap(lower_prefix);
    parent->slot(detail::byte_at(key, edge)) = upper.release();
  }

  static std::vector<std::string_view> suffixes_of(Leaf leaf) {
    std::vector<std::string_view> suffixes;
    suffixes.reserve(leaf.size() + 1);
    leaf.for_each("", [&](std::string_view suffix) {
      suffixes.push_back(suffix);
      return true;
    });
    return suffixes;
  }

  bool insert_below(Node& node, std::string_view suffix) {
    const std::uint8_t byte = detail::byte_at(suffix, 0);
    if (node.at(byte) == Node::vacant()) {
      node.widen(byte, byte);
      node.share_neighbour(byte);
    }
    const Leaf leaf(node.slot(byte));
    const std::uint64_t hash = hasher_(suffix);
    if (leaf.contains(suffix, hash)) return false;
    if (!leaf.try_insert(suffix, hash)) {
      auto suffixes = suffixes_of(leaf);
      suffixes.insert(std::lower_bound(suffixes.begin(), suffixes.end(), suffix), suffix);
      node.replace_leaf(byte, suffixes, hasher_);
    }
    return true;
  }

  void shrink(const Stop& stop, std::string_view key) noexcept {
    const Leaf leaf(stop.leaf);
    const bool emptied = leaf.size() == 0;
    try {
      stop.node->replace_leaf(detail::byte_at(stop.rest, 0), suffixes_of(leaf), hasher_);
    } catch (const std::bad_alloc&) {
      return;  // The leaf is larger than it need be until the next erase, but right.
    }
    if (emptied) prune(key);
  }

  // Removes the nodes at the end of an erased key's path that no longer lead to any key.
  void prune(std::string_view rest) noexcept {
    Node::Slot* cut = nullptr;
    for (Node* node = &root_; node != nullptr;) {
      rest.remove_prefix(node->prefix.size());
      Node* child = rest.empty() ? nullptr : Node::node_in(node->at(detail::byte_at(rest, 0)));
      const auto leads_elsewhere = [child](Node::Slot s) {
        return s != Node::vacant() && s != child;
      };
      if (node == &root_ || node->is_key || std::ranges::any_of(node->slots(), leads_elsewhere)) {
        cut = child == nullptr ? nullptr : &node->slot(detail::byte_at(rest, 0));
      }
      if (child != nullptr) rest.remove_prefix(1);
      node = child;
    }
    if (cut != nullptr) delete Node::node_in(std::exchange(*cut, Node::vacant()));
  }

  template <class Visit>
  static bool visit_leaf(Leaf leaf, std::string_view prefix, std::string& path, Visit& visit) {
    const std::size_t depth = path.size();
    return leaf.for_each(prefix, [&](std::string_view suffix) {
      path.resize(depth);
      return visit(std::string_view(path += suffix));
    });
  }

  template <class Visit>
  static void visit_subtree(const Node& top, std::string& path, Visit& visit) {
    struct Frame {
      const Node* node;
      std::size_t depth;
      std::size_t next_slot;
    };
    if (top.is_key && !visit(std::string_view(path))) return;
    for (std::vector<Frame> stack{{&top, path.size(), 0}}; !stack.empty();) {
      Frame& frame = stack.back();
      const auto slots = frame.node->slots();
      const std::size_t i = frame.next_slot++;
      path.resize(frame.depth);
      if (i == slots.size()) {
        stack.pop_back();
      } else if (const Node* child = Node::node_in(slots[i])) {
        path += static_cast<char>(frame.node->byte_of(i));
        path += child->prefix;
        if (child->is_key && !visit(std::string_view(path))) return;
        stack.push_back({child, path.size(), 0});
      } else if (frame.node->starts_run(i)) {
        if (!visit_leaf(Leaf(slots[i]), {}, path, visit)) return;
      }
    }
  }
};

}  // namespace memberbench
