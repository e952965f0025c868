#include <leveldb/filter_policy.h>
#include <leveldb/slice.h>

#include <cmath>

#include "benchmarks/catalog/listing.h"
#include "structures/bloom.h"

namespace memberbench::contenders {
namespace {

// It is sized in whole bits a key, so it gets the first number that reaches the target in theory.
class LeveldbBloom {
 public:
  static constexpr bool exact = false;
  static constexpr bool concurrent_reads = true;

  LeveldbBloom(Keys keys, const Options& options) : size_(keys.size()) {
    const int bits_per_key =
        static_cast<int>(std::ceil(-std::log2(options.fpr) / std::numbers::ln2));
    if (keys.size() * bits_per_key > UINT32_MAX) {
      throw CannotHold("LevelDB's 32-bit hash cannot address a filter of over 2^32 bits");
    }
    std::vector<leveldb::Slice> slices;
    slices.reserve(keys.size());
    for (const std::string_view key : keys) slices.emplace_back(key.data(), key.size());
    policy_.reset(leveldb::NewBloomFilterPolicy(bits_per_key));
    policy_->CreateFilter(slices.data(), static_cast<int>(slices.size()), &filter_);
    filter_.shrink_to_fit();  // appending the last byte doubled the string
  }

  bool contains(std::string_view key) const {
    return policy_->KeyMayMatch({key.data(), key.size()}, filter_);
  }

  // The last byte of the filter is its number of probes.
  double expected_fpr() const {
    return BloomShape{(filter_.size() - 1) * 8, static_cast<unsigned>(filter_.back())}.fpr(size_);
  }

 private:
  std::unique_ptr<const leveldb::FilterPolicy> policy_;
  std::string filter_;
  std::size_t size_;
};

}  // namespace

extern const ContenderMaker leveldb_bloom = make_contender<LeveldbBloom>;

}  // namespace memberbench::contenders
