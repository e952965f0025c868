#pragma once

// Each gives any bytes to one of our readers. It may refuse them with an InputError; whatever else
// goes wrong throws, or trips a sanitizer.

#include <sys/mman.h>

#include <csignal>
#include <stdexcept>

#include "benchmarks/cli/quantities.h"
#include "benchmarks/results/analysis/advice.h"
#include "benchmarks/results/analysis/compare_times.h"
#include "benchmarks/results/analysis/comparison.h"
#include "benchmarks/results/json.h"
#include "benchmarks/results/output/export.h"
#include "benchmarks/system/posix.h"
#include "datasets/generators/generate.h"
#include "datasets/input_error.h"
#include "datasets/key_files/key_file.h"
#include "structures/options.h"

namespace memberbench::fuzz {

inline void require(bool condition) {
  if (!condition) throw std::logic_error("a reader broke its promise");
}

template <class Read>
void unless_refused(Read read) {
  try {
    read();
  } catch (const InputError&) {
    // That is a right answer to most inputs.
  }
}

inline void keys(std::string_view bytes) {
  std::signal(SIGPIPE, SIG_IGN);
  const Descriptor memory(memfd_create("keys", 0));
  require(write(memory.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  for (KeyFile file :
       {KeyFile{}, KeyFile{.column = "name", .fold_case = true}, KeyFile{.column = "2"},
        KeyFile{.column = "user.name", .quotes = false},
        KeyFile{.column = "2", .separator = ' ', .comment = "#"}, KeyFile{.whole_lines = true},
        KeyFile{.key_type = KeyType::hex}, KeyFile{.key_type = KeyType::uuid},
        KeyFile{.column = "id", .column_is_optional = true, .key_type = KeyType::u64}}) {
    file.path = "/proc/self/fd/" + std::to_string(memory.get());
    unless_refused([&] {
      Reading reading;
      const KeyList list = read_queries(file, reading);
      require(list.size() == reading.keys && reading.keys > 0);
      for (const std::string_view key : list.span().views()) {
        require(!key.empty() && key.size() <= kMaxKeyLength);
        require(file.key_type == KeyType::text
                    ? key.find_first_of("\r\n") == std::string_view::npos && key[0] != ' '
                    : key.size() == list[0].size());
      }
    });
  }
}

inline void sizes(std::string_view text) {
  unless_refused([&] { require(parse_key_count(text) - 1 < kMaxKeys); });
  unless_refused([&] { require(parse_byte_size(text) > 0); });
  unless_refused([&] { require(parse_nanoseconds(text) > 0); });
}

inline void results(std::string_view text) {
  unless_refused([&] {
    const Run run = parse_result(text);
    for (const std::string_view format : kExportFormats)
      unless_refused([&] { exported(run, format); });
    for (const Limits& limits :
         {Limits{}, Limits{.max_memory = 1, .max_fpr = 1e-9, .max_p99_ns = 1, .hit_rate = 0.3}}) {
      unless_refused([&] { recommendation(run, limits); });
    }
    Comparison comparison = compare_costs(run, run);
    compare_times(run, run, kDefaultThreshold, comparison);
    require(!comparison.text().empty() && !comparison.markdown().empty());
  });
}

}  // namespace memberbench::fuzz
