#include "memberbench/harness/checks.h"

#include <algorithm>
#include <array>

namespace memberbench {
namespace {

constexpr std::size_t kChunk = 1024;

std::size_t count_found(const Subject& subject, const Contender& contender, Keys keys) {
  std::array<bool, kChunk> singly{};
  subject.look_up({.keys = keys, .answers = singly});
  if (contender.capabilities.batch) {
    std::array<bool, kChunk> batched{};
    subject.look_up_batch(keys, batched);
    if (singly != batched) throw std::runtime_error("its batch and single lookups disagree");
  }
  return std::ranges::count(singly, true);
}

struct Tally {
  std::uint64_t asked = 0;
  std::uint64_t found = 0;
};

// Chunks start small, so that even a scan of many keys stops in time.
Tally ask_all(const Subject& subject, const Contender& contender, KeySpan keys,
              std::size_t stride) {
  Tally tally;
  std::vector<std::string_view> chunk;
  const auto start = Clock::now();
  for (std::size_t next = 0; next < keys.size() && !too_slow_to_finish(start, tally.asked);
       chunk.clear()) {
    const std::size_t size = std::min<std::size_t>(tally.asked / 4 + 1, kChunk);
    for (; next < keys.size() && chunk.size() < size; next += stride) chunk.push_back(keys[next]);
    tally.found += count_found(subject, contender, chunk);
    tally.asked += chunk.size();
  }
  return tally;
}

}  // namespace

bool too_slow_to_finish(Clock::time_point start, std::size_t operations) {
  constexpr double kPatienceSeconds = 1;
  constexpr double kSlowSeconds = 10e-6;
  return seconds_since(start) > kPatienceSeconds + kSlowSeconds * static_cast<double>(operations);
}

void count_false_negatives(const Subject& subject, const Contender& contender, KeySpan present,
                           Check& check) {
  const std::size_t stride =
      contender.exact ? std::max<std::size_t>(present.size() / kStreamLength, 1) : 1;
  const Tally tally = ask_all(subject, contender, present, stride);
  check.present_checked += tally.asked;
  check.false_negatives += tally.asked - tally.found;
}

void count_false_positives(const Subject& subject, const Contender& contender, KeySpan absent,
                           std::uint64_t wanted, Fpr& fpr) {
  constexpr double kPatienceSeconds = 15;
  const auto start = Clock::now();
  const auto add = [&](KeySpan keys) {
    const Tally tally = ask_all(subject, contender, keys, 1);
    fpr.trials += tally.asked;
    fpr.false_positives += tally.found;
  };
  add(absent);
  // No key of a dataset has a line feed, so each variant is absent, and distinct from all others.
  KeyList variants;
  std::string variant;
  for (int lap = 1; fpr.trials < wanted && seconds_since(start) < kPatienceSeconds; ++lap) {
    const std::string ending = "\n" + std::to_string(lap);
    variants.clear();
    for (std::size_t i = 0; i < std::min(absent.size(), wanted - fpr.trials); ++i) {
      variants.push_back(variant.assign(absent[i]).append(ending));
    }
    add(variants.span());
  }
}

Check check_answers(const Subject& subject, const Contender& contender, KeySpan present,
                    KeySpan absent, double target_fpr) {
  Check check{
      .fpr = {.target = contender.exact ? 0 : target_fpr, .theory = subject.expected_fpr()}};
  count_false_negatives(subject, contender, present, check);
  const std::uint64_t wanted = contender.exact ? 0 : static_cast<std::uint64_t>(100 / target_fpr);
  count_false_positives(subject, contender, absent, wanted, check.fpr);
  return check;
}

}  // namespace memberbench
