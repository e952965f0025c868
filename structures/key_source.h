#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "keys.h"

namespace memberbench {

// The keys that a structure is built from. It is made implicitly, as a constructor's argument:
//
//   PackedSet({"ann", "bob"})
//   PackedSet(names)                                  any range of what a KeyView takes, or a
//   KeyColumn PackedSet([&](const KeySource::Add& add) {...})   a function that calls add(key) for
//   each key
//
// Keys that cannot be looked at twice, as from a function or an input stream, are called streamed.
// A filter keeps only their hashes while it is built.
class KeySource {
 public:
  using Add = std::function<void(KeyView)>;

  KeySource() = default;
  KeySource(const KeySource&) = delete;
  KeySource(std::initializer_list<std::string_view> keys) : views_(keys), keys_(views_) {}
  KeySource(std::initializer_list<std::uint64_t> ids) {
    for (const std::uint64_t id : ids) views_.push_back(copy_of(KeyView(id)));
    keys_ = views_;
  }

  template <class Offset>
  KeySource(KeyColumn<Offset> keys) : views_(keys.views()), keys_(views_) {}

  // Takes a pointer and a count, or two iterators, as Keys does.
  template <class First, class Second>
    requires std::constructible_from<Keys, First, Second>
  KeySource(First first, Second second) : keys_(first, second) {}

  template <std::ranges::input_range Range>
    requires std::convertible_to<std::ranges::range_reference_t<Range>, KeyView>
  KeySource(Range&& range) {  // NOLINT(bugprone-forwarding-reference-overload): it is no range
    using Key = std::ranges::range_reference_t<Range>;
    if constexpr (std::convertible_to<Range&, Keys>) {
      keys_ = range;
    } else if constexpr (StringLike<Key> && std::ranges::forward_range<Range> &&
                         (std::is_lvalue_reference_v<Key> || std::ranges::borrowed_range<Key> ||
                          std::is_pointer_v<Key>)) {
      if constexpr (std::ranges::sized_range<Range>)
        views_.reserve(static_cast<std::size_t>(std::ranges::size(range)));
      for (auto&& key : range) views_.push_back(KeyView(key));
      keys_ = views_;
    } else {
      stream_ = [&range](const Add& add) {
        for (auto&& key : range) add(key);
      };
    }
  }

  template <std::invocable<const Add&> Stream>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it cannot be called
  KeySource(Stream&& stream) : stream_(std::ref(stream)) {}

  bool is_streamed() const { return stream_ != nullptr; }

  // Calls `visit` with each key. Streamed keys are gone afterwards.
  template <class Visit>
  void consume(Visit visit) {
    if (is_streamed()) return std::exchange(stream_, nullptr)(std::ref(visit));
    for (const std::string_view key : keys_) visit(key);
  }

  // Returns all the keys, which are valid as long as this object is. Streamed ones are copied.
  Keys all() {
    if (!is_streamed()) return keys_;
    consume([this](std::string_view key) { views_.push_back(copy_of(key)); });
    return keys_ = views_;
  }

 private:
  std::string_view copy_of(std::string_view key) {
    constexpr std::size_t kBlockSize = 1 << 16;
    if (blocks_.empty() || blocks_.back().size() + key.size() > blocks_.back().capacity())
      blocks_.emplace_back().reserve(std::max(kBlockSize, key.size()));
    std::vector<char>& block = blocks_.back();
    block.insert(block.end(), key.begin(), key.end());
    return {block.data() + block.size() - key.size(), key.size()};
  }

  std::vector<std::string_view> views_;
  Keys keys_;
  std::function<void(const Add&)> stream_;
  std::vector<std::vector<char>> blocks_;  // These hold the copies, and never outgrow their room.
};

}  // namespace memberbench
