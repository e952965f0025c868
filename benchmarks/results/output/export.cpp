#include "benchmarks/results/output/export.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "benchmarks/results/analysis/advice.h"
#include "benchmarks/results/json_types.h"
#include "benchmarks/results/output/text.h"

namespace memberbench {
namespace {

// A spreadsheet runs a cell that starts like a formula, quoted or not, unless ' comes first.
std::string csv_text(const std::string& text) {
  const bool is_formula =
      text.find_first_of("=+-@") == text.find_first_not_of(' ') && !text.empty();
  return fmt::format("\"{}{}\"", is_formula ? "'" : "",
                     absl::StrReplaceAll(text, {{"\"", "\"\""}}));
}

std::string csv(const Run& run) {
  std::string text =
      "structure,family,exact,status,keys,memory_bytes,build_seconds,fpr,"
      "workload,mode,threads,ns,ns_low,ns_high,p50_ns,p99_ns,p999_ns,busy,"
      "file_bytes,open_seconds\n";
  for (const StructureResult& s : run.structures) {
    const std::string structure = fmt::format(
        "{},{},{},{},{},{}", csv_text(s.name), csv_text(s.family), s.exact, name(s.status),
        run.dataset.keys,
        s.is_ok() ? fmt::format("{},{:.5g},{:.5g}",
                                s.build->memory_bytes ? std::to_string(*s.build->memory_bytes) : "",
                                s.build->build_seconds, s.check->fpr.measured().value)
                  : ",,");
    const std::string saved =
        s.saved ? fmt::format("{},{:.5g}", s.saved->file_bytes, s.saved->open_seconds) : ",";
    bool timed = false;
    for (const Row& row : run.rows) {
      if (row.id.structure != s.name) continue;
      const Estimate time = row.time();
      const auto tail = row.percentiles();
      text += fmt::format(
          "{},{},{},{},{:g},{},{},{},{}\n", structure, csv_text(row.id.workload),
          csv_text(row.id.mode), row.id.threads, time.value,
          time.has_interval() ? fmt::format("{:g},{:g}", time.low, time.high) : ",",
          tail ? fmt::format("{},{},{}", tail->p50_ns, tail->p99_ns, tail->p999_ns) : ",,",
          row.is_busy(), saved);
      timed = true;
    }
    if (!timed) text += fmt::format("{},,,,,,,,,,,{}\n", structure, saved);
  }
  return text;
}

std::string markdown(const Run& run) {
  std::string text = fmt::format("{}{} keys: {}\n\n", caveats(run), grouped(run.dataset.keys),
                                 markdown_code(run.dataset.source));
  for (const std::string& line : verdict(run).value_or(RunVerdict{}).lines)
    text += fmt::format("- {}\n", markdown_code(line));

  std::vector<Cells> costs{{"Structure", "Memory", "Build", "FPR", "File", "Open"}};
  std::string absent;
  for (const StructureResult& s : run.structures) {
    if (!s.is_ok()) {
      absent += fmt::format("\n{} {}: {}\n", s.status == Status::failed ? "**Failed**" : "Skipped",
                            markdown_code(s.name), markdown_code(s.reason));
      continue;
    }
    costs.push_back({markdown_code(s.name), byte_size(s.build->memory_bytes),
                     duration(s.build->build_seconds * 1e9),
                     s.exact ? "exact" : percentage(s.check->fpr.measured().value),
                     s.saved ? byte_size(s.saved->file_bytes) : "",
                     s.saved ? duration(s.saved->open_seconds * 1e9) : ""});
  }
  std::vector<Cells> times{{"Row", "Time", "95% interval", "p99"}};
  for (const Row& row : run.rows) {
    const Estimate time = row.time();
    const auto tail = row.percentiles();
    times.push_back(
        {markdown_code(row.id.name()), duration(time.value) + (row.is_busy() ? " (busy)" : ""),
         time.has_interval() ? fmt::format("{} to {}", duration(time.low), duration(time.high))
                             : "",
         tail ? duration(tail->p99_ns) : ""});
  }
  return fmt::format("{}\n{}\n{}{}", text, markdown_table(costs), markdown_table(times), absent);
}

// Returns a line for each row and each rival: a row of the same family, workload and threads, in
// any mode.
std::string ratios(const Run& run) {
  std::string text = "row,rival,speedup\n";
  for (const Row& row : run.rows) {
    for (const Row& rival : run.rows) {
      if (&rival == &row || rival.id.workload != row.id.workload ||
          rival.id.threads != row.id.threads ||
          run.structure(rival.id.structure)->family != run.structure(row.id.structure)->family)
        continue;
      text += fmt::format("{},{},{:g}\n", csv_text(row.id.name()), csv_text(rival.id.name()),
                          ratio(rival, row).value);
    }
  }
  return text;
}

// One figure for a service that tracks figures over commits. Smaller is better in all.
struct Series {
  std::string benchmark;
  const char* measure;
  const char* unit;
  Estimate figure;
};

std::vector<Series> all_series(const Run& run) {
  std::vector<Series> all;
  const auto exactly = [](double value) { return Estimate{value, value, value}; };
  for (const StructureResult& s : run.structures) {
    if (!s.is_ok()) continue;
    if (const Bytes bytes = s.build->memory_bytes)
      all.push_back({s.name, "memory", "bytes", exactly(static_cast<double>(*bytes))});
    if (!s.exact) all.push_back({s.name, "fpr", "share", s.check->fpr.measured()});
    if (s.saved) {
      all.push_back(
          {s.name, "file-size", "bytes", exactly(static_cast<double>(s.saved->file_bytes))});
      if (!run.is_busy())
        all.push_back({s.name, "open", "ns", {s.saved->open_seconds * 1e9, -HUGE_VAL, HUGE_VAL}});
    }
    for (const auto& [row, count] : s.instructions)
      all.push_back({s.name + "/" + row, "instructions", "instructions/op", exactly(count)});
  }
  for (const Row& row : run.rows) {
    // A service would chart a time from a busy machine as a regression.
    if (!row.is_busy()) all.push_back({row.id.name(), "latency", "ns/op", row.time()});
  }
  return all;
}

std::string github_action(const Run& run) {
  Json entries = Json::array();
  for (const Series& each : all_series(run)) {
    entries.push_back(
        {{"name", each.benchmark + " " + each.measure},
         {"unit", each.unit},
         {"value", each.figure.value},
         {"extra", fmt::format("{} keys; {}", grouped(run.dataset.keys), run.context.cpu)}});
    if (each.figure.has_interval())
      entries.back()["range"] = fmt::format("± {:.3g}", (each.figure.high - each.figure.low) / 2);
  }
  return json_text(entries, 1) + '\n';
}

std::string bencher(const Run& run) {
  Json benchmarks = Json::object();
  for (const Series& each : all_series(run)) {
    Json& measure = benchmarks[each.benchmark][each.measure] = {{"value", each.figure.value}};
    if (each.figure.has_interval())
      measure.update({{"lower_value", each.figure.low}, {"upper_value", each.figure.high}});
  }
  return json_text(benchmarks, 1) + '\n';
}

}  // namespace

std::string exported(const Run& run, std::string_view format) {
  if (format == "csv") return csv(run);
  if (format == "ratios") return ratios(run);
  if (format == "markdown") return markdown(run);
  return format == "bencher" ? bencher(run) : github_action(run);
}

}  // namespace memberbench
