#pragma once

// Choosing the vector instructions. Code that uses them is a template over `Simd`, which is
// Baseline, Avx2 or Avx512. All give the same results, and no layout depends on the choice. So the
// files of one program may be compiled with different flags.

#include "avx2.h"
#include "avx512.h"
#include "baseline.h"
#include "inlining.h"

namespace memberbench::detail {

// Single operations use the best that the compiler's flags allow, so that they can be inlined.
#if defined(MEMBERBENCH_HAS_AVX512)
using CompiledSimd = Avx512;
#elif defined(__AVX2__)
using CompiledSimd = Avx2;
#else
using CompiledSimd = Baseline;
#endif

template <class Simd, class Work>
[[gnu::noinline]] MEMBERBENCH_FLATTEN auto run_as_compiled(const Work& work) {
  return work.template operator()<Simd>();
}

// Tests define MEMBERBENCH_NO_DISPATCH to reach the code that other CPUs run.
#if defined(__x86_64__) && !defined(__AVX2__) && !defined(MEMBERBENCH_NO_DISPATCH)
#define MEMBERBENCH_DISPATCHES

// All that the work calls is inlined here, and so is compiled with these instructions too.
template <class Work>
[[gnu::noinline, gnu::target("avx2,bmi,bmi2,popcnt")]] MEMBERBENCH_FLATTEN auto run_with_avx2(
    const Work& work) {
  return work.template operator()<Avx2>();
}

inline bool cpu_has_avx2() {
  static const bool has_it = [] {
    __builtin_cpu_init();  // A structure may be built before the runtime's own constructors run.
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2");
  }();
  return has_it;
}
#endif

// Runs a lambda of the form []<class Simd>() {...} with the best instructions that this CPU has.
template <class Work>
auto with_best_simd(const Work& work) {
#ifdef MEMBERBENCH_DISPATCHES
  if (cpu_has_avx2()) return run_with_avx2(work);
#endif
  return run_as_compiled<CompiledSimd>(work);
}

}  // namespace memberbench::detail
