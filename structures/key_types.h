#pragma once

// Keys that are not text: digests, UUIDs and 64-bit numbers. These functions make the bytes that
// --key-type makes, so a program can share a saved set with memberset.
//
//   ids.insert(42);
//   ids.contains(*decode_key(KeyType::u64, "0042"));  // true
//   ids.save("ids.mbs", key_form(KeyType::u64));

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "detail/bytes.h"
#include "keys.h"
#include "saved_file.h"

namespace memberbench {

enum class KeyType : std::uint8_t { text, hex, uuid, u64 };

inline constexpr std::array<std::string_view, 4> kKeyTypeNames{"text", "hex", "uuid", "u64"};

inline std::string_view name(KeyType type) {
  return kKeyTypeNames.at(static_cast<std::size_t>(type));
}

// Returns what save() and open() must be told of keys of this type.
inline KeyForm key_form(KeyType type) {
  constexpr std::array kForms{KeyForm::as_given, KeyForm::hex, KeyForm::uuid, KeyForm::u64};
  return kForms.at(static_cast<std::size_t>(type));
}

// Returns the type of the keys in a file of this form.
inline KeyType key_type(KeyForm form) {
  for (const KeyType type : {KeyType::hex, KeyType::uuid, KeyType::u64}) {
    if (key_form(type) == form) return type;
  }
  return KeyType::text;
}

// Returns the number's 8 bytes, most significant first, so that byte order is numeric order.
inline std::string u64_key(std::uint64_t number) { return std::string(KeyView(number)); }

// Returns the number that u64_key() made the key from. The key must have 8 bytes or more.
inline std::uint64_t u64_value(std::string_view key) {
  return __builtin_bswap64(detail::load<std::uint64_t>(key.data()));
}

// Returns a view of an array of bytes, such as a digest or a uuid_t, as a key.
template <std::ranges::contiguous_range Bytes>
  requires(sizeof(std::ranges::range_value_t<Bytes>) == 1)
std::string_view bytes_key(const Bytes& bytes) {
  return KeyView(bytes);
}

namespace detail {

// Removes the prefix if the text has it in either letter case. The prefix must be in lower case.
inline bool remove_prefix(std::string_view& text, std::string_view prefix) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; };
  if (!std::ranges::equal(text.substr(0, prefix.size()), prefix, {}, lower)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Returns whether the text is such as 1.23457E+18.
inline bool has_exponent(std::string_view text) {
  return text.find_first_not_of("0123456789.,eE+-") == text.npos &&
         text.find_first_of("eE") != text.npos && text.front() <= '9' && text.back() <= '9';
}

inline constexpr std::string_view kRounded =
    "has an exponent, so a spreadsheet or the like may have rounded it; export the keys as text";

// Appends a byte for each pair of digits. Returns false if any character is not a hex digit.
inline bool append_hex(std::string_view digits, std::string& key) {
  // A table spares a branch for each digit, which random digits would often mispredict.
  static constexpr auto kValues = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(0xff);
    for (const char* const all : {"0123456789abcdef", "0123456789ABCDEF"}) {
      for (std::uint8_t i = 0; i < 16; ++i) values[static_cast<std::uint8_t>(all[i])] = i;
    }
    return values;
  }();
  const auto value = [&](std::size_t i) { return kValues[static_cast<std::uint8_t>(digits[i])]; };
  unsigned all_bits = digits.size() % 2 == 0 ? 0 : value(digits.size() - 1);
  for (std::size_t i = 0; i + 1 < digits.size(); i += 2) {
    all_bits |= value(i) | value(i + 1);
    key.push_back(static_cast<char>(value(i) << 4 | value(i + 1)));
  }
  return all_bits < 16;
}

inline std::string_view decode_hex(std::string_view text, std::string& key) {
  if (!remove_prefix(text, "0x")) remove_prefix(text, "\\x");  // PostgreSQL writes the second.
  if (text.empty()) return "has no hex digits";
  if (!append_hex(text, key))
    return has_exponent(text) ? kRounded : "has a character that is not a hex digit";
  return text.size() % 2 == 0 ? "" : "has an odd number of hex digits; was a leading zero lost?";
}

inline std::string_view decode_uuid(std::string_view text, std::string& key) {
  constexpr std::string_view kNotUuid =
      "is not a UUID, which is 32 hex digits, alone or in groups of 8-4-4-4-12";
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  if (!remove_prefix(text, "urn:uuid:")) remove_prefix(text, "0x");
  if (text.size() == 36) {
    for (const std::size_t digits : {8U, 4U, 4U, 4U}) {
      if (text[digits] != '-' || !append_hex(text.substr(0, digits), key)) return kNotUuid;
      text.remove_prefix(digits + 1);
    }
  } else if (text.size() != 32) {
    return kNotUuid;
  }
  return append_hex(text, key) ? "" : kNotUuid;
}

inline std::string_view decode_u64(std::string_view text, std::string& key) {
  const int base = remove_prefix(text, "0x") ? 16 : 10;
  const char* const end = text.data() + text.size();
  std::uint64_t number = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, number, base);
  if (stop == end && error == std::errc()) {
    key = u64_key(number);
    return "";
  }
  if (stop == end && !text.empty()) return "is over 18446744073709551615, the largest u64";
  if (has_exponent(text)) return kRounded;
  if (text.empty() || text.find_first_not_of("0123456789.,' ", text.starts_with('-')) != text.npos)
    return "is not a whole number in decimal digits";
  return text.starts_with('-') ? "is negative, and a u64 has no sign"
                               : "has a decimal point or groups of digits; write the digits alone";
}

}  // namespace detail

// Sets `key` to the bytes that the text stands for, and returns an empty view. If the text is not
// of that type, it returns the cause, such as "is negative, and a u64 has no sign".
//
// Letter case, spaces around the text and a 0x before hex digits do not matter. Nor do a number's
// leading zeros, or a UUID's dashes, braces and "urn:uuid:".
[[nodiscard]] inline std::string_view decode_key(KeyType type, std::string_view text,
                                                 std::string& key) {
  key.clear();
  text = trimmed(text);
  if (type == KeyType::hex) return detail::decode_hex(text, key);
  if (type == KeyType::uuid) return detail::decode_uuid(text, key);
  if (type == KeyType::u64) return detail::decode_u64(text, key);
  key = text;
  return "";
}

// Returns the bytes that the text stands for, or nothing if it is not of that type.
inline std::optional<std::string> decode_key(KeyType type, std::string_view text) {
  std::string key;
  if (!decode_key(type, text, key).empty()) return std::nullopt;
  return key;
}

}  // namespace memberbench
