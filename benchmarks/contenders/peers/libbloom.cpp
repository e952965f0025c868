#include <bloom.h>

#include <climits>

#include "benchmarks/catalog/listing.h"
#include "structures/bloom.h"

namespace memberbench::contenders {
namespace {

class Libbloom {
 public:
  static constexpr bool exact = false;
  static constexpr bool concurrent_reads = true;

  Libbloom(Keys keys, const Options& options) {
    // It refuses a capacity under 1,000, and counts its bits in an int.
    const std::size_t capacity = std::max<std::size_t>({keys.size(), options.capacity, 1000});
    if (BloomShape::optimal(capacity, options).cells > INT_MAX ||
        bloom_init(&filter_, static_cast<int>(capacity), options.fpr) != 0) {
      throw CannotHold("libbloom cannot make a filter of over 2^31 bits");
    }
    for (const std::string_view key : keys) insert(key);
  }
  Libbloom(const Libbloom&) = delete;
  ~Libbloom() { bloom_free(&filter_); }

  bool contains(std::string_view key) const {
    return bloom_check(&filter_, key.data(), static_cast<int>(key.size())) == 1;
  }

  bool insert(std::string_view key) {
    ++inserted_;
    return bloom_add(&filter_, key.data(), static_cast<int>(key.size())) >= 0;
  }

  double expected_fpr() const {
    return BloomShape{static_cast<std::uint64_t>(filter_.bits),
                      static_cast<unsigned>(filter_.hashes)}
        .fpr(inserted_);
  }

 private:
  mutable ::bloom filter_{};  // bloom_check() only reads, but does not say so
  std::size_t inserted_ = 0;
};

}  // namespace

extern const ContenderMaker libbloom = make_contender<Libbloom>;

}  // namespace memberbench::contenders
