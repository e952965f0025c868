#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include "../storage/buffer.h"
#include "../storage/file_reader.h"
#include "../storage/file_writer.h"
#include "packed_slots.h"
#include "slot_table.h"

namespace memberbench::detail {

// The bytes of a CuckooSet's long keys, end to end.
class KeyArena {
 public:
  using Slot = PackedSlots::Slot;

  KeyArena() = default;
  explicit KeyArena(std::size_t capacity) : bytes_(Buffer<char>::uninitialised(capacity)) {}

  // Borrows the bytes of a file. It has no room then, so they are never written to.
  explicit KeyArena(FileReader& file) : bytes_(file.array<char>()), size_(bytes_.size()) {}
  void write(FileWriter& file) const { file.array(bytes_.items().first(size_)); }
  void own() { bytes_.own(); }

  std::size_t size() const { return size_; }
  std::size_t live_bytes() const { return size_ - garbage_; }
  std::size_t memory_bytes() const { return bytes_.memory_bytes(); }

  std::string_view key_of(Slot slot) const {
    return {bytes_.data() + PackedSlots::offset_of(slot), PackedSlots::long_length(slot)};
  }

  // Returns the slot with the offset that the next key will get.
  Slot point_at_end(Slot slot) const {
    return Slot{slot[0], (slot[1] & ((1U << PackedSlots::kOffsetShift) - 1)) |
                             size_ << PackedSlots::kOffsetShift};
  }

  bool has_room(std::string_view key) const { return size_ + key.size() <= bytes_.size(); }
  void append(std::string_view key) {
    size_ += key.copy(bytes_.writable().data() + size_, key.size());
  }
  void forget(std::string_view key) { garbage_ += key.size(); }

  // Erased keys are dropped once that is worth a walk through the whole table.
  [[gnu::noinline]] void make_room(std::string_view key, SlotTable& table) {
    const bool keeps_garbage = garbage_ < std::max(size_ / 4, table.bucket_count());
    KeyArena larger(2 * (keeps_garbage ? size_ : live_bytes()) + key.size());
    if (keeps_garbage) {
      larger.append({bytes_.data(), size_});
      larger.garbage_ = garbage_;
    } else {
      for (SlotTable::Bucket& bucket : table.writable_buckets()) {
        for (Slot& slot : bucket.slots) {
          if (!PackedSlots::is_long(slot)) continue;
          const std::string_view moving = key_of(slot);
          slot = larger.point_at_end(slot);
          larger.append(moving);
        }
      }
    }
    *this = std::move(larger);
  }

 private:
  Buffer<char> bytes_;
  std::size_t size_ = 0;
  std::size_t garbage_ = 0;
};

}  // namespace memberbench::detail
