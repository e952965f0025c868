#pragma once

#include <functional>
#include <memory>

#include "benchmarks/api/contender.h"
#include "benchmarks/results/model.h"
#include "benchmarks/system/clock.h"
#include "datasets/key_set.h"

namespace memberbench {

// Returns whether work should stop early: after a second, if an operation takes over
// `slow_seconds`.
bool too_slow_to_finish(Clock::time_point start, std::size_t operations,
                        double slow_seconds = 10e-6);

// The next four throw if a subject's batch and single lookups disagree.

// Looks up present keys: all of them for a filter, else an even sample of a million or more.
Check check_present(const Subject& subject, const Contender& contender, KeySpan present);

// Returns whether it finds every one of the keys. A slow subject is asked for as many as time
// allows.
bool finds_all(const Subject& subject, const Contender& contender, KeySpan keys);

// Looks up every absent key once, shared out among `copies` subjects from `make`. For a filter it
// goes on with variants of them until 100 false positives are to be expected, or 15 s have passed.
Fpr measure_fpr(const Contender& contender, std::size_t copies,
                const std::function<std::shared_ptr<const Subject>(std::size_t)>& make,
                KeySpan absent, double target);

// Returns whether two subjects of one contender answer alike, on an even sample of the keys.
bool answer_alike(const Subject& one, const Subject& other, const Contender& contender,
                  KeySpan keys);

// A small filter's own rate varies with its keys and seed by more than the sampling error, so
// several count.
std::size_t filters_to_pool(std::size_t keys);

}  // namespace memberbench
