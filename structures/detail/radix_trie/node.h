#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "../../hash.h"
#include "../../keys.h"
#include "../../pipeline.h"
#include "../key_order.h"
#include "../storage/buffer.h"
#include "leaf.h"

namespace memberbench::detail {

// An inner node of a RadixTrie, which owns everything below it.
//
// All keys below share `prefix`; the byte after it picks a slot. The node has slots only from its
// lowest byte to its highest. A slot holds either a node, which serves that byte alone and
// consumes it, or a leaf, which serves a run of adjacent slots and stores the byte.
class alignas(kCacheLine) TrieNode {
 public:
  using Slot = void*;

  explicit TrieNode(std::string_view shared = {}) : prefix(shared) {}

  TrieNode(const TrieNode& other) : TrieNode(other.prefix) {
    for (std::vector<std::pair<TrieNode*, const TrieNode*>> jobs{{this, &other}}; !jobs.empty();) {
      const auto [copy, original] = jobs.back();
      jobs.pop_back();
      copy->is_key = original->is_key;
      const std::span<Slot> from = original->slots();
      if (!from.empty()) copy->widen(original->byte_of(0), original->byte_of(from.size() - 1));
      for (std::size_t i = 0; i < from.size(); ++i) {
        Slot& to = copy->slots_[i];
        if (const TrieNode* child = node_in(from[i])) {
          to = new TrieNode(child->prefix);
          jobs.emplace_back(node_in(to), child);
        } else {
          to = original->starts_run(i) ? TrieLeaf(from[i]).copy().handle() : copy->slots_[i - 1];
        }
      }
    }
  }

  TrieNode(TrieNode&& other) noexcept { *this = std::move(other); }

  // The other node takes what this one held, and frees it in the end.
  TrieNode& operator=(TrieNode&& other) noexcept {
    std::swap(slots_, other.slots_);
    std::swap(count_, other.count_);
    std::swap(first_byte_, other.first_byte_);
    std::swap(is_key, other.is_key);
    prefix.swap(other.prefix);
    return *this;
  }

  // Without recursion or allocation: nested keys make a trie as deep as they are long.
  ~TrieNode() {
    for (TrieNode* to_delete = release_children(nullptr); to_delete != nullptr;) {
      const std::unique_ptr<TrieNode> node(to_delete);
      to_delete = node->release_children(node->next_to_delete_);
    }
  }

  static TrieNode* node_in(Slot slot) {
    return TrieLeaf::is_handle(slot) ? nullptr : static_cast<TrieNode*>(slot);
  }
  static Slot vacant() { return TrieLeaf::none().handle(); }

  Slot at(std::uint8_t byte) const {
    const unsigned index = byte - unsigned{first_byte_};
    return index < count_ ? slots_[index] : vacant();
  }

  std::span<Slot> slots() const { return {slots_.get(), count_}; }
  std::uint8_t byte_of(std::size_t index) const {
    return static_cast<std::uint8_t>(first_byte_ + index);
  }
  Slot& slot(std::uint8_t byte) { return slots_[index_of(byte)]; }
  bool starts_run(std::size_t index) const {
    return index == 0 || slots_[index] != slots_[index - 1];
  }

  // Returns the bytes of all that the node owns. It looks at each node and leaf below it.
  std::size_t owned_bytes() const {
    std::size_t bytes = 0;
    for (std::vector<const TrieNode*> nodes{this}; !nodes.empty();) {
      const TrieNode& node = *nodes.back();
      nodes.pop_back();
      bytes += heap_bytes(node.prefix) + heap_bytes(node.slots().size_bytes());
      for (std::size_t i = 0; i < node.count_; ++i) {
        if (const TrieNode* child = node_in(node.slots_[i])) {
          nodes.push_back(child);
          bytes += heap_bytes(sizeof *child);
        } else if (node.starts_run(i)) {
          bytes += heap_bytes(TrieLeaf(node.slots_[i]).block_size());
        }
      }
    }
    return bytes;
  }

  // Makes sure that there are slots from `low` to `high`.
  void widen(unsigned low, unsigned high) {
    if (count_ > 0) {
      low = std::min<unsigned>(low, first_byte_);
      high = std::max<unsigned>(high, byte_of(count_ - 1U));
    }
    const unsigned count = high - low + 1;
    if (count == count_) return;
    auto wider = std::make_unique<Slot[]>(count);
    for (unsigned i = 0; i < count; ++i) wider[i] = at(static_cast<std::uint8_t>(low + i));
    slots_ = std::move(wider);
    first_byte_ = static_cast<std::uint8_t>(low);
    count_ = static_cast<std::uint16_t>(count);
  }

  // Returns the adjacent slots that hold what `byte`'s does.
  std::span<Slot> run(std::uint8_t byte) {
    const std::span<Slot> all = slots();
    std::size_t first = index_of(byte);
    std::size_t end = first + 1;
    while (first > 0 && all[first - 1] == all[first]) --first;
    while (end < all.size() && all[end] == all[first]) ++end;
    return all.subspan(first, end - first);
  }

  // Gives a vacant slot to the nearest leaf, if one adjoins its run, so that leaves stay large.
  void share_neighbour(std::uint8_t byte) {
    const std::span<Slot> gap = run(byte);
    Slot* const begin = gap.data();
    Slot* const end = begin + gap.size();
    if (begin != slots_.get() && TrieLeaf::is_handle(begin[-1])) {
      std::fill(begin, &slot(byte) + 1, begin[-1]);
    } else if (end != slots_.get() + count_ && TrieLeaf::is_handle(*end)) {
      std::fill(&slot(byte), end, *end);
    }
  }

  // Replaces the leaf in `byte`'s slot by a subtree of the suffixes, which may point into that
  // leaf. They are sorted, and start with bytes of its run. If this throws, nothing has changed.
  void replace_leaf(std::uint8_t byte, Keys suffixes, const Hasher& hasher) {
    TrieNode fresh;
    fresh.fill(suffixes, hasher);
    const TrieLeaf old(slot(byte));
    for (Slot& each : run(byte))
      each = fresh.at(byte_of(static_cast<std::size_t>(&each - slots_.get())));
    fresh.count_ = 0;
    old.destroy();
  }

  // Builds the subtree of sorted, distinct keys in a new node without a prefix.
  void fill(Keys sorted, const Hasher& hasher) {
    for (std::vector<Job> jobs{{this, sorted, 0}}; !jobs.empty();) {
      const Job job = jobs.back();
      jobs.pop_back();
      job.node->fill_slots(job.keys, job.depth, hasher, jobs);
    }
  }

 private:
  struct Job {
    TrieNode* node;
    Keys keys;
    std::size_t depth;
  };

  std::size_t index_of(std::uint8_t byte) const { return std::size_t{byte} - first_byte_; }

  // Returns how many of the keys, from the first, one leaf can take.
  static std::size_t leaf_limit(Keys keys, std::size_t depth) {
    const std::size_t most = std::min(keys.size(), TrieLeaf::kMaxKeys);
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < most; ++i) {
      bytes += TrieLeaf::record_size(keys[i].size() - depth);
      if (i > 0 && bytes > TrieLeaf::kMaxBytes) return i;
    }
    return most;
  }

  void fill_slots(Keys keys, std::size_t depth, const Hasher& hasher, std::vector<Job>& jobs) {
    is_key = !keys.empty() && keys.front().size() == depth;
    if (is_key) keys = keys.subspan(1);
    if (keys.empty()) return;
    const auto byte = [depth](std::string_view key) { return byte_at(key, depth); };
    const auto count_below = [&](unsigned bound) {
      const auto is_below = [&](std::string_view key) { return byte(key) < bound; };
      return Keys(keys.begin(), std::ranges::partition_point(keys, is_below)).size();
    };
    widen(byte(keys.front()), byte(keys.back()));

    while (!keys.empty()) {
      const std::uint8_t low = byte(keys.front());
      std::size_t taken = leaf_limit(keys, depth);
      if (taken < keys.size()) taken = count_below(byte(keys[taken]));
      if (taken > 0) {
        const TrieLeaf leaf = TrieLeaf::create(keys.first(taken), depth, hasher);
        std::fill(&slot(low), &slot(byte(keys[taken - 1])) + 1, leaf.handle());
      } else {
        taken = count_below(low + 1U);
        const std::string_view rest = keys.front().substr(depth + 1);
        const std::size_t shared = common_prefix(rest, keys[taken - 1].substr(depth + 1));
        auto* child = new TrieNode(rest.substr(0, shared));
        slot(low) = child;
        jobs.push_back({child, keys.first(taken), depth + 1 + shared});
      }
      keys = keys.subspan(taken);
    }
  }

  // Destroys the leaves, and puts the child nodes at the front of the list `to_delete`.
  TrieNode* release_children(TrieNode* to_delete) {
    for (std::size_t i = 0; i < count_; ++i) {
      if (TrieNode* child = node_in(slots_[i])) {
        child->next_to_delete_ = std::exchange(to_delete, child);
      } else if (starts_run(i)) {
        TrieLeaf(slots_[i]).destroy();
      }
    }
    count_ = 0;
    return to_delete;
  }

  std::unique_ptr<Slot[]> slots_;
  TrieNode* next_to_delete_ = nullptr;
  std::uint16_t count_ = 0;
  std::uint8_t first_byte_ = 0;

 public:
  bool is_key = false;  // whether a key ends right after the prefix
  std::string prefix;
};

}  // namespace memberbench::detail
