#include <marisa.h>

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {
namespace {

class MarisaTrie {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  // One trie rather than three nested ones, and a large cache: its settings for speed.
  MarisaTrie(Keys keys, const Options& /*options*/) {
    marisa::Keyset keyset;
    for (const std::string_view key : keys) keyset.push_back(key.data(), key.size());
    trie_.build(keyset, 1 | MARISA_LARGE_CACHE | MARISA_LABEL_ORDER);
  }

  bool contains(std::string_view key) const { return trie_.lookup(agent_for(key)); }

  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    marisa::Agent& agent = agent_for(prefix);
    while (trie_.predictive_search(agent) &&
           visit(std::string_view(agent.key().ptr(), agent.key().length()))) {
    }
  }

 private:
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
