#pragma once

// JSON for the parts of the model that result files and the workers' messages have in common.

#include <nlohmann/json.hpp>

#include "memberbench/results/model.h"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& from) { to = from ? json(*from) : json(); }
  static void from_json(const json& from, std::optional<T>& to) {
    to = from.is_null() ? std::nullopt : std::optional(from.get<T>());
  }
};

namespace memberbench {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoreReport, memory_bytes, disk_bytes, settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Build, memory_bytes, peak_build_bytes, resident_bytes,
                                   huge_page_bytes, build_seconds, store)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fpr, target, theory, false_positives, trials)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Check, present_checked, false_negatives, fpr)

// File names and messages may hold any bytes, and JSON only Unicode.
inline std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace memberbench
