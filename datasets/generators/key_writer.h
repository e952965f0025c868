#pragma once

#include <string>
#include <string_view>

#include "datasets/generators/vocabulary.h"
#include "datasets/random.h"

namespace memberbench {

// Draws keys of each kind, popular ones repeatedly. A result is valid until the next call.
class KeyWriter {
 public:
  explicit KeyWriter(std::uint64_t seed) : random_(seed) {}

  std::string_view username();
  // Domains and addresses are from the ranges reserved for examples and for private or future use.
  std::string_view email();
  std::string_view url();
  std::string_view ip();
  std::string_view sku();
  // This is a random UUID, of version 4.
  std::string_view uuid();
  std::string_view sha1();
  // This is a Snowflake id in decimal: a time, a machine and a count, in 63 bits.
  std::string_view id();

 private:
  void add_username();
  void add_stem();
  void add_domain();
  void add_code(const Vocabulary::Words& words, std::size_t letters);
  void add_coined_word(unsigned syllables);
  void add_word(const Vocabulary::Words& words, unsigned percent_coined = 0);
  void add_separator();
  void add_username_number();
  void add_number(std::uint64_t number, std::size_t width = 0);

  Random random_;
  const Vocabulary& words_ = vocabulary();
  std::string key_;
};

}  // namespace memberbench
