#include "memberbench/datasets/key_file.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "memberbench/datasets/absent_keys.h"
#include "memberbench/datasets/csv_reader.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/datasets/key_text.h"
#include "memberbench/datasets/seen_keys.h"
#include "memberbench/datasets/table_layout.h"
#include "memberbench/datasets/text_source.h"
#include "memberbench/structures/options.h"

namespace memberbench {
namespace {

constexpr std::size_t kLargestField = 16 << 20;
constexpr std::string_view kTooLong = "is longer than the limit of 65,535 bytes a key";

bool is_named_as_table(const std::string& path) {
  std::filesystem::path name = absl::AsciiStrToLower(path);
  if (name.extension() == ".gz") name = name.stem();
  return name.extension() == ".csv" || name.extension() == ".tsv";
}

class KeyReader {
 public:
  KeyReader(const KeyFile& file, Reading& reading, std::function<void(std::string_view)> on_key)
      : file_(file), reading_(reading), on_key_(std::move(on_key)), source_(file.path) {}

  void read() {
    const std::string_view start = source_.next();
    if (const auto layout = layout_of(start)) {
      read_table(start, *layout);
    } else {
      read_lines(start);
    }
    if (reading_.keys == 0) source_.refuse("there are no keys in it");
  }

 private:
  [[noreturn]] void refuse(std::size_t line, std::string_view cause) const {
    source_.refuse(fmt::format("line {} {}", line, cause));
  }

  std::optional<TableLayout> layout_of(std::string_view start) const {
    if (file_.whole_lines || trimmed(start).empty()) return std::nullopt;
    const TableSample sample(start);
    const bool is_table = sample.looks_like_table() || is_named_as_table(file_.path);
    if (file_.column.empty()) {
      if (!is_table) return std::nullopt;
      source_.refuse(fmt::format(
          "this looks like a table with the columns {}; choose one with --column, or give "
          "--whole-lines if each line is a key",
          sample.column_names()));
    }
    std::optional<TableLayout> layout;
    try {
      layout = sample.find(file_.column);
    } catch (const InputError& error) {
      source_.refuse(error.what());
    }
    if (file_.column_is_optional && !is_table) {
      // A list may well hold the column's name as a key. Only its first line can be a header.
      const bool has_header = layout && (layout->header_line == 1 || layout->width > 1);
      return has_header ? layout : std::nullopt;
    }
    if (layout) return layout;
    source_.refuse(fmt::format("it has no column '{}'; its columns are {}", file_.column,
                               sample.column_names()));
  }

  void read_lines(std::string_view block) {
    std::string line;
    std::size_t number = 1;
    const auto is_break = [](char byte) { return byte == '\n' || byte == '\r'; };
    char last_break = '\0';
    for (; !block.empty(); block = source_.next()) {
      for (const char* at = block.begin(); at != block.end();) {
        const char* end = std::find_if(at, block.end(), is_break);
        line.append(at, end);
        if (line.size() > 2 * kMaxKeyLength) refuse(number, kTooLong);
        if (end == block.end()) break;
        if (!line.empty() || last_break != '\r' || *end != '\n') take(line, false, number++);
        line.clear();
        last_break = *end;
        at = end + 1;
      }
    }
    if (!line.empty()) take(line, false, number);
  }

  void read_table(std::string_view block, const TableLayout& layout) {
    reading_.column =
        fmt::format("column {}, {}", layout.column + 1,
                    layout.header_line == 0 ? "with no header"
                                            : fmt::format("below line {}", layout.header_line));
    bool has_key = false;
    CsvReader reader(
        layout.delimiter,
        [&](const CsvReader::Field& field) {
          if (reader.line() <= layout.header_line) return;
          if (field.column >= layout.width && !trimmed(field.text).empty()) {
            refuse(reader.line(),
                   fmt::format("has more than the table's {} fields; is a quote missing?",
                               layout.width));
          }
          if (field.column != layout.column) return;
          if (trimmed(field.text).find_first_of("\r\n") != std::string_view::npos)
            refuse(reader.line(), "has a line break inside its key; is a quote missing?");
          take(field.text, field.was_padded, reader.line());
          has_key = true;
        },
        [&] {
          reading_.blank_rows +=
              !std::exchange(has_key, false) && reader.line() > layout.header_line;
        });
    for (; !block.empty(); block = source_.next()) {
      reader.feed(block);
      if (reader.held_bytes() > kLargestField)
        refuse(reader.line(), "has a field of over 16 MiB, or a quote that is never closed");
    }
    if (!reader.finish()) refuse(reader.line(), "has a quote that is never closed");
  }

  void take(std::string_view text, bool was_padded, std::size_t line) {
    std::string_view key = trimmed(text);
    was_padded |= key.size() != text.size();
    std::optional<std::string> plain;
    if (file_.fold_case && key.size() <= kMaxKeyLength) {
      plain = folded(key);
      if (!plain) refuse(line, "is not UTF-8, which --fold-case needs; save the file as UTF-8");
      key = trimmed(*plain);
    }
    if (key.size() > kMaxKeyLength) refuse(line, kTooLong);
    if (key.empty()) {
      ++reading_.blank_rows;
      return;
    }
    ++reading_.keys;
    reading_.trimmed_rows += was_padded;
    reading_.shortest = std::min(reading_.shortest, key.size());
    reading_.longest = std::max(reading_.longest, key.size());
    on_key_(key);
  }

  const KeyFile& file_;
  Reading& reading_;
  std::function<void(std::string_view)> on_key_;
  TextSource source_;
};

}  // namespace

KeySet read_key_set(const KeyFile& file, std::uint64_t seed, Reading& reading) {
  KeySet set;
  set.source =
      file.path == "-" ? "standard input" : std::filesystem::path(file.path).filename().string();
  SeenKeys seen;
  KeyList batch;
  const auto keep_new = [&] {
    seen.add_all(batch.span(), [&](std::string_view key) { set.present.push_back(key); });
    batch.clear();
  };
  KeyReader(file, reading, [&](std::string_view key) {
    batch.push_back(key);
    if (batch.size() == SeenKeys::kBatch) keep_new();
  }).read();
  keep_new();
  set.duplicates = reading.keys - set.present.size();
  derive_absent_keys(set, seen, seed);
  return set;
}

KeyList read_queries(const KeyFile& file, Reading& reading) {
  KeyList queries;
  KeyReader(file, reading, [&](std::string_view key) { queries.push_back(key); }).read();
  return queries;
}

}  // namespace memberbench
