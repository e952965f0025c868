#pragma once

// Gives any bytes to the loader of saved structures, and uses whatever it accepts in every way. The
// loader may throw FileError; whatever else goes wrong throws, hangs or trips a sanitizer.

#include <stdexcept>
#include <vector>

#include "tests/structures/all_structures.h"
#include "tests/structures/keys.h"

namespace memberbench::fuzz {

// Puts the right length and checksum in the header, as someone who forges a file would.
inline void seal(std::span<std::byte> file) {
  if (file.size() < sizeof(detail::FileHeader)) return;
  detail::store(&file[offsetof(detail::FileHeader, file_bytes)], file.size());
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  detail::store(&file[offsetof(detail::FileHeader, checksum)],
                xxh3(text.substr(detail::kChecksummedFrom)));
}

template <class S>
void use(S set) {
  test::Strings keys = test::varied_keys("key", 80);
  keys.insert(keys.end(), {"", "k", "a long stem of keys 42", "\xff\xff"});
  if constexpr (S::exact) {
    set.for_each([&](std::string_view key) {
      keys.emplace_back(key);
      return keys.size() < 300;
    });
  }
  const auto found = std::make_unique<bool[]>(keys.size());
  set.contains_batch(keys, {found.get(), keys.size()});
  for (std::size_t i = 0; i < keys.size(); ++i) {
    found[i] &= set.contains(keys[i]);
    // These are few, because a small file can hold many keys of the greatest length.
    if constexpr (PrefixSearch<S>) {
      if (i % 32 == 0) test::first_with_prefix(set, keys[i], 3);
    }
  }
  // The answers may be wrong, but they must be worked out.
  [[maybe_unused]] const volatile auto kept =
      std::count(found.get(), found.get() + keys.size(), true);
  if constexpr (Insertable<S>) {
    for (const std::string& key : keys) {
      try {
        set.insert(key + "+");
      } catch (const std::length_error&) {
        if (S::exact) throw;  // A filter that was given no capacity may be full.
      }
      if constexpr (Erasable<S>) set.erase(key);
    }
  }
  S::open(set.to_bytes());
}

// Returns whether the bytes were accepted.
inline bool saved(std::string_view bytes) {
  // They are in a block of just their size, so that a sanitizer sees any read beyond them.
  constexpr std::align_val_t kAlignment{kCacheLine};
  const auto release = [](std::byte* block) { ::operator delete(block, kAlignment); };
  const std::unique_ptr<std::byte, decltype(release)> block(
      static_cast<std::byte*>(::operator new(bytes.size(), kAlignment)));
  bytes.copy(reinterpret_cast<char*>(block.get()), bytes.size());
  seal({block.get(), bytes.size()});

  std::function<void()> use_it;
  try {
    const SavedFile file = SavedFile::view({block.get(), bytes.size()});
    test::SaveableStructures<test::EachType>::visit([&]<class S>() {
      if (file.kind() != S::kind()) return;
      use_it = [set = std::make_shared<S>(S::open(file, file.key_form()))] {
        use(std::move(*set));
      };
    });
  } catch (const FileError&) {
    // That is a right answer to most inputs.
  }
  if (use_it) use_it();
  return use_it != nullptr;
}

}  // namespace memberbench::fuzz
