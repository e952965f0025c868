#pragma once

// What the peers store in place of strings when a key type gives all keys one of the usual widths.

#include <array>
#include <cstring>

#include "benchmarks/catalog/listing.h"
#include "structures/key_types.h"

namespace memberbench::contenders {

// A key of kWidth bytes, held by value. Keys are ordered as their bytes are.
template <std::size_t kWidth>
class FixedKey {
 public:
  static bool can_be(std::string_view key) { return key.size() == kWidth; }

  explicit FixedKey(std::string_view key) { std::memcpy(bytes_.data(), key.data(), kWidth); }

  std::string_view bytes() const { return bytes_key(bytes_); }

  bool operator==(const FixedKey& other) const {
    return std::memcmp(bytes_.data(), other.bytes_.data(), kWidth) == 0;
  }

  // The first 8 bytes nearly always decide, which saves the call of memcmp.
  bool operator<(const FixedKey& other) const {
    const std::uint64_t own = u64_value(bytes());
    const std::uint64_t others = u64_value(other.bytes());
    return own != others ? own < others : bytes() < other.bytes();
  }

 private:
  std::array<char, kWidth> bytes_;
};

// A key of 8 bytes is a uint64_t.
template <>
class FixedKey<8> {
 public:
  static bool can_be(std::string_view key) { return key.size() == 8; }

  explicit FixedKey(std::string_view key) : number_(u64_value(key)) {}

  std::uint64_t number() const { return number_; }
  std::string bytes() const { return u64_key(number_); }

  bool operator==(FixedKey other) const { return number_ == other.number_; }
  bool operator<(FixedKey other) const { return number_ < other.number_; }

 private:
  std::uint64_t number_;
};

// Returns the contender of kForStrings, which builds a Family::For<FixedKey<N>> instead if the
// run's keys all have N bytes.
template <ContenderMaker kForStrings, class Family>
Contender with_fixed_keys(const std::string& name, const std::string& family) {
  Contender contender = kForStrings(name, family);
  const auto maker = [&]<std::size_t kWidth>() {
    using S = typename Family::template For<FixedKey<kWidth>>;
    return std::pair(std::to_string(kWidth), make_contender<S>(name, family).make);
  };
  const std::map by_width{maker.template operator()<8>(), maker.template operator()<16>(),
                          maker.template operator()<20>(), maker.template operator()<32>()};
  contender.make = [by_width, for_strings = contender.make](Keys keys, const Options& options,
                                                            const Parameters& parameters) {
    const auto width = parameters.values.find(kKeyWidthParameter);
    const bool is_fixed = width != parameters.values.end() && by_width.contains(width->second);
    return (is_fixed ? by_width.at(width->second) : for_strings)(keys, options, parameters);
  };
  return contender;
}

}  // namespace memberbench::contenders
