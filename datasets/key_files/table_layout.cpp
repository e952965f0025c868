#include "datasets/key_files/table_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <tuple>

#include "datasets/input_error.h"
#include "datasets/key_files/line_kinds.h"
#include "datasets/key_files/row_reader.h"
#include "structures/fold_case.h"

namespace memberbench {
namespace {

using Fields = std::vector<std::string>;

constexpr std::size_t kSampleRows = 200;
constexpr std::size_t kMostTitleRows = 30;

// Returns whether a line that a bar, a colon or spaces split reads as several values, and not as
// one key such as a URL, an address with its port, a time or a full name.
bool is_record(char separator, std::string_view line, const Fields& fields) {
  if (fields.size() < 2) return false;
  const std::string& first = fields.front();
  const bool has_count_or_id = is_number(first) != is_number(fields.back());
  if (separator == '|')
    return first.find("://") == first.npos || first.find_first_of("?#") == first.npos;
  if (std::ranges::any_of(fields, is_hash)) return true;
  if (separator == kSpaces) {
    const bool is_aligned = line.find("  ") != line.npos;
    return is_ip_address(first) || is_aligned || (fields.size() == 2 && has_count_or_id);
  }
  const bool is_address_or_time =
      fields.size() > 2 && line.find_first_not_of("0123456789abcdefABCDEF:.[]/+- TZ") == line.npos;
  if (is_address_or_time || is_host(first) || fields[1].starts_with("//")) return false;
  return has_count_or_id || first.find('@') != first.npos || fields.size() >= 5;
}

std::string as_name(std::string_view text) {
  text.remove_prefix(text.size() > 1 && text[0] == '#' ? 1 : 0);
  return fold_case(text).value_or(std::string(trimmed(text)));
}

std::vector<std::size_t> places_of(const std::string& column, const Fields& fields) {
  const std::string wanted = as_name(column);
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] == column) exact.push_back(i);
    if (as_name(fields[i]) == wanted) alike.push_back(i);
  }
  return exact.empty() ? alike : exact;
}

}  // namespace

bool is_common_in_keys(char separator) {
  return separator == '|' || separator == ':' || separator == kSpaces;
}

std::string separator_in_words(char separator) {
  if (separator == kSpaces) return "spaces";
  return separator == '\t' ? "tabs" : fmt::format("'{}'", separator);
}

std::size_t TableSample::Row::filled() const {
  return fields.size() - std::ranges::count(fields, "");
}

void TableSample::Split::read(std::span<const Line> lines, const KeyFile& file) {
  RowReader reader(separator, file.quotes.value_or(true));
  const auto add = [](std::vector<Row>& to, RowReader& from, std::string_view text,
                      std::size_t number) {
    if (!from.add(text, number)) return;
    Row row{{std::string(trimmed(text)), from.first_line()}};
    for (const auto& field : from.fields()) row.fields.emplace_back(trimmed(field.text));
    if (row.filled() > 0) to.push_back(std::move(row));
  };
  for (const Line& line : lines) {
    if (rows.size() == kSampleRows) break;
    const std::string_view text = trimmed(line.text);
    const std::string mark = file.comment.value_or(
        std::string(comment_mark(text, rows.empty()).value_or(std::string_view())));
    if (mark.empty() || !text.starts_with(mark) || reader.is_inside_quotes()) {
      // A comment can end the line only in a list, or where spaces separate the fields.
      const bool cuts = file.comment && (separator == kSpaces || file.column.empty());
      add(rows, reader, cuts ? without_comment(line.text, mark) : line.text, line.number);
    } else if (rows.empty()) {
      RowReader alone(separator, file.quotes.value_or(true));
      add(comments, alone, trimmed(text.substr(mark.size())), line.number);
    }
  }
  const auto usual = std::ranges::max_element(rows, {}, [this](const Row& row) {
    return std::pair(rows_of_width(row.fields.size()), row.fields.size());
  });
  if (usual != rows.end()) usual_width = usual->fields.size();
  is_table = file.separator ? divides_most_rows()
             : is_common_in_keys(separator)
                 ? holds_records()
                 : divides_most_rows() && rows.size() + comments.size() > 1;
}

// A tab beside a key is only padding.
bool TableSample::Split::divides_most_rows() const {
  const std::size_t divided = std::ranges::count_if(rows, [this](const Row& row) {
    return (separator == '\t' ? row.filled() : row.fields.size()) > 1;
  });
  return 2 * divided > rows.size();
}

bool TableSample::Split::holds_records() const {
  std::size_t records = 0;
  bool starts_with_value = false;
  std::set<std::string_view> lines;
  std::set<std::string_view> first_fields;
  for (const Row& row : rows) {
    if (!is_record(separator, row.line.text, row.fields)) continue;
    if (separator == '|' && row.fields.size() != usual_width) continue;
    ++records;
    const std::string& first = row.fields[0];
    starts_with_value |= is_number(first) || is_hash(first) || is_ip_address(first);
    lines.insert(row.line.text);
    first_fields.insert(first);
  }
  // Keys such as "user:1" and "Room 101" share a few first words.
  const bool share_prefixes = 2 * first_fields.size() <= lines.size() || lines.size() == 1;
  return 2 * records > rows.size() && (starts_with_value || !share_prefixes);
}

std::size_t TableSample::Split::rows_of_width(std::size_t width) const {
  return std::ranges::count(rows, width, [](const Row& row) { return row.fields.size(); });
}

std::size_t TableSample::Split::usually_filled() const {
  std::vector<std::size_t> counts;
  counts.reserve(rows.size());
  for (const Row& row : rows) counts.push_back(row.filled());
  std::ranges::sort(counts);
  return counts.empty() ? 0 : counts[counts.size() / 2];
}

// Returns the first row with the name, unless that is a title which the real header repeats.
// Failing that, it returns the last comment above the table that fits as its header.
const TableSample::Row* TableSample::Split::header_with(const std::string& column) const {
  const Row* commented = nullptr;
  for (const Row& row : comments) {
    if (row.fields.size() == usual_width && !places_of(column, row.fields).empty())
      commented = &row;
  }
  const Row* alone = nullptr;
  // Below a commented header, only the first row could be another header.
  const std::size_t candidates = commented == nullptr ? kMostTitleRows + 1 : 1;
  for (const Row& row : std::span(rows).first(std::min(rows.size(), candidates))) {
    if (places_of(column, row.fields).empty()) continue;
    if (row.filled() > 1 || row.fields[0].empty())
      return alone == nullptr || row.fields.size() == usual_width ? &row : alone;
    if (alone == nullptr) alone = &row;
  }
  return alone == nullptr ? commented : alone;
}

TableSample::TableSample(std::span<const Line> lines, const KeyFile& file) {
  for (const char separator : file.separator ? std::string{*file.separator} : ",;\t|: ")
    splits_.emplace_back(Split{separator}).read(lines, file);
}

// Of separators that divide every row, as with decimal commas, the right one does so evenly.
const TableSample::Split& TableSample::likeliest() const {
  return *std::ranges::max_element(splits_, {}, [](const Split& split) {
    const bool is_plausible =
        !is_common_in_keys(split.separator) || (split.separator == '|' && split.is_table);
    return std::tuple(split.is_table, is_plausible, split.rows_of_width(split.usual_width),
                      split.separator == '\t' && split.is_table, split.usual_width);
  });
}

std::optional<char> TableSample::possible_separator() const {
  const auto found = std::ranges::find_if(splits_, [](const Split& split) {
    return split.divides_most_rows() && std::ranges::none_of(split.rows, [](const Row& row) {
             return row.line.text.starts_with('"');
           });
  });
  return found == splits_.end() ? std::nullopt : std::optional(found->separator);
}

std::string TableSample::columns_in_words() const {
  const Split& split = likeliest();
  // Titles fill fewer fields than most rows do. So may a header, if one column has no name.
  const std::size_t usual = split.usually_filled();
  const auto is_full = [&](const Row& row) {
    return row.filled() + (row.fields[0].empty() ? 1 : 0) >= usual;
  };
  std::vector<const Row*> headers;
  if (const auto first = std::ranges::find_if(split.rows, is_full); first != split.rows.end())
    headers.push_back(&*first);
  for (const Row& row : split.comments) {
    if (row.fields.size() == split.usual_width && split.separator != kSpaces)
      headers.push_back(&row);
  }
  for (const Row* header : headers) {
    if (look_like_names(header->fields)) return "the columns " + quoted_names(header->fields);
  }
  return fmt::format("{} column{}", split.usual_width, split.usual_width == 1 ? "" : "s");
}

TableLayout TableSample::by_number(std::size_t column) const {
  const Split& chosen = likeliest();
  for (const Split& rival : splits_) {
    const bool fits_as_well = &rival != &chosen && rival.is_table && rival.separator != ':' &&
                              rival.separator != kSpaces && chosen.separator != '\t' &&
                              rival.rows_of_width(rival.usual_width) == rival.rows.size();
    const bool is_decimal_comma = rival.separator == ',' && chosen.separator == ';';
    if (!fits_as_well || is_decimal_comma) continue;
    throw InputError(
        fmt::format("both {} and {} could separate its fields; choose with --separator",
                    separator_in_words(chosen.separator), separator_in_words(rival.separator)));
  }
  return {.separator = chosen.separator, .column = column - 1, .width = chosen.usual_width};
}

std::optional<TableLayout> TableSample::find(const std::string& column) const {
  std::size_t number = 0;
  const char* end = column.data() + column.size();
  // A small number is likely to be somebody's id too, so it is a position before it is a name.
  if (std::from_chars(column.data(), end, number).ptr == end && number >= 1 &&
      number <= likeliest().usual_width) {
    return by_number(number);
  }

  const Split* best = nullptr;
  const Row* header = nullptr;
  const auto merit = [](const Split& split, const Row& row) {
    return std::pair(row.fields.size() > 1, split.rows_of_width(row.fields.size()));
  };
  for (const Split& split : splits_) {
    if (is_common_in_keys(split.separator) && !split.is_table && splits_.size() > 1) continue;
    const Row* row = split.header_with(column);
    if (row == nullptr || (best != nullptr && merit(split, *row) <= merit(*best, *header)))
      continue;
    best = &split;
    header = row;
  }
  if (best == nullptr) return std::nullopt;
  const bool is_title = header->filled() == 1 && !header->fields[0].empty() &&
                        likeliest().usually_filled() > 1 && likeliest().separator != ':' &&
                        likeliest().separator != kSpaces;
  if (is_title) return std::nullopt;
  const std::vector<std::size_t> places = places_of(column, header->fields);
  if (places.size() > 1) {
    throw InputError(fmt::format("columns {} and {} are both named '{}'; rename one", places[0] + 1,
                                 places[1] + 1, column));
  }
  return TableLayout{.separator = best->separator,
                     .column = places[0],
                     .header_line = header->line.number,
                     .header_is_comment = header->line.number < best->rows.front().line.number,
                     .width = header->fields.size()};
}

}  // namespace memberbench
