#include "benchmarks/worker/messages.h"

#include "benchmarks/results/json_types.h"

namespace memberbench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SharedData, present, absent, streams, key_width)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Servers, urls, room)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildRequest, contender, data, stride, fpr, seed, servers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckRequest, after_churn, after_signup)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassRequest, workload, mode, threads, seconds, refill_seconds,
                                   cpu_turn, rate, counts_instructions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Histogram, counts, max_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pass, operations, seconds, cpu_seconds, cpu_share, latencies,
                                   counters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SaveRequest, folder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SaveOutcome, saved, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Released, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Exclusion, status, reason)

void to_json(Json& /*to*/, const ReleaseRequest& /*from*/) {}
void from_json(const Json& /*from*/, ReleaseRequest& /*to*/) {}

namespace {

template <std::size_t kIndex = 0>
Message alternative(std::size_t index, const Json& body) {
  if constexpr (kIndex + 1 < std::variant_size_v<Message>) {
    if (index != kIndex) return alternative<kIndex + 1>(index, body);
  }
  return body.get<std::variant_alternative_t<kIndex, Message>>();
}

}  // namespace

std::string encode(const Message& message) {
  const Json body = std::visit([](const auto& each) { return Json(each); }, message);
  return json_text(Json::array({message.index(), body}));
}

Message decode(std::string_view line) {
  const Json json = Json::parse(line);
  return alternative(json.at(0), json.at(1));
}

}  // namespace memberbench
