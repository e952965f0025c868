#include "datasets/key_files/row_reader.h"

#include <algorithm>
#include <new>
#include <optional>

namespace memberbench {
namespace {

// libcsv does not say whether it trimmed a field, but it asks about each byte outside quotes.
struct Edges {
  std::optional<bool> starts_with_space;
  bool ends_with_space = false;
};
thread_local Edges edges;

int is_space(unsigned char byte) {
  edges.ends_with_space = byte == ' ';
  if (!edges.starts_with_space) edges.starts_with_space = byte == ' ';
  return byte == ' ';
}

}  // namespace

RowReader::RowReader(char separator, bool quotes)
    : separator_(separator), quotes_(quotes && separator != kSpaces) {
  csv_init(&parser_, 0);
  csv_set_delim(&parser_, separator);
  csv_set_space_func(&parser_, is_space);
  csv_set_blk_size(&parser_, 1 << 16);
}

bool RowReader::add(std::string_view line, std::size_t number) {
  if (!inside_quotes_) {
    first_line_ = number;
    fields_.clear();
    quoted_text_.clear();
    if (!quotes_ || line.find('"') == std::string_view::npos) {
      split_plainly(line);
      return true;
    }
    unquoted_.clear();
    field_ends_.clear();
    edges = {};
  }
  inside_quotes_ = true;  // until libcsv ends the row
  const std::size_t start = quoted_text_.size();
  quoted_text_.append(line).push_back('\n');
  const std::size_t size = quoted_text_.size() - start;
  if (csv_parse(&parser_, &quoted_text_[start], size, end_field, end_row, this) != size)
    throw std::bad_alloc();
  return !inside_quotes_;
}

void RowReader::split_plainly(std::string_view line) {
  const auto is_separator = [this](char byte) {
    return byte == separator_ || (separator_ == kSpaces && byte == '\t');
  };
  for (const char* start = line.begin();; ++start) {
    const char* end = std::find_if(start, line.end(), is_separator);
    if (separator_ != kSpaces || end != start) fields_.push_back({{start, end}});
    if (end == line.end()) return;
    start = end;
  }
}

void RowReader::end_field(void* text, std::size_t size, void* reader) noexcept {
  auto& self = *static_cast<RowReader*>(reader);
  self.unquoted_.append(static_cast<const char*>(text), size);
  self.field_ends_.push_back(self.unquoted_.size());
  self.fields_.push_back({{}, edges.starts_with_space.value_or(false) || edges.ends_with_space});
  edges = {};
}

void RowReader::end_row(int /*terminator*/, void* reader) noexcept {
  auto& self = *static_cast<RowReader*>(reader);
  self.inside_quotes_ = false;
  for (std::size_t i = 0, start = 0; i < self.fields_.size(); start = self.field_ends_[i++])
    self.fields_[i].text = {self.unquoted_.data() + start, self.field_ends_[i] - start};
}

}  // namespace memberbench
