#include <hat-trie/hat-trie.h>

#include "benchmarks/catalog/listing.h"

namespace memberbench::contenders {
namespace {

// The C library mistakes the empty key, and exits the process on a key of 32,768 bytes.
class HatTrie {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  HatTrie(Keys keys, const Options& /*options*/) {
    for (const std::string_view key : keys) insert(key);
  }

  bool contains(std::string_view key) const {
    return can_hold(key) && hattrie_tryget(trie_.get(), key.data(), key.size()) != nullptr;
  }

  bool insert(std::string_view key) {
    if (!can_hold(key)) throw CannotHold("hat-trie holds keys of 1 to 32,767 bytes");
    const std::size_t before = hattrie_size(trie_.get());
    hattrie_get(trie_.get(), key.data(), key.size());
    return hattrie_size(trie_.get()) > before;
  }

  bool erase(std::string_view key) {
    return can_hold(key) && hattrie_del(trie_.get(), key.data(), key.size()) == 0;
  }

 private:
  static bool can_hold(std::string_view key) { return !key.empty() && key.size() < 32768; }

  std::unique_ptr<hattrie_t, decltype(&hattrie_free)> trie_{hattrie_create(), hattrie_free};
};

}  // namespace

extern const ContenderMaker hat_trie = make_contender<HatTrie>;

}  // namespace memberbench::contenders
