#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/key_order.h"
#include "detail/members/container.h"
#include "detail/storage/buffer.h"
#include "key_source.h"
#include "options.h"
#include "sorting.h"

namespace memberbench {

namespace detail {

struct TrieState {
  struct Edge {
    std::uint8_t byte;
    std::uint32_t child;
  };

  struct Node {
    using Iterator = std::vector<Edge>::const_iterator;

    std::vector<Edge> edges;
    std::uint32_t next_free = 0;
    bool is_key = false;

    Iterator lower_bound(std::uint8_t byte) const {
      return std::ranges::lower_bound(edges, byte, {}, &Edge::byte);
    }
    bool is_edge(Iterator edge, std::uint8_t byte) const {
      return edge != edges.end() && edge->byte == byte;
    }
  };

  std::deque<Node> nodes_ =
      std::deque<Node>(1);  // The root is first, so index 0 can also mean none.
  std::uint32_t first_free_ = 0;
  std::size_t size_ = 0;
};

}  // namespace detail

// The textbook trie (Fredkin, 1960): a node for each byte, with a sorted list of its children.
// It is here to show what RadixTrie's compression buys.
//
// Costs: about 64 bytes for each byte that a key does not share with another, and two dependent
// reads for each byte looked up. Nodes refer to each other by index, so nothing recurses.
// An insert that throws leaves the same keys as before.
class Trie : public detail::Container<detail::TrieState> {
 public:
  static constexpr bool exact = true;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;

  // Builds the set from keys in any order, which may repeat.
  explicit Trie(KeySource keys = {}, const Options& /*options*/ = {}) {
    for (const std::string_view key : sorted_unique(keys.all())) insert(key);
  }

  // Returns whether the key is in the set.
  bool contains(KeyView key) const {
    const Node* node = find(key);
    return node != nullptr && node->is_key;
  }

  // Adds the key, and returns whether it was new.
  bool insert(KeyView key) {
    detail::check_length(key);
    Node* node = &nodes_.front();
    for (std::size_t i = 0; i < key.size(); ++i) {
      const std::uint8_t byte = detail::byte_at(key, i);
      auto edge = node->lower_bound(byte);
      if (!node->is_edge(edge, byte)) edge = node->edges.insert(edge, {byte, new_node()});
      node = &nodes_[edge->child];
    }
    const bool is_new = !std::exchange(node->is_key, true);
    size_ += is_new;
    return is_new;
  }

  // Removes the key, and returns whether it was there.
  bool erase(KeyView key) noexcept {
    if (!contains(key)) return false;
    // Below the last node that is a key or a fork, the path serves this key alone.
    Node* node = &nodes_.front();
    Node* fork = node;
    std::size_t fork_depth = 0;
    for (std::size_t i = 0; i < key.size(); ++i) {
      if (node->is_key || node->edges.size() > 1) std::tie(fork, fork_depth) = std::pair(node, i);
      node = &nodes_[node->lower_bound(detail::byte_at(key, i))->child];
    }
    node->is_key = false;
    --size_;
    if (key.empty() || !node->edges.empty()) return true;

    const auto cut = fork->lower_bound(detail::byte_at(key, fork_depth));
    for (std::uint32_t index = cut->child; index != 0;) {
      const auto edges = std::exchange(nodes_[index].edges, {});
      nodes_[index].next_free = std::exchange(first_free_, index);
      index = edges.empty() ? 0 : edges.front().child;
    }
    fork->edges.erase(cut);
    return true;
  }

  // Calls `visit` with each key that starts with the prefix, in order, until it returns false.
  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    const auto goes_on = detail::until_false(visit);
    const Node* top = find(prefix);
    if (top == nullptr || (top->is_key && !goes_on(prefix))) return;
    std::string key(prefix);
    for (std::vector<std::span<const Edge>> unvisited{top->edges}; !unvisited.empty();) {
      if (unvisited.back().empty()) {
        unvisited.pop_back();
        continue;
      }
      const Edge edge = unvisited.back().front();
      unvisited.back() = unvisited.back().subspan(1);
      key.resize(prefix.size() + unvisited.size());
      key.back() = static_cast<char>(edge.byte);
      if (nodes_[edge.child].is_key && !goes_on(key)) return;
      unvisited.emplace_back(nodes_[edge.child].edges);
    }
  }

  // Does the same for every key.
  template <class Visit>
  void for_each(Visit visit) const {
    for_each_with_prefix({}, std::move(visit));
  }

  // Adds the keys of another set.
  void merge(const Trie& other) { detail::insert_each(*this, other); }
  // Removes every key, and frees their memory.
  void clear() { *this = Trie(); }
  // Builds the set anew, without the room that erased keys have left.
  void shrink_to_fit() { *this = Trie(detail::keys_of(*this)); }

  // Returns the bytes that it takes. It looks at every node.
  std::size_t memory_bytes() const {
    constexpr std::size_t kBlock =
        512;  // This is the size of the blocks of libstdc++'s std::deque.
    const std::size_t blocks = nodes_.size() / (kBlock / sizeof(Node)) + 1;
    std::size_t bytes = sizeof *this + blocks * (detail::heap_bytes(kBlock) + 2 * sizeof(void*));
    for (const Node& node : nodes_)
      bytes += detail::heap_bytes(node.edges.capacity() * sizeof(Edge));
    return bytes;
  }

 private:
  const Node* find(std::string_view key) const {
    const Node* node = &nodes_.front();
    for (std::size_t i = 0; i < key.size(); ++i) {
      const std::uint8_t byte = detail::byte_at(key, i);
      const auto edge = node->lower_bound(byte);
      if (!node->is_edge(edge, byte)) return nullptr;
      node = &nodes_[edge->child];
    }
    return node;
  }

  std::uint32_t new_node() {
    if (first_free_ != 0) return std::exchange(first_free_, nodes_[first_free_].next_free);
    if (nodes_.size() > UINT32_MAX) throw std::length_error("a trie holds up to 2^32 nodes");
    nodes_.emplace_back();
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }
};

}  // namespace memberbench
