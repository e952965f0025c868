#pragma once

// Turns a type into a contender: a structure that the suite can build by name and measure.

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "parameters.h"
#include "timed_loops.h"

namespace memberbench {

// A structure throws this for keys that it cannot take by design. It is then skipped, not failed.
// The message goes into the result file, so it must not quote a key.
class CannotHold : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Contender {
  // Returns whether it has a capability, such as "insert".
  bool can(std::string_view capability) const {
    return std::ranges::count(capabilities, capability) > 0;
  }

  std::string name;
  // The group that it is ranked in: filter, hash, ordered, trie, baseline, or any other word.
  std::string family;
  // One line, for `run_bench list` and the result.
  std::string description;
  bool exact = false;
  std::vector<std::string> capabilities;
  // One for each member that seems meant to give a capability, but does not.
  std::vector<std::string> notes;
  std::vector<Parameter> parameters;
  // Builds the structure from the keys.
  std::function<std::unique_ptr<Subject>(Keys, const Options&, const Parameters&)> make;
};

using Contenders = std::vector<Contender>;

// Returns the contender for the type S, which needs a constructor, `exact` and contains(). It may
// also have a static `description`, and a static parameters() that returns a vector of Parameter.
// Its constructor then takes `const Parameters&` as a third argument.
template <class S>
Contender make_contender(const std::string& name, const std::string& family) {
  constexpr bool kHasParameters = requires { S::parameters(); };
  constexpr bool kCanBeBuilt =
      kHasParameters ? std::constructible_from<S, Keys, const Options&, const Parameters&>
                     : std::constructible_from<S, Keys, const Options&>;
  static_assert(
      kCanBeBuilt,
      "a contender needs a constructor S(memberbench::Keys, const memberbench::Options&), "
      "with const memberbench::Parameters& as well if it has a static parameters()");
  static_assert(
      requires { std::bool_constant<S::exact>(); },
      "a contender needs 'static constexpr bool exact', which is false for a filter");
  static_assert(
      requires(const S& s, std::string_view key) {
        { s.contains(key) } -> std::same_as<bool>;
      }, "a contender needs 'bool contains(std::string_view) const'");

  Contender contender;
  contender.name = name;
  contender.family = family;
  if constexpr (kCanBeBuilt && Searchable<S>) {  // Else the messages above are the only ones.
    contender.exact = S::exact;
    if constexpr (requires { std::string(S::description); }) contender.description = S::description;
    if constexpr (kHasParameters) contender.parameters = S::parameters();
    for (const Capability& each : kCapabilitiesOf<S>) {
      if (each.is_met && !each.name.empty()) contender.capabilities.emplace_back(each.name);
      if (!each.is_met && each.is_attempted)
        contender.notes.push_back(std::string("a member is not used; it must be ") += each.member);
    }
    contender.make = [](Keys keys, const Options& options,
                        [[maybe_unused]] const Parameters& parameters) {
      if constexpr (kHasParameters) {
        return std::make_unique<SubjectOf<S>>(keys, options, parameters);
      } else {
        return std::make_unique<SubjectOf<S>>(keys, options);
      }
    };
  }
  return contender;
}

}  // namespace memberbench
