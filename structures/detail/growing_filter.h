#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

#include "../hash.h"
#include "../options.h"
#include "../pipeline.h"
#include "bytes.h"
#include "hashing/cuckoo.h"
#include "hashing/mixing.h"
#include "storage/buffer.h"
#include "storage/file_reader.h"
#include "storage/file_writer.h"

namespace memberbench::detail {

// A filter of hashes that doubles without its keys, after the taffy cuckoo filter (Apple, 2021).
// It takes the keys that a BlockedBloom's lines have no room for.
//
// Layout: a power of two of buckets, each of four packed entries; 0 is a free slot. A key has two
// 64-bit addresses, which differ by a hash of its fingerprint. The highest bits of an address
// number a bucket. An entry is the fingerprint, and below it a byte called the tail: up to seven
// further bits of the address, then a 1, then zeros.
//
// To double, each entry gives the first bit of its tail to the number of its bucket. One that has
// no bit left goes to both halves of the bucket. Either way it matches just the hashes that it
// matched before. So each doubling's keys add the same amount to the rate, and the fingerprints are
// wide enough for all the doublings up to 2^48 keys.
//
// Costs: entries of 15 bits at 1%, and of one more each time that the rate is halved. It is 42% to
// 85% full. Two cache lines a lookup, read at once.
class GrowingFilter {
 public:
  struct Entry {
    std::uint64_t bucket;
    std::uint64_t bits;
  };

  // The two entries that could stand for a hash. It is valid until the next insert.
  using Probe = std::array<Entry, 2>;

  // Makes a filter with no table, which only has_table(), memory_bytes() and write() work on.
  GrowingFilter() = default;

  explicit GrowingFilter(double fpr) : GrowingFilter(width_for(fpr), kFirstBucketBits) {}

  explicit GrowingFilter(FileReader& file) : cells_(file.array<std::uint8_t>()) {
    if (!has_table()) return;
    width_ = static_cast<unsigned>(file.number(kLeastWidth, width_for(kMinFpr)));
    bucket_bits_ = static_cast<unsigned>(file.number(kFirstBucketBits, kMostBucketBits));
    size_ = file.number(0, bucket_count() * kCuckooSlots);
    file.require(cells_.size() == byte_count());
  }

  void write(FileWriter& file) const {
    file.array(cells_.items());
    if (!has_table()) return;
    file.number(width_);
    file.number(bucket_bits_);
    file.number(size_);
  }

  bool has_table() const { return cells_.size() != 0; }
  std::size_t memory_bytes() const { return cells_.memory_bytes(); }

  Probe locate(std::uint64_t hash) const {
    Entry entry = split(hash);
    entry.bits |= (reduce(hash * kGolden, largest_fingerprint()) + 1) << kTailBits | 1;
    return {entry, moved(entry)};
  }

  void fetch(const Probe& probe) const {
    fetch_bucket(probe[0].bucket);
    fetch_bucket(probe[1].bucket);
  }

  bool test(const Probe& probe) const { return (matches(probe[0]) | matches(probe[1])) != 0; }

  // Adds a hash that it does not contain, and returns whether a slot could be freed for it. That
  // fails now and then in a table of a few buckets, and for hashes that were made to collide.
  // Since only the number of keys makes it double, those cannot make it take more memory.
  bool insert(std::uint64_t hash) {
    if (keys_per_bucket() >= kMostKeysPerBucket) *this = doubled();
    cells_.own();
    const auto [first, second] = locate(hash);
    const std::optional<Place> place = make_room(first.bucket, second.bucket);
    if (!place) return false;
    put(*place, place->bucket == first.bucket ? first.bits : second.bits);
    ++size_;
    return true;
  }

  double expected_fpr() const {
    return full_tails_compared(keys_per_bucket(), bucket_bits_) /
           std::ldexp(static_cast<double>(largest_fingerprint()), kTailBits - 1);
  }

 private:
  using Place = CuckooPlace<std::uint64_t>;

  static constexpr unsigned kTailBits = 8;
  static constexpr std::uint64_t kTailMask = 0xff;
  static constexpr std::uint64_t kFirstOfTail = 0x80;  // A tail of just this has no address bits.
  // With a shorter fingerprint, a bucket has too few partners for a large table to fill.
  static constexpr unsigned kLeastWidth = kTailBits + 5;
  static constexpr unsigned kWidestInAWord = 16;
  static constexpr unsigned kFirstBucketBits = 4;
  static constexpr unsigned kMostBucketBits = 47;
  // Entries that went to both halves of a bucket are not counted. At 100M keys they fill 5% more.
  static constexpr double kMostKeysPerBucket = 0.85 * kCuckooSlots;

  GrowingFilter(unsigned width, unsigned bucket_bits) : width_(width), bucket_bits_(bucket_bits) {
    cells_ = Buffer<std::uint8_t>(byte_count());
  }

  // Returns how many entries a lookup meets in its two buckets. One that has given up n bits of its
  // tail counts as 2^n, since it is that much likelier to match.
  static double full_tails_compared(double keys_per_bucket, unsigned bucket_bits) {
    return 2 * keys_per_bucket + kMostKeysPerBucket * (bucket_bits - kFirstBucketBits);
  }

  static unsigned width_for(double fpr) {
    const double distinct_entries = full_tails_compared(kMostKeysPerBucket, kMostBucketBits) / fpr;
    return std::max(kLeastWidth, 1 + static_cast<unsigned>(std::ceil(std::log2(distinct_entries))));
  }

  // Returns a mask of the tail's closing 1, and of the zeros after it.
  static std::uint64_t end_of_tail(std::uint64_t bits) { return (bits ^ (bits - 1)) & kTailMask; }

  std::uint64_t bucket_count() const { return std::uint64_t{1} << bucket_bits_; }
  std::size_t byte_count() const { return bit_of({bucket_count(), 0}) / 8 + sizeof(std::uint64_t); }
  std::uint64_t entry_mask() const { return (std::uint64_t{1} << width_) - 1; }
  std::uint64_t largest_fingerprint() const { return entry_mask() >> kTailBits; }

  double keys_per_bucket() const {
    return static_cast<double>(size_) / static_cast<double>(bucket_count());
  }

  // Returns an address's bucket, and its next eight bits.
  Entry split(std::uint64_t address) const {
    const std::uint64_t used = address >> (64 - kTailBits - bucket_bits_);
    return {used >> kTailBits, used & kTailMask};
  }

  // Returns the entry as it would be in its other bucket.
  Entry moved(Entry entry) const {
    const Entry difference = split(remix((entry.bits >> kTailBits) * kRootTwo));
    return {entry.bucket ^ difference.bucket,
            entry.bits ^ (difference.bits & ~end_of_tail(entry.bits))};
  }

  std::uint64_t bit_of(Place place) const {
    return (place.bucket * kCuckooSlots + place.slot) * width_;
  }

  // A bucket may span two cache lines.
  void fetch_bucket(std::uint64_t bucket) const {
    prefetch(&cells_[bit_of({bucket, 0}) / 8]);
    prefetch(&cells_[bit_of({bucket + 1, 0}) / 8]);
  }

  std::uint64_t bits_from(Place place) const {
    return load<std::uint64_t>(&cells_[bit_of(place) / 8]) >> bit_of(place) % 8;
  }

  std::uint64_t get(Place place) const { return bits_from(place) & entry_mask(); }

  // Returns zero unless an entry of the bucket agrees with the wanted one up to the end of its
  // tail.
  std::uint64_t matches(Entry wanted) const {
    if (width_ > kWidestInAWord) {
      std::uint64_t count = 0;
      for (std::size_t slot = 0; slot < kCuckooSlots; ++slot) {
        const std::uint64_t bits = get({wanted.bucket, slot});
        count += (bits ^ wanted.bits) <= end_of_tail(bits);
      }
      return count;
    }
    // This does the same for all four at once. `ones` has the lowest bit of each entry.
    const std::uint64_t two_ones = 1 | std::uint64_t{1} << width_;
    const std::uint64_t ones = two_ones | two_ones << 2 * width_;
    const std::uint64_t bits = bits_from({wanted.bucket, 0});
    const std::uint64_t ends = (bits ^ ((bits | ones << kTailBits) - ones)) & ones * kTailMask;
    const std::uint64_t differences = (bits ^ wanted.bits * ones) & ~ends;
    // Subtracting 1 from each entry borrows only from one that is zero.
    return (differences - ones) & ~differences & ones << (width_ - 1);
  }

  void put(Place place, std::uint64_t bits) {
    std::uint8_t* const at = &cells_.writable()[bit_of(place) / 8];
    store(at, load<std::uint64_t>(at) ^ (get(place) ^ bits) << bit_of(place) % 8);
  }

  unsigned free_slots(std::uint64_t bucket) const {
    unsigned slots = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCuckooSlots; ++i) slots |= unsigned{get({bucket, i}) == 0} << i;
    return slots;
  }

  std::optional<Place> make_room(std::uint64_t first, std::uint64_t second) {
    for (const std::uint64_t bucket : {first, second}) {
      if (const unsigned slots = free_slots(bucket)) return Place{bucket, lowest_set_bit(slots)};
    }
    const auto moved_from = [this](Place place) { return moved({place.bucket, get(place)}); };
    return free_a_slot(
        first, second, [&](Place place) { return moved_from(place).bucket; },
        [this](std::uint64_t bucket) { return free_slots(bucket); },
        [&](Place from, Place to) { put(to, moved_from(from).bits); });
  }

  // Each bucket becomes two of the same size, so there is always room.
  [[gnu::noinline]] GrowingFilter doubled() const {
    GrowingFilter larger(width_, bucket_bits_ + 1);
    larger.size_ = size_;
    for (std::uint64_t bucket = 0; bucket < bucket_count(); ++bucket) {
      for (std::size_t slot = 0; slot < kCuckooSlots; ++slot) {
        const std::uint64_t bits = get({bucket, slot});
        if ((bits & kTailMask) == kFirstOfTail) {
          larger.put({2 * bucket, slot}, bits);
          larger.put({2 * bucket + 1, slot}, bits);
        } else {
          larger.put({2 * bucket + (bits & kTailMask) / kFirstOfTail, slot},
                     (bits & ~kTailMask) | (bits << 1 & kTailMask));
        }
      }
    }
    return larger;
  }

  Buffer<std::uint8_t> cells_;
  unsigned width_ = 0;
  unsigned bucket_bits_ = 0;
  std::size_t size_ = 0;
};

}  // namespace memberbench::detail
