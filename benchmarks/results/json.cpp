#include "benchmarks/results/json.h"

#include <fmt/ranges.h>

#include "benchmarks/results/analysis/advice.h"
#include "benchmarks/results/json_types.h"

namespace memberbench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CurvePoint, curve, structure, x, bits_per_key, fpr)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Curves, context, capacity, target, pooled, points, omitted)

namespace {

Json fpr_json(const Fpr& fpr) {
  Json json = fpr;
  const Estimate measured = fpr.measured();
  json.update({{"measured", measured.value}, {"low", measured.low}, {"high", measured.high}});
  return json;
}

Json check_json(const Check& check) {
  Json json = check;
  json["fpr"] = fpr_json(check.fpr);
  return json;
}

// A figure that could not be had is left out.
Json without_nulls(const Json& object) {
  Json kept = Json::object();
  for (const auto& [name, value] : object.items()) {
    if (!value.is_null()) kept[name] = value.is_object() ? without_nulls(value) : value;
  }
  return kept;
}

Json structure_json(const StructureResult& result) {
  Json json = result;
  if (result.build) json.update(without_nulls(*result.build));
  if (result.check) json.update(check_json(*result.check));
  if (result.saved) json.update(*result.saved);
  if (!result.instructions.empty()) json["instructions"] = result.instructions;
  if (result.after_churn) {
    json["after_churn"] = check_json(result.after_churn->check);
    json["after_churn"].update(without_nulls({{"memory_bytes", result.after_churn->memory_bytes}}));
  }
  return json;
}

// Five significant digits: the rest is noise, and would double the file.
double rounded(double value) { return std::stod(fmt::format("{:.5g}", value)); }

Json row_json(const Row& row, std::size_t index) {
  Json json = row.id;
  json.update({{"name", row.id.name()},
               {"run_name", row.id.name()},
               {"family_index", index},
               {"per_family_instance_index", 0},
               {"repetitions", row.samples.size()},
               {"time_unit", "ns"}});
  return json;
}

Json repetition_json(Json json, const Sample& sample, std::size_t round) {
  json.update({{"run_type", "iteration"},
               {"repetition_index", round},
               {"iterations", sample.iterations},
               {"real_time", rounded(sample.real_time)},
               {"cpu_time", rounded(sample.cpu_time)},
               {"cpu_share", rounded(sample.cpu_share)}});
  json.update(sample.counters);
  if (sample.reference_time) json["reference_time"] = rounded(*sample.reference_time);
  if (!sample.latencies.counts.empty()) json.update(sample.latencies.percentiles());
  return json;
}

Json median_json(Json json, const Row& row) {
  const Estimate time = row.time();
  json.update({{"name", row.id.name() + "_median"},
               {"run_type", "aggregate"},
               {"aggregate_name", "median"},
               {"aggregate_unit", "time"},
               {"iterations", row.samples.size()},
               {"real_time", rounded(time.value)},
               {"cpu_time", rounded(row.median_of(&Sample::cpu_time).value)},
               {"busy", row.is_busy()},
               {"items_per_second", rounded(1e9 / time.value)}});
  if (time.has_interval())
    json.update({{"real_time_low", rounded(time.low)}, {"real_time_high", rounded(time.high)}});
  json.update(row.counters());
  if (const auto percentiles = row.percentiles()) json.update(*percentiles);
  return json;
}

}  // namespace

std::string curves_json(const Curves& curves) {
  Json json = curves;
  json["schema_version"] = kSchemaVersion;
  for (Json& point : json["points"]) point["fpr"] = fpr_json(point["fpr"]);
  return json_text(json, 1) + '\n';
}

std::string result_json(const Run& run) {
  Json head{{"schema_version", kSchemaVersion}, {"partial", run.partial},
            {"context", run.context},           {"dataset", run.dataset},
            {"settings", run.settings},         {"floor", run.floor},
            {"overhead", run.overhead},         {"busy", run.is_busy()},
            {"structures", Json::array()}};
  if (const auto winners = verdict(run))
    head["verdict"] = {{"basis", winners->basis}, {"lines", winners->lines}};
  for (const StructureResult& result : run.structures) {
    head["structures"].push_back(structure_json(result));
  }

  std::vector<std::string> rows;
  for (std::size_t i = 0; i < run.rows.size(); ++i) {
    const Row& row = run.rows[i];
    const Json common = row_json(row, i);
    for (std::size_t round = 0; round < row.samples.size(); ++round) {
      rows.push_back(json_text(repetition_json(common, row.samples[round], round)));
    }
    rows.push_back(json_text(median_json(common, row)));
  }

  // The rows go last and one to a line, so that the file can be read with head and grep.
  std::string text = json_text(head, 1);
  text.resize(text.rfind('\n'));
  return fmt::format("{},\n \"benchmarks\": [\n  {}\n ]\n}}\n", text, fmt::join(rows, ",\n  "));
}

}  // namespace memberbench
