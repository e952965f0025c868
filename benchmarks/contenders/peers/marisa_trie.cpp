#include <marisa.h>

#include "benchmarks/catalog/listing.h"

namespace memberbench::contenders {
namespace {

class MarisaTrie {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  // The defaults are its settings for speed. Its own, for size, are tries=3:cache=normal.
  static std::vector<Parameter> parameters() {
    return {Parameter::integer("tries", "More nested tries are smaller and slower", 1, 1, 127),
            Parameter::choice("cache", "The size of its cache", {"large", "normal", "tiny"})};
  }

  MarisaTrie(Keys keys, const Options& /*options*/, const Parameters& parameters) {
    const std::map<std::string, int> caches{{"large", MARISA_LARGE_CACHE},
                                            {"normal", MARISA_NORMAL_CACHE},
                                            {"tiny", MARISA_TINY_CACHE}};
    marisa::Keyset keyset;
    for (const std::string_view key : keys) keyset.push_back(key.data(), key.size());
    trie_.build(keyset, static_cast<int>(parameters.number("tries")) |
                            caches.at(parameters.text("cache")) | MARISA_LABEL_ORDER);
  }

  bool contains(std::string_view key) const { return trie_.lookup(agent_for(key)); }

  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    marisa::Agent& agent = agent_for(prefix);
    while (trie_.predictive_search(agent) &&
           visit(std::string_view(agent.key().ptr(), agent.key().length()))) {
    }
  }

  void save(const std::filesystem::path& path) const { trie_.save(path.c_str()); }
  static MarisaTrie open(const std::filesystem::path& path) { return MarisaTrie(path); }

 private:
  explicit MarisaTrie(const std::filesystem::path& path) { trie_.mmap(path.c_str()); }

  // Reused, since a new agent allocates.
  static marisa::Agent& agent_for(std::string_view key) {
    thread_local marisa::Agent agent;
    agent.set_query(key.data(), key.size());
    return agent;
  }

  marisa::Trie trie_;
};

}  // namespace

extern const ContenderMaker marisa_trie = make_contender<MarisaTrie>;

}  // namespace memberbench::contenders
