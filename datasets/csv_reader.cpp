#include "memberbench/datasets/csv_reader.h"

#include <algorithm>
#include <new>
#include <optional>
#include <utility>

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

CsvReader::CsvReader(char delimiter, std::function<void(const Field&)> on_field,
                     std::function<void()> on_row)
    : on_field_(std::move(on_field)), on_row_(std::move(on_row)) {
  csv_init(&parser_, CSV_REPALL_NL);
  csv_set_delim(&parser_, delimiter);
  csv_set_space_func(&parser_, is_space);
  csv_set_blk_size(&parser_, 1 << 16);
  edges = {};
}

template <class Callback>
void CsvReader::guarded(Callback callback) noexcept {
  try {
    if (!thrown_) callback();
  } catch (...) {
    thrown_ = std::current_exception();  // it must not unwind through C
  }
}

void CsvReader::end_field(void* text, std::size_t size, void* reader) {
  auto& self = *static_cast<CsvReader*>(reader);
  const Field field{self.column_++,
                    {static_cast<const char*>(text), size},
                    edges.starts_with_space.value_or(false) || edges.ends_with_space};
  edges = {};
  self.lines_in_fields_ += std::ranges::count(field.text, '\n');
  self.guarded([&] { self.on_field_(field); });
}

void CsvReader::end_row(int terminator, void* reader) {
  auto& self = *static_cast<CsvReader*>(reader);
  edges = {};
  const bool ends_crlf = std::exchange(self.last_terminator_, terminator) == '\r' &&
                         terminator == '\n' && self.column_ == 0;
  if (ends_crlf) return;
  self.guarded(std::ref(self.on_row_));
  self.line_ += 1 + std::exchange(self.lines_in_fields_, 0);
  self.column_ = 0;
}

void CsvReader::feed(std::string_view text) {
  const std::size_t taken = csv_parse(&parser_, text.data(), text.size(), end_field, end_row, this);
  if (thrown_) std::rethrow_exception(thrown_);
  if (taken != text.size()) throw std::bad_alloc();
}

bool CsvReader::finish() {
  // Strict only now: until here, a quote inside a field that has none around it is just a quote.
  csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
  const bool closed = csv_fini(&parser_, end_field, end_row, this) == 0;
  if (thrown_) std::rethrow_exception(thrown_);
  return closed;
}

}  // namespace memberbench
