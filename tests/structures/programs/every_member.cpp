// Calls every member of every structure, on a thread with 32 KB of stack. tests/cli/test_library.py
// compiles it twice, with different flags, and links both into one program. Each half hands what it
// has built to the other.

#include <pthread.h>

#include <cstdlib>

#include "structures/fold_case.h"
#include "structures/key_types.h"
#include "tests/structures/all_structures.h"

#ifdef SECOND_HALF
#define OWN second_half
#define OTHER first_half
#else
#define OWN first_half
#define OTHER second_half
#endif

using memberbench::test::AllStructures;
using memberbench::test::EachType;
using Strings = std::vector<std::string>;

// Each checks that the structure at `set`, whose type is at `index` in the list, holds the keys.
void first_half(int index, const void* set, const Strings& keys);
void second_half(int index, const void* set, const Strings& keys);

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

template <class S>
void use(S set, const Strings& keys) {
  using namespace memberbench;
  if constexpr (BatchLookup<S>) {
    const std::vector<std::byte> bytes = set.to_bytes();
    const S opened = S::open(bytes);
    const auto found = std::make_unique<bool[]>(keys.size());
    opened.contains_batch(keys, {found.get(), keys.size()});
    require(std::count(found.get(), found.get() + keys.size(), false) == 0);
  }
  for (const std::string& key : keys) require(set.contains(key));
  require(set.contains(42) == set.contains(u64_key(42)));
  if constexpr (S::exact) {
    std::size_t visited = 0;
    set.for_each([&](std::string_view) { ++visited; });
    require(visited == keys.size());
  }
  if constexpr (requires { set.lower_bound("z"); }) require(set.lower_bound("z") == keys.back());
  if constexpr (Insertable<S>) {
    for (std::size_t i = 0; i < 2000; ++i) set.insert("more" + keys[i]);
  }
  if constexpr (std::is_same_v<S, BlockedBloom>) {
    set.insert_concurrently("ann");
    require(set.contains_concurrently("ann"));
    S growing;
    for (const std::string& key : keys) growing.insert(key);
    require(growing.contains(keys.back()));
  }
  if constexpr (Erasable<S>) require(set.erase(keys.back()));
  if constexpr (requires { set.shrink_to_fit(); }) set.shrink_to_fit();
  if constexpr (requires { set.reserve(1); }) set.reserve(1);
  if constexpr (requires { set.merge(set); }) set.merge(set);
  require(set.memory_bytes() > 0);
  set.clear();
  require(set.empty());
}

}  // namespace

void OWN(int index, const void* set, const Strings& keys) {
  int each = 0;
  AllStructures<EachType>::visit([&]<class S>() {
    if (set == nullptr) {
      const S built(keys, {.capacity = S::exact ? 0 : keys.size() + 2000});
      OTHER(each, &built, keys);
    } else if (each == index) {
      use(*static_cast<const S*>(set), keys);
    }
    ++each;
  });
}

#ifndef SECOND_HALF
int main() {  // NOLINT(bugprone-exception-escape): that fails the test, as it should
  const auto work = [](void* /*unused*/) -> void* {
    Strings keys;
    for (std::size_t i = 0; i < 16'000; ++i)
      keys.push_back(std::to_string(i) + std::string(i % 20, '.'));
    for (std::size_t length = 1; length < 1000; ++length) keys.emplace_back(length, 'n');
    keys.emplace_back(memberbench::kMaxKeyLength, 'z');
    first_half(0, nullptr, keys);
    second_half(0, nullptr, keys);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread;
  require(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setstacksize(&attributes, 32 << 10) == 0 &&
          pthread_attr_setguardsize(&attributes, 1 << 20) == 0 &&
          pthread_create(&thread, &attributes, work, nullptr) == 0 &&
          pthread_join(thread, nullptr) == 0);
}
#endif
