#pragma once

#include "memberbench/datasets/key_list.h"
#include "memberbench/harness/contender.h"
#include "memberbench/results/model.h"

namespace memberbench {

// Whether work that is not timed should stop early: true only for a structure as slow as a scan.
bool too_slow_to_finish(Clock::time_point start, std::size_t operations);

// Counts the present keys that the subject denies: all of them for a filter, else an even sample.
void count_false_negatives(const Subject& subject, const Contender& contender, KeySpan present,
                           Check& check);

// Adds the absent keys to the trials, and goes on with variants of them until the trials are
// `wanted` or a few seconds have passed. Batch and single lookups must agree, or it throws.
void count_false_positives(const Subject& subject, const Contender& contender, KeySpan absent,
                           std::uint64_t wanted, Fpr& fpr);

// Both, with enough trials for 100 false positives at a filter's target rate.
Check check_answers(const Subject& subject, const Contender& contender, KeySpan present,
                    KeySpan absent, double target_fpr);

}  // namespace memberbench
