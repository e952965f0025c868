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
  TrieNode(const TrieNode&) = delete;
  TrieNode& operator=(const TrieNode&) = delete;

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
  Slot& slot(std::uint8_t byte) { return slots_[byte - first_byte_]; }

  // Makes sure that there are slots from `low` to `high`.
  void widen(unsigned low, unsigned high) {
    if (count_ > 0) {
      low = std::min<unsigned>(low, first_byte_);
      high = std::max<unsigned>(high, first_byte_ + count_ - 1);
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
    std::size_t first = byte - first_byte_;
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
    for (Slot& each : run(byte)) each = fresh.at(byte_of(&each - slots_.get()));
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
    const auto count_below = [&](unsigned bound) -> std::size_t {
      return std::partition_point(keys.begin(), keys.end(),
                                  [&](std::string_view key) { return byte(key) < bound; }) -
             keys.begin();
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
    Slot previous = nullptr;
    for (Slot each : slots()) {
      if (TrieNode* child = node_in(each)) {
        child->next_to_delete_ = std::exchange(to_delete, child);
      } else if (each != previous) {
        TrieLeaf(each).destroy();
      }
      previous = each;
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
