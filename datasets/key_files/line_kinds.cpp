#include "datasets/key_files/line_kinds.h"

#include <arpa/inet.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>
#include <vector>

#include "structures/keys.h"

namespace memberbench {
namespace {

// std::regex recurses for each byte that it matches, so it sees only the start of a text.
bool starts_like(std::string_view text, const std::regex& pattern) {
  text = text.substr(0, 500);
  return std::regex_search(text.begin(), text.end(), pattern,
                           std::regex_constants::match_continuous);
}

bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }
bool is_digit(unsigned char byte) { return std::isdigit(byte) != 0; }
bool is_hex_digit(unsigned char byte) { return std::isxdigit(byte) != 0; }

}  // namespace

bool is_number(std::string_view field) {
  return !field.empty() && std::ranges::all_of(field, is_digit);
}

bool is_hash(std::string_view field) {
  return field.size() >= 32 && std::ranges::all_of(field, is_hex_digit);
}

bool is_ip_address(std::string_view field) {
  const std::string address(field.substr(0, field.find('/')));
  in6_addr parsed{};
  return inet_pton(AF_INET, address.c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, address.c_str(), &parsed) == 1;
}

bool is_host(std::string_view text) {
  static const std::regex kDomain(R"([\w*.-]+\.[a-zA-Z][\w-]+\.?$)");
  return is_ip_address(text) || starts_like(text, kDomain);
}

bool look_like_names(std::span<const std::string> fields) {
  static const std::regex kUsualName(
      R"(\D*(name|user|mail|key|url|domain|host|hash|address|word|login|date)\D*$|(\D*_)?i[dp]$)",
      std::regex::icase);
  const auto is_data = [](const std::string& field) {
    return is_digit(field[0]) || is_hash(field) || field.find_first_of("@/") != std::string::npos;
  };
  return std::ranges::none_of(fields, is_data) && std::ranges::any_of(fields, [](const auto& each) {
           return starts_like(each, kUsualName);
         });
}

std::string quoted_names(std::span<const std::string> names) {
  constexpr std::size_t kMostNames = 40;
  std::vector<std::string> quoted;
  for (const std::string& name : names) {
    if (quoted.size() == kMostNames) return fmt::format("{}, ...", fmt::join(quoted, ", "));
    if (name.empty()) continue;
    quoted.push_back(fmt::format("'{}'", name.substr(0, 60)));
    std::ranges::replace(quoted.back(), '\0', ' ');  // A NUL would end the message.
  }
  return fmt::to_string(fmt::join(quoted, ", "));
}

std::optional<std::string_view> comment_mark(std::string_view line, bool is_first) {
  for (const std::string_view mark : {"#", "//", ";", "!", "--", "%"}) {
    if (line.starts_with(mark)) {
      const std::size_t text = line.find_first_not_of(mark);
      if (text == std::string_view::npos) return is_first ? std::optional(mark) : std::nullopt;
      const bool has_words = is_first && line.find(' ') != std::string_view::npos && mark == "#" &&
                             line.find_first_of(",;\t#", text) == std::string_view::npos;
      if (is_blank(line[text]) || has_words) return mark;
    }
    if (!is_first) break;
  }
  return std::nullopt;
}

std::string_view without_comment(std::string_view line, std::string_view prefix) {
  for (std::size_t at = 0; !prefix.empty() && (at = line.find(prefix, at)) != line.npos; ++at) {
    if (at == 0 || is_blank(line[at - 1])) return trimmed(line.substr(0, at));
  }
  return line;
}

bool is_table_rule(std::string_view line) {
  // The bytes above 127 are those of Unicode's box-drawing characters.
  const auto is_drawn = [](char byte) {
    return std::string_view("-+|=: \t").find(byte) != std::string_view::npos || (byte & 0x80) != 0;
  };
  return (line.find("---") != line.npos || line.find("───") != line.npos) &&
         std::ranges::all_of(line, is_drawn);
}

bool is_row_count(std::string_view line) {
  return line.starts_with('(') && (line.ends_with(" rows)") || line.ends_with(" row)")) &&
         is_number(line.substr(1, line.find(' ') - 1));
}

// A key may hold any bytes, so a few odd ones prove nothing. Random bytes are a ninth control
// characters, and small integers and UTF-16 are a quarter NULs or more.
bool looks_binary(std::string_view start) {
  std::size_t nuls = 0;
  std::size_t controls = 0;
  std::size_t line_breaks = 0;
  for (const char byte : start) {
    const bool is_break = byte == '\n' || byte == '\r';
    nuls += byte == '\0';
    line_breaks += is_break;
    controls += byte > '\0' && byte < ' ' && byte != '\t' && !is_break;
  }
  constexpr std::size_t kFew = 3;
  const bool nuls_end_the_keys = line_breaks <= 1;
  return (controls > kFew && controls > start.size() / 20) ||
         (nuls > kFew && (nuls > start.size() / 5 || nuls_end_the_keys));
}

// A list may start with a key such as "[admin]", "{tag}" or "[2001:db8::1]".
bool looks_like_json(std::string_view start) {
  static const std::regex kObject(R"((\[\s*)*\{\s*"(\\.|[^"\\])*"\s*:)");
  static const std::regex kArray(R"((\[\s*)+("(\\.|[^"\\])*"\s*[,\]]|(-?\d+|null)\s*,))");
  return starts_like(trimmed(start), kObject) || starts_like(trimmed(start), kArray);
}

std::optional<std::string_view> foreign_format(std::string_view line) {
  static const std::array<std::pair<std::regex, std::string_view>, 4> kFormats{{
      {std::regex(R"(\[Adblock|(@@)?\|\|[\w*-]+\.)"), "an ad blocker's filter rules"},
      {std::regex(R"((address|server|local)=/|local-(zone|data):|\$TTL\s|\S+\s+(IN\s+)?CNAME\s)"),
       "a DNS server's settings"},
      {std::regex(R"(<(!doctype\s|\?xml\s|html[\s>]))", std::regex::icase), "HTML or XML"},
      {std::regex(R"(INSERT INTO .*VALUES|CREATE TABLE .*\(|COPY .* FROM stdin)"), "an SQL dump"},
  }};
  for (const auto& [pattern, name] : kFormats) {
    if (starts_like(line, pattern)) return name;
  }
  return std::nullopt;
}

}  // namespace memberbench
