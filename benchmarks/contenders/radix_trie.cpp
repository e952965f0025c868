#include "memberbench/structures/radix_trie.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker radix_trie = make_contender<RadixTrie>;

}  // namespace memberbench::contenders
