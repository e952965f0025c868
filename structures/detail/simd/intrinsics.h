#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif
#if defined(__ARM_FEATURE_SVE)
#include <arm_sve.h>
#endif

namespace memberbench::detail {

// Sixteen bytes that stay in a vector register.
using Vector16 = std::uint64_t __attribute__((vector_size(16)));
using Bytes16 = std::uint8_t __attribute__((vector_size(16)));
// It is only ever passed by reference, because the compiler's flags decide how its value would be.
using Bytes32 = std::uint8_t __attribute__((vector_size(32), aligned(16)));

}  // namespace memberbench::detail
