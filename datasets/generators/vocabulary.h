#pragma once

#include <string_view>
#include <vector>

namespace memberbench {

// What generated keys are made of. Each list runs from popular to rare.
// Any change here changes every generated dataset's fingerprint.
struct Vocabulary {
  using Words = std::vector<std::string_view>;

  Words given_names, surnames, adjectives, nouns, lead_ins, sign_offs;
  Words onsets, vowels, codas;
};

const Vocabulary& vocabulary();

}  // namespace memberbench
