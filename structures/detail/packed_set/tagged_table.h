#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "../../hash.h"
#include "../../options.h"
#include "../../pipeline.h"
#include "../bytes.h"
#include "../simd/dispatch.h"
#include "../storage/buffer.h"
#include "../storage/file_reader.h"
#include "../storage/file_writer.h"
#include "length_range.h"

namespace memberbench::detail {

// A hash set of keys that all have one length, by linear probing.
//
// Layout: one array has the slots, and after them a byte for each, its tag. A slot is just its
// key's bytes. The tag is a byte of the key's hash, or says that the slot is free or erased.
// Probing does not wrap around, so some slots at the end are no key's home, and free tags follow
// the last.
//
// Most keys lie at their home slot or just after it. A lookup therefore prefetches those slots
// while it reads the tags, and the two cache misses overlap. The tags alone answer for 97% of the
// absent keys.
class TaggedTable {
 public:
  static constexpr std::size_t kShortest = 4;
  static constexpr std::size_t kLongest = 128;

  // The tags of 32 slots in a row, with a bit for each.
  struct Window {
    std::uint32_t free;
    std::uint32_t matches;  // of the wanted tag, before the first free one
  };

  TaggedTable(std::size_t length, std::size_t keys, std::uint64_t seed)
      : length_(length), seed_(seed), homes_(keys * 100 / built_load() + 1), bytes_(byte_count()) {
    room_ = limit();
  }

  // Borrows the array of a file. Any tags are safe, as long as free ones follow them.
  TaggedTable(FileReader& file, std::size_t shortest)
      : length_(file.number(shortest, kLongest)),
        seed_(file.number()),
        homes_(file.number(1, std::uint64_t{1} << 50)),
        bytes_(file.array<char>()) {
    file.require(bytes_.size() == byte_count() &&
                 std::count(tags() + slot_count(), tags() + slot_count() + kWindow, kFree) ==
                     kWindow);
    size_ = with_best_simd([this]<class Simd>() { return count_tags_from(kFirstKeyTag); });
  }

  void write(FileWriter& file) const {
    for (const std::uint64_t value : {length_, seed_, homes_}) file.number(value);
    file.array(bytes_.items());
  }

  std::size_t key_length() const { return length_; }
  bool is_borrowed() const { return bytes_.is_borrowed(); }
  std::size_t size() const { return size_; }
  std::size_t memory_bytes() const { return bytes_.memory_bytes(); }

  // Each `Range` is the LengthRange of the table's length.
  template <class Range>
  std::uint64_t hash_of(std::string_view key) const {
    return Range::hash(key, hasher_, end_hasher_);
  }

  std::size_t home_of(std::uint64_t hash) const { return reduce(hash, homes_); }

  template <class Range = LengthRange<kLongest>>
  const char* slot(std::size_t i) const {
    return bytes_.data() + i * Range::known(length_);
  }

  void prefetch_tags(std::size_t home) const {
    prefetch(tags() + home);
    prefetch(tags() + home + kWindow - 1);
  }

  template <class Simd>
  MEMBERBENCH_INLINE Window window_at(std::size_t first, std::uint64_t hash) const {
    const std::uint32_t free = Simd::match_32(tags() + first, kFree);
    return {free, Simd::match_32(tags() + first, tag_of(hash)) & (free ^ (free - 1))};
  }

  // Every key that is passed to a table must have its length.
  bool contains(std::string_view key) const {
    return with_range_of(key.size(), [&]<class Range>() { return contains<Range>(key); });
  }

  template <class Range>
  bool contains(std::string_view key) const {
    return find<Range>(
        key, [](std::size_t) { return true; }, [](std::uint64_t) { return false; });
  }

  // Returns whether the key was new. If it throws, the table has the same keys as before.
  bool insert(std::string_view key) {
    return with_range_of(key.size(), [&]<class Range>() { return insert<Range>(key); });
  }

  // Returns whether the key was there. Nothing of it is left in its slot.
  bool erase(std::string_view key) {
    return with_range_of(key.size(), [&]<class Range>() { return erase<Range>(key); });
  }

  // Calls `visit` with each key until it returns false, and returns whether it never did.
  template <class Visit>
  bool for_each(Visit visit) const {
    for (std::size_t first = 0; first < slot_count(); first += kWindow) {
      for (std::uint32_t held = ~vacancies(first); held != 0; held &= held - 1) {
        if (!visit(std::string_view(slot(first + lowest_set_bit(held)), length_))) return false;
      }
    }
    return true;
  }

  void clear() {
    bytes_.clear();
    size_ = 0;
    room_ = limit();
  }

 private:
  static constexpr std::uint8_t kFree = 0;
  static constexpr std::uint8_t kErased = 1;
  static constexpr std::uint8_t kFirstKeyTag = 2;
  static constexpr std::size_t kWindow = 32;
  static constexpr std::size_t kSpareSlots = 16;
  // By chance alone, a table is full before any key lies this far from its home.
  static constexpr std::size_t kLongestProbe = 1024;
  static constexpr std::size_t kNowhere = SIZE_MAX;
  static constexpr std::array<char, kLongest> kZeros{};

  // These are percentages of the homes. A spare slot costs less memory when keys are short.
  std::size_t built_load() const { return length_ < 16 ? 64 : 75; }
  std::size_t limit() const { return homes_ * (built_load() + 10) / 100 + 1; }

  static std::uint8_t tag_of(std::uint64_t hash) {
    return std::max(static_cast<std::uint8_t>(hash), kFirstKeyTag);
  }

  std::size_t slot_count() const { return homes_ + kSpareSlots; }
  std::size_t byte_count() const { return first_tag_ + slot_count() + kWindow; }
  const std::uint8_t* tags() const {
    return reinterpret_cast<const std::uint8_t*>(bytes_.data()) + first_tag_;
  }

  MEMBERBENCH_INLINE std::size_t count_tags_from(std::uint8_t least) const {
    return static_cast<std::size_t>(std::count_if(tags(), tags() + slot_count(),
                                                  [=](std::uint8_t tag) { return tag >= least; }));
  }

  template <class Range>
  [[gnu::noinline]] MEMBERBENCH_FLATTEN bool insert(std::string_view key) {
    const auto add = [&](std::uint64_t hash) {
      const std::size_t home = home_of(hash);
      const std::size_t place = first_vacancy(home);
      if (!can_fill(place, home)) [[unlikely]]
        return make_room_and_insert(key);
      room_ -= tags()[place] == kFree;
      ++size_;
      write_slot<Range>(place, tag_of(hash), key);
      return true;
    };
    return find<Range>(
        key, [](std::size_t) { return false; }, add);
  }

  template <class Range>
  [[gnu::noinline]] MEMBERBENCH_FLATTEN bool erase(std::string_view key) {
    const auto remove = [&](std::size_t place) {
      if (bytes_.is_borrowed()) [[unlikely]]
        make_writable();
      const bool ends_run = tags()[place + 1] == kFree;
      write_slot<Range>(place, ends_run ? kFree : kErased, {kZeros.data(), key.size()});
      room_ += ends_run;
      --size_;
      return true;
    };
    return find<Range>(key, remove, [](std::uint64_t) { return false; });
  }

  // Returns found(place), or else absent(hash). Nearly always the first matching tag decides.
  template <class Range, class Found, class Absent>
  bool find(std::string_view key, Found found, Absent absent) const {
    const std::uint64_t hash = hash_of<Range>(key);
    const std::size_t home = home_of(hash);
    const char* const first = slot<Range>(home);
    Range::prefetch_from(first);
    const Window window = window_at<CompiledSimd>(home, hash);
    if (window.matches != 0) {
      const std::size_t distance = lowest_set_bit(window.matches);
      if (Range::template holds<CompiledSimd>(first + distance * Range::known(key.size()), key))
          [[likely]]
        return found(home + distance);
    } else if (window.free != 0) [[likely]] {
      return absent(hash);
    }
    const std::size_t place = find_thoroughly(key, hash);
    return place != kNowhere ? found(place) : absent(hash);
  }

  [[gnu::noinline, gnu::cold, gnu::pure]] std::size_t find_thoroughly(std::string_view key,
                                                                      std::uint64_t hash) const {
    for (std::size_t first = home_of(hash);; first += kWindow) {
      Window window = window_at<CompiledSimd>(first, hash);
      for (; window.matches != 0; window.matches &= window.matches - 1) {
        const std::size_t place = first + lowest_set_bit(window.matches);
        if (same_bytes(slot(place), key.data(), key.size())) return place;
      }
      if (window.free != 0) return kNowhere;
    }
  }

  std::uint32_t vacancies(std::size_t first) const {
    return CompiledSimd::match_32(tags() + first, kFree) |
           CompiledSimd::match_32(tags() + first, kErased);
  }

  std::size_t first_vacancy(std::size_t first) const {
    while (vacancies(first) == 0) [[unlikely]]
      first += kWindow;
    return first + lowest_set_bit(vacancies(first));
  }

  bool can_fill(std::size_t place, std::size_t home) const {
    return room_ != 0 && place < std::min(slot_count(), home + kLongestProbe);
  }

  template <class Range>
  void write_slot(std::size_t place, std::uint8_t tag, std::string_view key) {
    char* const to = &bytes_.writable(*slot(place));
    bytes_.writable()[first_tag_ + place] = static_cast<char>(tag);
    Range::copy(to, key);
  }

  [[gnu::noinline]] void make_writable() {
    bytes_.own();
    room_ = limit() - std::min(limit(), count_tags_from(kErased));
  }

  [[gnu::noinline]] bool make_room_and_insert(std::string_view key) {
    if (bytes_.is_borrowed()) {
      make_writable();
    } else {
      const std::size_t capacity = homes_ * built_load() / 100;
      if (room_ != 0 && size_ < capacity * 3 / 4) {
        // The keys crowd together. They may have been made to, by one who knows the seed, or be
        // arriving in the order of another table with this seed.
        *this = rebuilt(capacity, random_word());
      } else {
        // A table that is full mostly of erased slots keeps its size.
        const bool has_outgrown = room_ != 0 || size_ > capacity + capacity / 16;
        *this = rebuilt(has_outgrown ? 2 * capacity + 1 : capacity + 1, seed_);
      }
    }
    return insert(key);
  }

  // Under the same seed the keys keep their order, so this is one pass through both tables.
  TaggedTable rebuilt(std::size_t capacity, std::uint64_t seed) const {
    TaggedTable fresh(length_, capacity, seed);
    for_each([&](std::string_view key) {
      fresh.insert(key);
      return true;
    });
    return fresh;
  }

  std::size_t length_;
  std::uint64_t seed_;
  Hasher hasher_{seed_};
  Hasher end_hasher_{~seed_};
  std::size_t homes_;
  std::size_t first_tag_ = slot_count() * length_;
  Buffer<char> bytes_;
  std::size_t size_ = 0;
  // How many more free slots may be filled. It is 0 while the array is borrowed, so inserts need no
  // other check for that.
  std::size_t room_ = 0;
};

}  // namespace memberbench::detail
