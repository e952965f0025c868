#include "memberbench/datasets/table_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <tuple>
#include <utility>

#include "memberbench/datasets/csv_reader.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/datasets/key_text.h"

namespace memberbench {
namespace {

constexpr std::size_t kSampleRows = 200;
constexpr std::size_t kMostTitleRows = 30;

std::string as_name(std::string_view text) {
  return std::string(trimmed(folded(text).value_or(std::string(text))));
}

std::vector<std::size_t> places_of(const std::string& column,
                                   const std::vector<std::string>& fields) {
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

std::size_t TableSample::Row::filled() const {
  return fields.size() - std::ranges::count(fields, "");
}

// A tab beside a key is only padding.
std::size_t TableSample::Split::divided_rows() const {
  return std::ranges::count_if(rows, [this](const Row& row) {
    return (delimiter == '\t' ? row.filled() : row.fields.size()) > 1;
  });
}

std::size_t TableSample::Split::rows_of_width(std::size_t width) const {
  return std::ranges::count(rows, width, [](const Row& row) { return row.fields.size(); });
}

std::size_t TableSample::Split::usual_width() const {
  const auto usual = std::ranges::max_element(rows, {}, [this](const Row& row) {
    return std::pair(rows_of_width(row.fields.size()), row.fields.size());
  });
  return usual == rows.end() ? 0 : usual->fields.size();
}

std::size_t TableSample::Split::usually_filled() const {
  std::vector<std::size_t> counts;
  counts.reserve(rows.size());
  for (const Row& row : rows) counts.push_back(row.filled());
  std::ranges::sort(counts);
  return counts.empty() ? 0 : counts[counts.size() / 2];
}

// The first row with the name, unless that is a title which the real header repeats.
const TableSample::Row* TableSample::Split::header_with(const std::string& column) const {
  const Row* alone = nullptr;
  for (std::size_t i = 0; i < std::min(rows.size(), kMostTitleRows + 1); ++i) {
    const Row& row = rows[i];
    if (places_of(column, row.fields).empty()) continue;
    if (row.filled() > 1 || row.fields[0].empty()) {
      return alone == nullptr || row.fields.size() == usual_width() ? &row : alone;
    }
    if (alone == nullptr) alone = &row;
  }
  return alone;
}

TableSample::TableSample(std::string_view start) {
  for (const char delimiter : {',', ';', '\t'}) {
    std::vector<Row>& rows = splits_.emplace_back(Split{delimiter}).rows;
    std::vector<std::string> fields;
    CsvReader reader(
        delimiter, [&](const CsvReader::Field& field) { fields.emplace_back(trimmed(field.text)); },
        [&] {
          Row row{reader.line(), std::exchange(fields, {})};
          if (row.filled() > 0 && rows.size() < kSampleRows) rows.push_back(std::move(row));
        });
    reader.feed(start);
    reader.finish();
  }
}

// Of delimiters that divide every row, as with decimal commas, the right one does so evenly.
const TableSample::Split& TableSample::likeliest() const {
  return *std::ranges::max_element(splits_, {}, [](const Split& split) {
    const std::size_t width = split.usual_width();
    return std::tuple(2 * split.divided_rows() > split.rows.size(), split.rows_of_width(width),
                      width);
  });
}

bool TableSample::looks_like_table() const {
  const Split& split = likeliest();
  return split.divided_rows() > 1 && 2 * split.divided_rows() > split.rows.size();
}

std::string TableSample::column_names() const {
  const Split& split = likeliest();
  if (split.rows.empty()) return "none";
  // Titles fill fewer fields than most rows do; so may a header, by an unnamed column of numbers.
  const std::size_t usual = split.usually_filled();
  const auto header = std::ranges::find_if(split.rows, [&](const Row& row) {
    return row.filled() + (row.fields[0].empty() ? 1 : 0) >= usual;
  });
  constexpr std::size_t kMostNames = 40;
  std::vector<std::string> names;
  for (const std::string& field : header->fields) {
    if (names.size() == kMostNames) return fmt::format("{}, ...", fmt::join(names, ", "));
    if (field.empty()) continue;
    names.push_back(fmt::format("'{}'", field.substr(0, 60)));
    std::ranges::replace(names.back(), '\0', ' ');  // which would end the message
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::optional<TableLayout> TableSample::find(const std::string& column) const {
  const Split* best = nullptr;
  const Row* header = nullptr;
  const auto merit = [](const Split& split, const Row& row) {
    return std::pair(row.fields.size() > 1, split.rows_of_width(row.fields.size()));
  };
  for (const Split& split : splits_) {
    const Row* row = split.header_with(column);
    if (row == nullptr || (best != nullptr && merit(split, *row) <= merit(*best, *header)))
      continue;
    best = &split;
    header = row;
  }

  std::size_t number = 0;
  const char* end = column.data() + column.size();
  // A small number is likely to be somebody's id too, so it is a position before it is a name.
  if (std::from_chars(column.data(), end, number).ptr == end && number >= 1 &&
      number <= likeliest().usual_width()) {
    return TableLayout{likeliest().delimiter, number - 1, 0, likeliest().usual_width()};
  }
  if (best == nullptr) return std::nullopt;
  const bool is_title =
      header->filled() == 1 && !header->fields[0].empty() && likeliest().usually_filled() > 1;
  if (is_title) return std::nullopt;
  const std::vector<std::size_t> places = places_of(column, header->fields);
  if (places.size() > 1) {
    throw InputError(fmt::format("columns {} and {} are both named '{}'; rename one", places[0] + 1,
                                 places[1] + 1, column));
  }
  return TableLayout{best->delimiter, places[0], header->line, header->fields.size()};
}

}  // namespace memberbench
