#include "datasets/generators/key_writer.h"

#include <fmt/format.h>

#include <array>

namespace memberbench {

std::string_view KeyWriter::username() {
  key_.clear();
  add_username();
  return key_;
}

std::string_view KeyWriter::email() {
  key_.clear();
  add_username();
  key_ += '@';
  add_domain();
  return key_;
}

std::string_view KeyWriter::url() {
  constexpr std::array kSections{"products",     "blog",   "users",         "docs/reference",
                                 "news/archive", "search", "static/images", "api/v2/items"};
  key_ = random_.percent(92) ? "https://" : "http://";
  if (random_.percent(70)) key_ += "www.";
  add_domain();
  key_ += '/';
  key_ += random_.pick_popular(kSections);
  key_ += '/';
  add_word(words_.nouns);
  key_ += '/';
  add_word(words_.adjectives);
  for (auto words = 1 + random_.below(3); words > 0; --words) {
    key_ += '-';
    add_word(words_.nouns, 20);
  }
  if (random_.percent(35)) {
    key_ += random_.percent(50) ? "?id=" : "/";
    add_number(random_.skewed_below(1'000'000));
  }
  return key_;
}

std::string_view KeyWriter::ip() {
  const auto network = random_.skewed_below(1 << 20);  // busy networks hold many of the addresses
  const auto host = random_.next();
  if (random_.percent(80)) {
    const auto first = network >> 16 == 0 ? 10 : 239 + (network >> 16);
    return key_ =
               fmt::format("{}.{}.{}.{}", first, network >> 8 & 255, network & 255, host % 254 + 1);
  }
  return key_ = fmt::format("2001:db8:{:x}:{:x}:{:x}:{:x}:{:x}:{:x}", network >> 8, network & 255,
                            host >> 48, host >> 32 & 0xffff, host >> 16 & 0xffff, host & 0xffff);
}

std::string_view KeyWriter::sku() {
  constexpr std::array kSizes{"M", "L", "S", "XL", "XS", "XXL"};
  key_.clear();
  add_code(words_.nouns, 3);
  key_ += '-';
  add_code(words_.surnames, 2);
  key_ += '-';
  add_number(random_.skewed_below(100'000), 6);
  if (random_.percent(50)) {
    key_ += '-';
    add_code(words_.adjectives, 3);
    key_ += '-';
    key_ += random_.pick_popular(kSizes);
  }
  return key_;
}

std::string_view KeyWriter::uuid() {
  const auto high = random_.next();
  const auto low = random_.next();
  return key_ = fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xffff,
                            high & 0xfff, 0x8000 | low >> 50, low & 0xffff'ffff'ffff);
}

std::string_view KeyWriter::sha1() {
  key_.clear();
  for (int word = 0; word < 5; ++word) key_ += fmt::format("{:08x}", random_.next() >> 32);
  return key_;
}

std::string_view KeyWriter::id() {
  constexpr std::uint64_t kYear = 365ULL * 24 * 60 * 60 * 1000;
  const auto millisecond = 15 * kYear - random_.skewed_below(14 * kYear);
  const auto machine = random_.below(1 << 10);
  const auto count = random_.percent(60) ? 0 : random_.skewed_below(1 << 12);
  return key_ = std::to_string(millisecond << 22 | machine << 12 | count);
}

void KeyWriter::add_domain() {
  constexpr std::array kLarge{"example.com", "example.org", "example.net"};
  if (random_.percent(65)) {
    key_ += random_.pick_popular(kLarge);
  } else {
    add_word(words_.nouns, 30);
    key_ += ".example";
  }
}

void KeyWriter::add_code(const Vocabulary::Words& words, std::size_t letters) {
  for (const char letter : random_.pick_popular(words).substr(0, letters))
    key_ += static_cast<char>(letter - 'a' + 'A');
}

void KeyWriter::add_username() {
  constexpr std::size_t kShortest = 3;
  constexpr std::size_t kLongest = 30;
  const std::size_t start = key_.size();
  do {
    key_.resize(start);
    if (random_.percent(5)) {
      add_word(words_.lead_ins);
      add_separator();
    }
    add_stem();
    if (random_.percent(5)) {
      add_separator();
      add_word(words_.sign_offs);
    }
    if (random_.percent(30)) add_username_number();
  } while (key_.size() - start < kShortest || key_.size() - start > kLongest);
}

void KeyWriter::add_stem() {
  const auto shape = random_.below(100);
  if (shape < 36) {  // maria.silva, mariajose_silva
    add_word(words_.given_names, 20);
    if (random_.percent(18)) add_word(words_.given_names);
    add_separator();
    add_word(words_.surnames, 35);
  } else if (shape < 46) {  // msilva, mjsilva
    key_ += random_.pick_popular(words_.given_names).front();
    if (random_.percent(30)) key_ += random_.pick(words_.given_names).front();
    add_separator();
    add_word(words_.surnames, 50);
  } else if (shape < 52) {  // maria, maria_s
    add_word(words_.given_names, 30);
    if (random_.percent(50)) {
      add_separator();
      key_ += random_.pick(words_.surnames).front();
    }
  } else if (shape < 70) {  // sleepy_otter, sleepy_moonotter
    add_word(words_.adjectives);
    add_separator();
    if (random_.percent(35)) add_word(words_.nouns);
    add_word(words_.nouns, 15);
  } else if (shape < 80) {  // pixelfox
    add_word(words_.nouns, 25);
    add_separator();
    add_word(words_.nouns);
  } else {  // korabin
    add_coined_word(random_.percent(70) ? 3 : 2);
  }
}

void KeyWriter::add_coined_word(unsigned syllables) {
  for (unsigned i = 0; i < syllables; ++i) {
    if (i > 0 || random_.percent(85)) key_ += random_.pick_popular(words_.onsets);
    key_ += random_.pick_popular(words_.vowels);
    if (random_.percent(i + 1 == syllables ? 45 : 12)) key_ += random_.pick_popular(words_.codas);
  }
}

// Coined words stand in for the long tail of names that no short list holds.
void KeyWriter::add_word(const Vocabulary::Words& words, unsigned percent_coined) {
  if (random_.percent(percent_coined)) {
    add_coined_word(2);
  } else {
    key_ += random_.pick_popular(words);
  }
}

void KeyWriter::add_separator() {
  if (random_.percent(25)) key_ += random_.pick(std::string_view("___..-"));
}

void KeyWriter::add_username_number() {
  if (random_.percent(12)) key_ += '_';
  const auto shape = random_.below(100);
  if (shape < 20) {
    add_number(2010 - random_.skewed_below(55));
  } else if (shape < 40) {
    add_number((2010 - random_.skewed_below(55)) % 100, 2);
  } else if (shape < 70) {
    add_number(random_.skewed_below(100));
  } else {
    add_number(random_.skewed_below(shape < 90 ? 1000 : 10000));
  }
}

void KeyWriter::add_number(std::uint64_t number, std::size_t width) {
  const std::string digits = std::to_string(number);
  if (digits.size() < width) key_.append(width - digits.size(), '0');
  key_ += digits;
}

}  // namespace memberbench
