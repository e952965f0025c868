#pragma once

// This folder has the few vector operations that the structures use. Each gives the same result on
// every instruction set, and no structure's layout depends on which one is in use.

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif
