#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "memberbench/harness/subject.h"

namespace memberbench {

// Thrown by a structure that by design cannot take these keys. It is skipped, not failed.
// The message goes into the result file, so it must not quote a key.
class CannotHold : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Capabilities {
  bool batch = false;
  bool insert = false;
  bool erase = false;
  bool prefix = false;
  bool threads = false;

  std::vector<std::string> names() const;
};

struct Contender {
  std::string name;
  // The group that it is ranked in: filter, hash, ordered, trie, baseline, or any other name.
  std::string family;
  bool exact = false;
  // Whether it must be told its final size before it is filled from empty, as a filter must,
  // or a server that is started for it.
  bool needs_capacity = false;
  bool is_store = false;
  Capabilities capabilities;
  // Empty if this build lacks the contender; `missing` then says what to install.
  std::function<std::unique_ptr<Subject>(Keys, const Options&)> build;
  std::string missing;
  // Whether it runs when --structures is not given.
  bool by_default = true;

  // If set, the above is only what is known without loading the contender's code, and this does so.
  std::function<Contender(Contender)> load;

  Contender loaded() const { return load ? load(*this) : *this; }
  bool available() const { return build != nullptr; }
};

// The one place that detects what a structure can do.
template <class S>
Contender make_contender(const std::string& name, const std::string& family) {
  static_assert(
      std::constructible_from<S, Keys, const Options&>,
      "a contender needs a constructor S(memberbench::Keys, const memberbench::Options&)");
  static_assert(
      requires { std::bool_constant<S::exact>(); },
      "a contender needs 'static constexpr bool exact', which is false for a filter");
  static_assert(
      requires(const S& s, std::string_view key) {
        { s.contains(key) } -> std::same_as<bool>;
      }, "a contender needs 'bool contains(std::string_view) const'");
  if constexpr (Structure<S>) {
    return {.name = name,
            .family = family,
            .exact = S::exact,
            .needs_capacity = !S::exact || InStore<S>,
            .is_store = InStore<S>,
            .capabilities = {BatchLookup<S>, Insertable<S>, Erasable<S>, PrefixSearch<S>,
                             ConcurrentReads<S>},
            .build = [](Keys keys, const Options& options) -> std::unique_ptr<Subject> {
              return std::make_unique<SubjectOf<S>>(keys, options);
            }};
  } else {
    return {};  // so that the messages above are the only ones
  }
}

using Contenders = std::vector<Contender>;
using ContenderMaker = Contender (*)(const std::string& name, const std::string& family);

// By its name, or as FILTER+EXACT. Throws InputError if there is none.
Contender find_contender(const Contenders& contenders, std::string_view name);

}  // namespace memberbench
