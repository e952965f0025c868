#include "memberbench/structures/trie.h"

#include "memberbench/harness/contender.h"

namespace memberbench::contenders {

extern const ContenderMaker trie = make_contender<Trie>;

}  // namespace memberbench::contenders
