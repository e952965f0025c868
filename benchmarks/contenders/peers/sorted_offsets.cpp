#include <algorithm>

#include "benchmarks/catalog/listing.h"
#include "benchmarks/contenders/peers/fixed_keys.h"
#include "structures/sorting.h"

namespace memberbench::contenders {
namespace {

// Binary search over 32-bit offsets into one sorted buffer.
class SortedOffsets {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  SortedOffsets(Keys keys, const Options& /*options*/) {
    const auto sorted = sorted_unique(keys);
    std::size_t total = 0;
    for (const std::string_view key : sorted) total += key.size();
    if (total > UINT32_MAX) throw CannotHold("its 32-bit offsets reach 4 GB of keys");
    bytes_.reserve(total);
    offsets_.reserve(sorted.size() + 1);
    for (const std::string_view key : sorted) {
      bytes_ += key;
      offsets_.push_back(static_cast<std::uint32_t>(bytes_.size()));
    }
  }

  bool contains(std::string_view key) const {
    const std::uint32_t* place = lower_bound(key);
    return place != &offsets_.back() && key_at(place) == key;
  }

  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    for (const std::uint32_t* place = lower_bound(prefix); place != &offsets_.back(); ++place) {
      if (!key_at(place).starts_with(prefix) || !visit(key_at(place))) return;
    }
  }

 private:
  std::string_view key_at(const std::uint32_t* place) const {
    return {&bytes_[place[0]], place[1] - place[0]};
  }

  const std::uint32_t* lower_bound(std::string_view key) const {
    return std::partition_point(offsets_.data(), &offsets_.back(),
                                [&](const std::uint32_t& offset) { return key_at(&offset) < key; });
  }

  std::string bytes_;
  std::vector<std::uint32_t> offsets_{0};
};

// Keys of one width need no offsets, which leaves a plain sorted array.
template <class Key>
class SortedArray {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  SortedArray(Keys keys, const Options& /*options*/) : keys_(keys.begin(), keys.end()) {
    std::sort(keys_.begin(), keys_.end());
    keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
  }

  bool contains(std::string_view key) const {
    return Key::can_be(key) && std::binary_search(keys_.begin(), keys_.end(), Key(key));
  }

  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    std::array<char, sizeof(Key)> least{};
    prefix.copy(least.data(), least.size());
    for (auto place = std::lower_bound(keys_.begin(), keys_.end(), Key(bytes_key(least)));
         place != keys_.end(); ++place) {
      const auto key = place->bytes();
      if (!key.starts_with(prefix) || !visit(key)) return;
    }
  }

 private:
  std::vector<Key> keys_;
};

struct SortedArrays {
  template <class Key>
  using For = SortedArray<Key>;
};

}  // namespace

extern const ContenderMaker sorted_offsets =
    with_fixed_keys<make_contender<SortedOffsets>, SortedArrays>;

}  // namespace memberbench::contenders
