#include "benchmarks/worker/checks.h"

#include <algorithm>
#include <array>

namespace memberbench {
namespace {

constexpr std::size_t kChunk = 1024;
constexpr double kFasterThanAnyServer = 4e-6;  // seconds for a lookup

using Answers = std::array<bool, kChunk>;

Answers ask(const Subject& subject, const Contender& contender, Keys keys) {
  Answers singly{};
  subject.look_up({.keys = keys, .answers = singly});
  if (contender.can("batch")) {
    Answers batched{};
    subject.look_up_batch(keys, batched);
    if (singly != batched) throw std::runtime_error("its batch and single lookups disagree");
  }
  return singly;
}

struct Tally {
  std::uint64_t asked = 0;
  std::uint64_t found = 0;
};

// Adds up what `count` finds in each chunk of every stride-th key. Chunks start small, so that even
// a scan of many keys stops in time.
template <class Count>
Tally count_in_chunks(KeySpan keys, std::size_t stride, Count count) {
  Tally tally;
  std::vector<std::string_view> chunk;
  const auto start = Clock::now();
  for (std::size_t next = 0;
       next < keys.size() && !too_slow_to_finish(start, tally.asked, kFasterThanAnyServer);
       chunk.clear()) {
    const std::size_t size = std::min<std::size_t>(tally.asked / 4 + 1, kChunk);
    for (; next < keys.size() && chunk.size() < size; next += stride) chunk.push_back(keys[next]);
    tally.found += count(chunk);
    tally.asked += chunk.size();
  }
  return tally;
}

Tally ask_all(const Subject& subject, const Contender& contender, KeySpan keys,
              std::size_t stride) {
  return count_in_chunks(keys, stride, [&](Keys chunk) {
    return std::ranges::count(ask(subject, contender, chunk), true);
  });
}

// No text key has a line feed, and keys of another type all have one width. So each variant is
// absent, and distinct from all others.
KeySpan make_variants(KeySpan keys, int cycle, KeyList& variants) {
  const std::string ending = "\n" + std::to_string(cycle);
  std::string variant;
  variants.clear();
  for (std::size_t i = 0; i < keys.size(); ++i)
    variants.push_back(variant.assign(keys[i]).append(ending));
  return variants.span();
}

}  // namespace

bool too_slow_to_finish(Clock::time_point start, std::size_t operations, double slow_seconds) {
  constexpr double kPatienceSeconds = 1;
  return seconds_since(start) > kPatienceSeconds + slow_seconds * static_cast<double>(operations);
}

Check check_present(const Subject& subject, const Contender& contender, KeySpan present) {
  const std::size_t stride =
      contender.exact ? std::max<std::size_t>(present.size() / kStreamLength, 1) : 1;
  const Tally tally = ask_all(subject, contender, present, stride);
  return {.present_checked = tally.asked, .false_negatives = tally.asked - tally.found};
}

bool finds_all(const Subject& subject, const Contender& contender, KeySpan keys) {
  const Tally tally = ask_all(subject, contender, keys, 1);
  return tally.found == tally.asked;
}

Fpr measure_fpr(const Contender& contender, std::size_t copies,
                const std::function<std::shared_ptr<const Subject>(std::size_t)>& make,
                KeySpan absent, double target) {
  Fpr fpr{.target = contender.exact ? 0 : target};
  const double wanted = contender.exact ? 0 : 100 / target;
  const auto start = Clock::now();
  KeyList variants;
  for (std::size_t copy = 0; copy < copies; ++copy) {
    const auto subject = make(copy);
    fpr.theory = subject->expected_fpr();
    const auto add = [&](KeySpan keys) {
      const Tally tally = ask_all(*subject, contender, keys, 1);
      fpr.trials += tally.asked;
      fpr.false_positives += tally.found;
    };
    const std::size_t first = absent.size() * copy / copies;
    const KeySpan share = absent.subspan(first, absent.size() * (copy + 1) / copies - first);
    add(share);

    constexpr double kPatienceSeconds = 15;
    const double done = static_cast<double>(copy + 1) / static_cast<double>(copies);
    for (int cycle = 1; static_cast<double>(fpr.trials) < wanted * done &&
                        seconds_since(start) < kPatienceSeconds * done;
         ++cycle) {
      add(make_variants(share, cycle, variants));
    }
  }
  return fpr;
}

bool answer_alike(const Subject& one, const Subject& other, const Contender& contender,
                  KeySpan keys) {
  constexpr std::size_t kSample = 65536;
  const auto differ = [&](Keys chunk) {
    return ask(one, contender, chunk) != ask(other, contender, chunk);
  };
  return count_in_chunks(keys, std::max<std::size_t>(keys.size() / kSample, 1), differ).found == 0;
}

std::size_t filters_to_pool(std::size_t keys) {
  return std::clamp<std::size_t>(200'000 / keys, 1, 200);
}

}  // namespace memberbench
