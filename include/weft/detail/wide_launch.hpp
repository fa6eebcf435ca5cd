// Runs a kernel on the `host` device with one invocation in each lane of the CPU's vectors. weftc prints such a form of
// each kernel that gains by it (src/ir/lanes/wide_kernel.hpp). It has the bits of the kernel's own C++.
#pragma once

#include <weft/detail/host_launch.hpp>

#if defined(__has_feature) && defined(__clang__)
#define WEFT_HAS_SANITIZER \
  (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer))
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define WEFT_HAS_SANITIZER 1
#else
#define WEFT_HAS_SANITIZER 0
#endif

// A debugger and a sanitizer should see the user's own code.
#ifndef WEFT_WIDE_KERNELS
#if defined(__OPTIMIZE__) && !WEFT_HAS_SANITIZER
#define WEFT_WIDE_KERNELS 1
#else
#define WEFT_WIDE_KERNELS 0
#endif
#endif

#if WEFT_WIDE_KERNELS && defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#endif

namespace weft::detail {

/// These are the operands of x86's instructions, with no exception for an inexact result.
enum class Rounding { nearest = 8, down, up, inward };

#if WEFT_WIDE_KERNELS && defined(__x86_64__) && defined(__GNUC__)

// No product may be fused with a sum. Clang does that only within one expression, and there is none such.
#ifdef __clang__
#define WEFT_UNFUSED
#else
#define WEFT_UNFUSED , gnu::optimize("fp-contract=off")
#endif

#define WEFT_LANES Avx2Lanes
#define WEFT_LANE_COUNT 8
#define WEFT_ON_LANES [[gnu::target("avx2") WEFT_UNFUSED]]
#include <weft/detail/wide_lanes.inc>

#define WEFT_LANES Avx512Lanes
#define WEFT_LANE_COUNT 16
#define WEFT_ON_LANES [[gnu::target("avx512f,avx512vl,avx512dq") WEFT_UNFUSED]]
#include <weft/detail/wide_lanes.inc>

#undef WEFT_UNFUSED

template <class Kernel>
void run_wide_on_host(const HostLaunch& launch, u32 first, u32 end) {
  if (launch.vector_bits == 512) return run_in_lanes<Kernel>(static_cast<Avx512Lanes*>(nullptr), launch, first, end);
  if (launch.vector_bits == 256) return run_in_lanes<Kernel>(static_cast<Avx2Lanes*>(nullptr), launch, first, end);
  run_on_host<Kernel, false>(launch, first, end);
}

#else

template <class Kernel>
void run_wide_on_host(const HostLaunch& launch, u32 first, u32 end) {
  run_on_host<Kernel, false>(launch, first, end);
}

#endif

}  // namespace weft::detail
