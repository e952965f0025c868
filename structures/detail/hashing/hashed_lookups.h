#pragma once

// Batch lookups that need only each key's hash. Where the instructions allow it, eight keys are
// hashed in one vector.

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "../../hash.h"
#include "../../pipeline.h"
#include "../bytes.h"
#include "../simd/inlining.h"

namespace memberbench::detail {

inline constexpr std::size_t kKeysPerVector = 8;
inline constexpr std::size_t kKeysPerBlock = 64;

// Returns whether a quarter of the first keys have a length that a vector can hash. With fewer,
// the vectors would be mostly wasted.
template <class Batch>
bool starts_with_short_keys(Batch keys) {
  constexpr std::size_t kSample = 16;
  std::size_t count = 0;
  for (std::size_t i = 0; i < kSample; ++i) count += has_length_between<4, 16>(keys[i]);
  return count >= kSample / 4;
}

// Looks up whole blocks of keys. Each round hashes one block, fetches for the block before it, and
// finishes the one before that. The three take turns, so that the prefetches are spread evenly.
// Keys of other lengths are hashed singly at the end of the round, and so need no branch each.
template <class Simd, class Batch, class Fetch, class Finish>
MEMBERBENCH_INLINE inline void look_up_in_vectors(Batch keys, bool* found, Hasher hasher,
                                                  Fetch fetch, Finish finish) {
  const Words secrets = hasher.secrets();
  alignas(kCacheLine) std::array<std::array<std::uint64_t, kKeysPerBlock>, 4> ring;
  const std::size_t blocks = keys.size() / kKeysPerBlock;
  for (std::size_t round = 0; round < blocks + 2; ++round) {
    std::uint64_t* const hashed = ring[round % ring.size()].data();
    const std::uint64_t* const fetched = ring[(round - 1) % ring.size()].data();
    const std::uint64_t* const finished = ring[(round - 2) % ring.size()].data();
    const std::size_t first = round * kKeysPerBlock;
    std::uint64_t unhashed = 0;
    for (std::size_t at = 0; at < kKeysPerBlock; at += kKeysPerVector) {
      if (round < blocks)
        unhashed |= Simd::hash_eight(keys.subspan(first + at, kKeysPerVector), secrets, hashed + at)
                    << at;
      if (round >= 1 && round <= blocks) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kKeysPerVector; ++i) fetch(fetched[at + i]);
      }
      if (round >= 2) {
        bool* const answers = found + (first + at - 2 * kKeysPerBlock);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kKeysPerVector; ++i) answers[i] = finish(finished[at + i]);
      }
    }
    for (; unhashed != 0; unhashed &= unhashed - 1) {
      const auto i = static_cast<std::size_t>(std::countr_zero(unhashed));
      hashed[i] = hasher(keys[first + i]);
    }
  }
}

// Sets found[i] to test(locate(hasher(keys[i]))). Well before each test, it calls `fetch` with the
// result of `locate`.
template <class Simd, class Batch, class Locate, class Fetch, class Test>
MEMBERBENCH_INLINE inline void look_up_hashes(Batch keys, std::span<bool> found, Hasher hasher,
                                              Locate locate, Fetch fetch, Test test) {
  std::size_t done = 0;
  if constexpr (Simd::kHashesVectors) {
    if (keys.size() >= 2 * kKeysPerBlock && starts_with_short_keys(keys)) {
      look_up_in_vectors<Simd>(
          keys, found.data(), hasher, [=](std::uint64_t hash) { fetch(locate(hash)); },
          [=](std::uint64_t hash) { return test(locate(hash)); });
      done = keys.size() - keys.size() % kKeysPerBlock;
    }
  }
  lookup_pipeline(
      done == 0 ? keys : keys.subspan(done, keys.size() - done), found.subspan(done),
      [=](std::string_view key) { return locate(hasher(key)); }, fetch,
      [=](std::string_view, auto probe) { return test(probe); });
}

}  // namespace memberbench::detail
