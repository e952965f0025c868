#pragma once

// JSON for the plain parts of the model, in result files and in the workers' messages.

#include <nlohmann/json.hpp>

#include "benchmarks/results/model.h"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& from) { to = from ? json(*from) : json(); }
  static void from_json(const json& from, std::optional<T>& to) {
    to = from.is_null() ? std::nullopt : std::optional(from.get<T>());
  }
};

namespace memberbench {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cache, type, level, size, num_sharing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Context, date, num_cpus, mhz_per_cpu, cpu_scaling_enabled,
                                   caches, load_avg, library_build_type, cpu, architecture,
                                   compiler, flags, simd_target, huge_pages, version, commit,
                                   libraries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dataset, keys, duplicates, mean_length, fingerprint, source,
                                   key_type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Settings, seed, fpr, hit_rate, repetitions,
                                                pass_seconds, rate)

inline void to_json(Json& to, const Estimate& from) {
  to = {{"value", from.value}};
  if (from.has_interval()) to.update({{"low", from.low}, {"high", from.high}});
}
inline void from_json(const Json& from, Estimate& to) {
  to = {from.at("value"), from.value("low", -HUGE_VAL), from.value("high", HUGE_VAL)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Percentiles, p50_ns, p99_ns, p999_ns, max_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Floor, bytes, dependent_ns, prefetched_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Overhead, loop_ns, serial_ns, timer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Omission, name, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowId, structure, workload, mode, threads)
NLOHMANN_JSON_SERIALIZE_ENUM(Status, {{Status::failed, "failed"},
                                      {Status::ok, "ok"},
                                      {Status::skipped, "skipped"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StoreReport, memory_bytes, disk_bytes, settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Build, memory_bytes, peak_build_bytes,
                                                resident_bytes, huge_page_bytes, build_seconds,
                                                store)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Saved, file_bytes, open_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fpr, target, theory, false_positives, trials)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Check, present_checked, false_negatives, fpr)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StructureResult, name, family, description, origin,
                                                exact, capabilities, status, reason, omitted)

// File names and messages may hold any bytes, and JSON only Unicode.
inline std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace memberbench
