

#include "structures/bloom.h"

#include "benchmarks/catalog/listing.h"

namespace memberbench::contenders {
namespace {

struct BloomWithHashes : Bloom {
  static std::vector<Parameter> parameters() {
    return {Parameter::integer("hashes", "The bits that each key sets; 0 is the best number", 0, 0,
                               100)};
  }

  BloomWithHashes(Keys keys, const Options& options, const Parameters& parameters)
      : Bloom(keys,
              with_hashes(BloomShape::optimal(keys.size(), options), parameters.number("hashes")),
              options.seed) {}

  // The file records the number of hashes.
  static BloomWithHashes open(const std::filesystem::path& path) {
    return BloomWithHashes(Bloom::open(path));
  }

 private:
  explicit BloomWithHashes(Bloom opened) : Bloom(std::move(opened)) {}

  static BloomShape with_hashes(BloomShape best, double hashes) {
    return hashes == 0 ? best : BloomShape{best.cells, static_cast<unsigned>(hashes)};
  }
};

}  // namespace

extern const ContenderMaker bloom = make_contender<BloomWithHashes>;

}  // namespace memberbench::contenders
