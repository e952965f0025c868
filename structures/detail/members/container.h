#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "../../key_source.h"

namespace memberbench::detail {

// The base of each structure, which keeps all its data members in `State`. A default State is an
// empty structure, and has `size_`. From that come these guarantees:
//
// - An assignment that throws changes nothing, and assigning a structure to itself is harmless.
// - A structure that has been moved from is empty, and can be used as before.
template <class State>
class Container : protected State {
 public:
  Container() = default;
  Container(const Container&) = default;

  // NOLINTNEXTLINE(performance-noexcept-move-constructor): an empty std::deque allocates
  Container(Container&& other) noexcept(std::is_nothrow_move_constructible_v<State>)
      : State(std::exchange<State>(other, State())) {}

  Container& operator=(const Container& other) {
    State::operator=(State(other));
    return *this;
  }

  // NOLINTNEXTLINE(performance-noexcept-move-constructor): the same
  Container& operator=(Container&& other) noexcept(std::is_nothrow_move_constructible_v<State>) {
    State::operator=(std::exchange<State>(other, State()));
    return *this;
  }

  // Returns the number of keys. A filter cannot tell a key from a repeat of it, so it counts each
  // insert that it accepts.
  std::size_t size() const { return this->size_; }
  bool empty() const { return this->size_ == 0; }
};

// Returns a visitor that says whether to go on. One that returns nothing sees every key.
template <class Visit>
auto until_false(Visit& visit) {
  return [&visit](std::string_view key) {
    if constexpr (std::is_void_v<decltype(visit(key))>) {
      visit(key);
      return true;
    } else {
      return static_cast<bool>(visit(key));
    }
  };
}

// Returns a function that streams the keys of the sets, as a KeySource takes them.
template <class... Sets>
auto keys_of(const Sets&... sets) {
  return [&](const KeySource::Add& add) { (sets.for_each(std::cref(add)), ...); };
}

// Inserts each key of `from` into the set `to`, which may be the same object.
template <class To, class From>
void insert_each(To& to, const From& from) {
  if (static_cast<const void*>(&to) == &from) return;
  from.for_each([&](std::string_view key) { to.insert(key); });
}

}  // namespace memberbench::detail
