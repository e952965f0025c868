#pragma once

#include <string_view>

#include "detail/simd/avx512.h"

namespace memberbench {

// The vector instructions that the structures use, which the compiler's flags decide.
#if defined(MEMBERBENCH_HAS_AVX512)
inline constexpr std::string_view kSimdTarget = "AVX-512";
#elif defined(__AVX2__)
inline constexpr std::string_view kSimdTarget = "AVX2";
#elif defined(__SSE2__)
inline constexpr std::string_view kSimdTarget = "SSE2";
#elif defined(__ARM_NEON)
inline constexpr std::string_view kSimdTarget = "NEON";
#else
inline constexpr std::string_view kSimdTarget = "scalar";
#endif

}  // namespace memberbench
