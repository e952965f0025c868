#include "benchmarks/results/output/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "benchmarks/results/analysis/advice.h"
#include "benchmarks/results/output/text.h"

namespace memberbench {
namespace {

constexpr std::size_t kWidth = 100;

// A cell ends in its mark or a space, so that the digits line up. An empty one has no figure.
struct Column {
  std::string title;
  std::function<std::string(const StructureResult&)> cell;
};
using Columns = std::vector<Column>;

class Table {
 public:
  explicit Table(const Run& run) : run_(run) {}

  std::string text() const {
    std::string text =
        fmt::format("{}{} keys of mean length {:.1f}: {}\n", caveats(run_),
                    grouped(run_.dataset.keys), run_.dataset.mean_length, run_.dataset.source);
    const std::vector<RowId> shown = sections();
    if (shown.empty()) text += "\n" + render(cost_columns(), true);
    for (const RowId& section : shown) {
      const bool leads = section == shown.front();
      text += "\n" + heading(section) + render(columns(section, leads), leads);
    }
    if (const std::string files = render(file_columns(), false); !files.empty())
      text +=
          "\nSaved: the file's size, and the time from opening it to the first answer\n" + files;
    text += "\n" + notes();
    const auto winners = verdict(run_);
    if (!winners) return text;
    return fmt::format("{}\nVerdict, for {}\n{}\n", text, winners->basis,
                       fmt::join(winners->lines, "\n"));
  }

 private:
  // Returns workloads and thread counts in the order of the rows, but mixed first, with hit and
  // miss in it.
  std::vector<RowId> sections() const {
    std::vector<RowId> found;
    for (const Row& row : run_.rows) {
      const RowId section{"", row.id.workload, "", row.id.threads};
      if (std::ranges::count(found, section) == 0) found.push_back(section);
    }
    const auto mixed = std::ranges::find(found, RowId{"", "mixed", "", 1});
    if (mixed == found.end()) return found;
    std::rotate(found.begin(), mixed, mixed + 1);
    std::erase_if(found, [](const RowId& id) {
      return id.threads == 1 && (id.workload == "hit" || id.workload == "miss");
    });
    return found;
  }

  std::string heading(const RowId& section) const {
    const std::string threads =
        section.threads > 1 ? fmt::format(", {} threads together", section.threads) : "";
    const std::string hits = section.workload == "mixed"
                                 ? fmt::format(" ({:g}% present)", 100 * run_.settings.hit_rate)
                                 : "";
    return fmt::format("{}{}{}: nanoseconds per operation\n", section.workload, hits, threads);
  }

  Columns columns(const RowId& section, bool leads) const {
    Columns all = leads ? cost_columns() : Columns{};
    const auto in_mode = [&](const char* mode) {
      return RowId{"", section.workload, mode, section.threads};
    };
    const auto tail = [&](const char* title, double Percentiles::*field) {
      return row_column(title, in_mode("serial"), [field](const Row& row) {
        return figure(row.percentiles().value_or(Percentiles{}).*field) + " ";
      });
    };
    all.push_back(time_column("serial", in_mode("serial")));
    if (!leads) all.push_back(tail("p50", &Percentiles::p50_ns));
    if (!leads) all.push_back(tail("p99", &Percentiles::p99_ns));
    all.push_back(tail("p99.9", &Percentiles::p999_ns));
    if (!leads) all.push_back(tail("max", &Percentiles::max_ns));
    all.push_back(time_column("loop", in_mode("loop")));
    all.push_back(time_column("batch", in_mode("batch")));
    if (leads && section.workload == "mixed") {
      all.push_back(time_column("hit", {"", "hit", "loop", 1}));
      all.push_back(time_column("miss", {"", "miss", "loop", 1}));
    }
    if (!leads) add_details(all, in_mode("loop"));
    return all;
  }

  void add_details(Columns& all, const RowId& loop) const {
    all.push_back(row_column("tier 2", loop, [](const Row& row) {
      const auto counters = row.counters();
      const auto share = counters.find("second_tier_share");
      return share == counters.end() ? "" : percentage(share->second) + " ";
    }));
    if (loop.threads > 1) {
      all.push_back(row_column(
          "loop M/s", loop, [](const Row& row) { return figure(1e3 / row.time().value) + " "; }));
      all.push_back(row_column("scaling", loop, [this](const Row& row) {
        const Row* alone = run_.find({row.id.structure, row.id.workload, row.id.mode, 1});
        return alone == nullptr ? ""
                                : fmt::format("{:.2f}x ", alone->time().value / row.time().value);
      }));
    }
    if (loop.workload == "churn") {
      all.push_back({"B/key after", [this](const StructureResult& s) {
                       return s.after_churn ? per_key(s.after_churn->memory_bytes) : "";
                     }});
      all.push_back({"FPR after", [](const StructureResult& s) {
                       return s.after_churn && !s.exact ? fpr_cell(s.after_churn->check.fpr) : "";
                     }});
    }
  }

  std::string per_key(Bytes bytes) const {
    if (!bytes) return "";
    return figure(static_cast<double>(*bytes) / static_cast<double>(run_.dataset.keys)) + " ";
  }

  static std::string fpr_cell(const Fpr& fpr) {
    return percentage(fpr.measured().value) + (fpr.misses_target() ? "!" : " ");
  }

  Columns cost_columns() const {
    const auto keys = static_cast<double>(run_.dataset.keys);
    return {{"memory", [](const auto& s) { return byte_size(s.build->memory_bytes) + " "; }},
            {"B/key", [this](const auto& s) { return per_key(s.build->memory_bytes); }},
            {"build",
             [keys](const auto& s) { return figure(s.build->build_seconds * 1e9 / keys) + " "; }},
            {"FPR", [](const auto& s) { return s.exact ? "" : fpr_cell(s.check->fpr); }}};
  }

  Columns file_columns() const {
    return {
        {"file", [](const auto& s) { return s.saved ? byte_size(s.saved->file_bytes) + " " : ""; }},
        {"B/key", [this](const auto& s) { return s.saved ? per_key(s.saved->file_bytes) : ""; }},
        {"open",
         [](const auto& s) { return s.saved ? duration(s.saved->open_seconds * 1e9) + " " : ""; }}};
  }

  Column row_column(const char* title, const RowId& id,
                    const std::function<std::string(const Row&)>& cell) const {
    return {title, [this, id, cell](const StructureResult& s) {
              const Row* row = run_.find({s.name, id.workload, id.mode, id.threads});
              return row == nullptr ? "" : cell(*row);
            }};
  }

  Column time_column(const char* title, const RowId& id) const {
    return row_column(title, id, [this](const Row& row) {
      return figure(row.time().value) + mark(*run_.structure(row.id.structure), row);
    });
  }

  char mark(const StructureResult& structure, const Row& row) const {
    std::vector<const Row*> family;
    for (const StructureResult& rival : run_.structures) {
      const Row* other = run_.find({rival.name, row.id.workload, row.id.mode, row.id.threads});
      if (other != nullptr && rival.family == structure.family &&
          (structure.exact || rival.exact || rival.fpr_target() == structure.fpr_target()))
        family.push_back(other);
    }
    if (row.is_busy()) return '~';
    if (family.size() == 1 || !row.time().has_interval()) return ' ';
    const Row* lowest =
        *std::ranges::min_element(family, {}, [](const Row* each) { return each->time().value; });
    // The lowest is marked by its closest rival.
    Standing shown = Standing::slower;
    for (const Row* rival : &row == lowest ? family : std::vector{&row}) {
      if (rival != lowest) shown = std::max(shown, standing(*rival, *lowest));
    }
    if (shown == Standing::slower) return &row == lowest ? '*' : ' ';
    return shown == Standing::tied ? '=' : '?';
  }

  std::string render(Columns shown, bool leads) const {
    std::vector<const StructureResult*> structures;
    for (const StructureResult& s : run_.structures) {
      if (s.is_ok()) structures.push_back(&s);
    }
    std::erase_if(shown, [&](const Column& column) {
      return std::ranges::all_of(structures,
                                 [&](const auto* s) { return column.cell(*s).empty(); });
    });
    if (shown.empty()) return "";

    std::vector<std::vector<std::string>> lines{{""}};
    for (const Column& column : shown) lines[0].push_back(column.title + " ");
    std::string family;
    for (const StructureResult* s : structures) {
      std::vector<std::string> cells{"  " + s->name};
      for (const Column& column : shown) cells.push_back(column.cell(*s));
      if (!leads && std::ranges::count(cells, "") == std::ssize(shown)) continue;
      std::ranges::replace(cells, std::string(), "- ");
      if (std::exchange(family, s->family) != s->family) lines.push_back({family});
      lines.push_back(cells);
    }
    std::string text = aligned(lines);
    if (text.find('\n') <= kWidth) return text;
    // Too wide: the longest names go on lines of their own.
    constexpr std::size_t kLongName = 20;
    for (std::size_t i = lines.size(); i-- > 0;) {
      if (lines[i].size() > 1 && lines[i][0].size() > kLongName) {
        const std::string name = std::exchange(lines[i][0], "");
        lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(i), {name});
      }
    }
    return aligned(lines);
  }

  std::string notes() const {
    std::string text;
    if (!run_.rows.empty()) {
      const auto rounds = [](const Row& row) { return row.samples.size(); };
      const Row& fewest = *std::ranges::min_element(run_.rows, {}, rounds);
      const Row& most = *std::ranges::max_element(run_.rows, {}, rounds);
      text += fmt::format(
          "Medians of {}{} round{}. {}\n"
          "! FPR above its target.{} build is per key; hit and miss are in loop mode.",
          rounds(fewest) == rounds(most) ? "" : fmt::format("{} to ", rounds(fewest)), rounds(most),
          rounds(most) == 1 ? "" : "s",
          most.time().has_interval()
              ? "* fastest in its family, = tied within 10%, ? too noisy to tell."
              : "It takes 6 to tell which is fastest.",
          run_.is_busy() ? " ~ busy machine." : "");
      if (run_.overhead) {
        text += fmt::format("\nPercentiles include {:.0f} ns for the timer.",
                            run_.overhead->timer.p50_ns);
      }
      text += '\n';
    }
    for (const Floor& floor : run_.floor) {
      text +=
          fmt::format("Floor: a random cache line in {} takes {} ns, or {} ns when prefetched.\n",
                      byte_size(static_cast<double>(floor.bytes)), figure(floor.dependent_ns.value),
                      figure(floor.prefetched_ns.value));
    }
    text += store_notes();
    for (const StructureResult& s : run_.structures) {
      if (s.is_ok()) continue;
      text += fmt::format("{} {}: {}\n", s.status == Status::failed ? "FAILED" : "Skipped", s.name,
                          s.reason);
    }
    return text;
  }

  std::string store_notes() const {
    std::vector<std::vector<std::string>> lines{
        {"", "bare round trip", "p50", "p99", "p99.9", "on disk"}};
    const std::string workload = run_.rows.empty() ? "" : sections().front().workload;
    for (const StructureResult& s : run_.structures) {
      const auto row = std::ranges::find_if(run_.rows, [&](const Row& each) {
        return each.id.structure == s.name && each.counters().contains("round_trip_ns") &&
               each.id.workload == workload;
      });
      if (row == run_.rows.end() || !s.build || !s.build->store) continue;
      const Percentiles tail = row->percentiles().value_or(Percentiles{});
      lines.push_back({"  " + s.name, figure(row->counters().at("round_trip_ns") / 1e3),
                       figure(tail.p50_ns / 1e3), figure(tail.p99_ns / 1e3),
                       figure(tail.p999_ns / 1e3), byte_size(s.build->store->disk_bytes)});
    }
    if (lines.size() == 1) return "";
    return "\nStores, in microseconds. A server on this machine leaves out the network's delay.\n" +
           aligned(lines);
  }

  const Run& run_;
};

}  // namespace

std::string result_table(const Run& run) { return Table(run).text(); }

}  // namespace memberbench
