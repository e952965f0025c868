#include <fmt/format.h>

#include <climits>
#include <set>

#include "benchmarks/results/json.h"
#include "benchmarks/results/json_types.h"
#include "benchmarks/results/output/text.h"
#include "datasets/input_error.h"
#include "datasets/key_files/text_source.h"

namespace memberbench {
namespace {

constexpr std::size_t kLargestFile = 512 << 20;

void require(bool condition, const char* what) {
  if (!condition) throw InputError(fmt::format("it is not a result of run_bench: {}", what));
}

// Whatever the library converts or copies later is then of a range and a depth that it can take.
void check_ranges(Json& json, int depth = 0) {
  require(depth < 16, "it is nested too deeply");
  if (json.is_string()) json = printable(json);
  if (json.is_number()) {
    const double number = json;
    require(number >= 0 && number < 1e15, "a number is negative or too large");
    if (number > INT_MAX) json = static_cast<std::uint64_t>(number);
  }
  if (json.is_object()) {
    for (const auto& [name, member] : json.items()) {
      if (name != "seed" || !member.is_number_unsigned()) check_ranges(member, depth + 1);
    }
  } else if (json.is_array()) {
    for (Json& element : json) check_ranges(element, depth + 1);
  }
}

// The library reads 1.5, true or 2^32 + 1 as the int 1, and any word as a status. Such a value
// shows itself by not being written back as it was.
template <class T>
T exactly(const Json& json) {
  T value = json;
  for (const Json& change : Json::diff(value, json))
    require(change["op"] != "replace", "a field has a value of the wrong kind");
  return value;
}

double positive(const Json& json) {
  require(json.get<double>() >= 1e-6, "a time or a count is not positive");
  return json;
}

Dataset read_dataset(Json json) {
  json.emplace("key_type", Dataset().key_type);  // Releases up to 0.3.0 had only text.
  return exactly<Dataset>(json);
}

Check read_check(const Json& json) {
  const auto check = exactly<Check>(json);
  require(check.fpr.trials > 0 && check.fpr.trials < 1e12 &&
              check.fpr.false_positives <= check.fpr.trials && check.fpr.target < 1 &&
              check.false_negatives <= check.present_checked,
          "a false-positive count is impossible");
  return check;
}

StructureResult read_structure(Json json) {
  auto result = exactly<StructureResult>(json);
  require(json.contains("name") && json.contains("exact") && json.contains("status"),
          "a structure lacks its name, exactness or status");
  if (!result.is_ok()) return result;
  Build& build = result.build.emplace(exactly<Build>(json));
  require(json.contains("build_seconds") && (build.memory_bytes || build.store),
          "a structure lacks its memory or its build time");
  // Releases up to 0.2.0 wrote 0 for a store's memory where they could not tell it.
  if (build.store && build.memory_bytes == 0) build.memory_bytes.reset();
  result.check = read_check(json);
  if (json.contains("file_bytes") || json.contains("open_seconds"))
    result.saved = exactly<Saved>(json);
  if (const Json& after = json["after_churn"]; !after.is_null())
    result.after_churn = {exactly<Build>(after).memory_bytes, read_check(after)};
  for (const auto& [row, count] : json["instructions"].items())
    result.instructions[printable(row)] = positive(count);
  return result;
}

void read_rows(const Json& entries, Run& run) {
  std::set<std::string> names;
  std::set<std::string> measured;
  for (const StructureResult& result : run.structures) {
    require(names.insert(result.name).second, "a name comes twice");
    if (result.is_ok()) measured.insert(result.name);
  }
  for (const Json& entry : entries) {
    const auto id = exactly<RowId>(entry);
    require(id.threads > 0, "a row has no threads");
    require(measured.contains(id.structure), "a row belongs to no structure");
    if (run.rows.empty() || run.rows.back().id != id) run.rows.push_back({.id = id});
    Row& row = run.rows.back();
    if (entry.at("run_type") == "iteration") {
      Sample& sample = row.samples.emplace_back();
      sample.real_time = positive(entry.at("real_time"));
      sample.cpu_time = entry.at("cpu_time");
      sample.cpu_share = entry.value("cpu_share", 1.0);
      if (entry.contains("reference_time"))
        sample.reference_time = positive(entry.at("reference_time"));
    } else if (entry.contains("p50_ns")) {
      row.saved_percentiles = entry.get<Percentiles>();
    }
    require(!row.samples.empty(), "a row has no rounds");
  }
}

// Releases up to 0.2.0 wrote no CPU share, but one thread's CPU time shows it. A contender may also
// be waiting of its own accord, so this counts only if a second one lost its CPU too.
void infer_cpu_shares(Run& run) {
  std::vector<Row> rows = run.rows;
  std::set<std::string> starved;
  for (Row& row : rows) {
    if (row.id.threads > 1 || run.structure(row.id.structure)->build->store) continue;
    for (Sample& sample : row.samples) sample.cpu_share = sample.cpu_time / sample.real_time;
    if (row.is_busy()) starved.insert(row.id.structure);
  }
  if (starved.size() > 1) run.rows = rows;
}

Run read_run(Json json) {
  if (json.at("schema_version").get<double>() > kSchemaVersion)
    throw InputError("a newer memberbench wrote it; read it with that one");
  check_ranges(json);
  if (json.contains("points"))
    throw InputError("it holds the curves of 'run_bench fpr', which only the report can show");
  Run run{.partial = json.at("partial"),
          .context = exactly<Context>(json.at("context")),
          .dataset = read_dataset(json.at("dataset")),
          .settings = exactly<Settings>(json.at("settings")),
          .floor = json.at("floor")};
  require(run.dataset.keys > 0, "it has no keys");
  require(run.settings.fpr < 1 && run.settings.hit_rate <= 1, "a rate is over 1");
  for (const Json& structure : json.at("structures"))
    run.structures.push_back(read_structure(structure));
  read_rows(json.at("benchmarks"), run);
  if (!json.contains("busy")) infer_cpu_shares(run);
  return run;
}

}  // namespace

Run parse_result(std::string_view text) {
  try {
    return read_run(Json::parse(text));
  } catch (const Json::parse_error&) {
    throw InputError("it is cut short, or is not JSON");
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(
        fmt::format("it is not a result of run_bench: {:.100}", cause.substr(cause.find(' ') + 1)));
  }
}

Run read_result(const std::string& path) {
  TextSource source(path);
  std::string text;
  for (std::string_view block = source.next(); !block.empty(); block = source.next()) {
    if (text.size() > kLargestFile) source.refuse("it is over the limit of 512 MiB for a result");
    text += block;
  }
  try {
    return parse_result(text);
  } catch (const InputError& error) {
    source.refuse(error.what());
  }
}

}  // namespace memberbench
