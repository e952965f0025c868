#include "memberbench/datasets/key_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "memberbench/datasets/absent_keys.h"
#include "memberbench/datasets/seen_keys.h"
#include "memberbench/datasets/text_source.h"
#include "memberbench/structures/options.h"

namespace memberbench {
namespace {

std::string_view trimmed(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return line.substr(first, line.find_last_not_of(" \t") + 1 - first);
}

void for_each_key(const std::string& path, const std::function<void(std::string_view)>& on_key) {
  TextSource source(path);
  std::string line;
  std::size_t number = 1;
  bool any = false;
  const auto end_line = [&] {
    const std::string_view key = trimmed(line);
    if (!key.empty()) on_key(key);
    any |= !key.empty();
    line.clear();
    ++number;
  };
  const auto is_break = [](char byte) { return byte == '\n' || byte == '\r'; };
  char last_break = '\0';
  for (std::string_view block = source.next(); !block.empty(); block = source.next()) {
    for (const char* at = block.begin(); at != block.end();) {
      const char* end = std::find_if(at, block.end(), is_break);
      line.append(at, end);
      if (line.size() > kMaxKeyLength &&
          (line.size() > 2 * kMaxKeyLength || trimmed(line).size() > kMaxKeyLength)) {
        source.refuse(
            fmt::format("line {} is longer than the limit of 65,535 bytes a key", number));
      }
      if (end == block.end()) break;
      if (!line.empty() || last_break != '\r' || *end != '\n') end_line();
      last_break = *end;
      at = end + 1;
    }
  }
  end_line();
  if (!any) source.refuse("there are no keys in it");
}

}  // namespace

KeySet read_key_set(const std::string& path, std::uint64_t seed) {
  KeySet set;
  set.source = path == "-" ? "standard input" : std::filesystem::path(path).filename().string();
  SeenKeys seen;
  KeyList batch;
  std::size_t read = 0;
  const auto keep_new = [&] {
    seen.add_all(batch.span(), [&](std::string_view key) { set.present.push_back(key); });
    read += batch.size();
    batch.clear();
  };
  for_each_key(path, [&](std::string_view key) {
    batch.push_back(key);
    if (batch.size() == SeenKeys::kBatch) keep_new();
  });
  keep_new();
  set.duplicates = read - set.present.size();
  derive_absent_keys(set, seen, seed);
  return set;
}

KeyList read_queries(const std::string& path) {
  KeyList queries;
  for_each_key(path, [&](std::string_view key) { queries.push_back(key); });
  return queries;
}

}  // namespace memberbench
