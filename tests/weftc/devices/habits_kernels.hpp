// Kernels with the types and literals that a CUDA programmer writes by habit.
#pragma once

#include <cmath>
#include <cstdint>
#include <weft/kernel.hpp>

namespace habits {
using namespace weft;

inline constexpr u32 grid_threads = 256;

struct Vectors {
  Storage<float> a;
  Storage<float> b;
  MutStorage<float> out;
};

inline void dot_kernel(Vectors res, Invocation ctx) {
  double sum = 0;
  for (u32 i = ctx.global_id.x; i < res.a.size(); i += grid_threads) sum += double(res.a[i]) * res.b[i];
  res.out[ctx.global_id.x] = float(sum);
}

inline void axpy_kernel(Vectors res, Invocation ctx) {
  for (size_t i = ctx.global_id.x; i < res.out.size(); i += grid_threads) res.out[i] += res.a[0] * res.b[i];
}

inline void literal_kernel(Vectors res, Invocation ctx) {
  const float x = res.a[ctx.global_id.x] - 0.5F;
  const auto half = float(0.5 * x);
  const auto turn = float(2 * M_PI * x);
  res.out[ctx.global_id.x] = x > 1e-6 ? half : turn + float(std::pow(x, 2));
}

struct Pcg {
  uint64_t state;
  uint64_t increment;

  uint32_t next() {
    const uint64_t old = state;
    state = old * 6364136223846793005ULL + increment;
    const auto mixed = uint32_t(((old >> 18) ^ old) >> 27);
    const auto turn = uint32_t(old >> 59);
    return (mixed >> turn) | (mixed << (-turn & 31));
  }
};

inline void price_kernel(Vectors res, Invocation ctx) {
  Pcg random{42, 2ULL * ctx.global_id.x + 1};
  float price = 100;
  for (int day = 0; day < 20; ++day) {
    const float u = (float(random.next()) + 1.0F) * 0x1p-32F;
    const float v = float(random.next()) * 0x1p-32F;
    price *= expf(0.0001F + 0.0126F * sqrtf(-2 * logf(u)) * cosf(6.2831853F * v));
  }
  res.out[ctx.global_id.x] = price;
}

inline uint32_t mulhi(uint32_t a, uint32_t b) { return uint32_t((uint64_t(a) * b) >> 32); }

inline void byte_kernel(Vectors res, Invocation ctx) {
  res.out[ctx.global_id.x] = float(255 - uint8_t(mulhi(0xD2511F53U, ctx.global_id.x * 0x9e3779b9U) >> 8));
}

inline constexpr Compute<dot_kernel, 64> dot_in_doubles;
inline constexpr Compute<axpy_kernel, 64> axpy_by_size_t;
inline constexpr Compute<literal_kernel, 64> double_literals;
inline constexpr Compute<price_kernel, 64> price_by_pcg;
inline constexpr Compute<byte_kernel, 64> byte_of_a_high_product;

}  // namespace habits
