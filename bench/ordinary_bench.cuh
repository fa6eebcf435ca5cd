// The kernels of ordinary_kernels.hpp in CUDA, line for line, and their benchmarks.
#pragma once

#include <cstring>

#include "cuda_timing.cuh"
#include "ordinary_workloads.hpp"

namespace bench {

using u32 = std::uint32_t;
using DeviceFloats = DeviceArray<float>;

inline float4* as_quads(const DeviceFloats& floats) { return reinterpret_cast<float4*>(floats.data); }

__device__ inline float component(float4 v, u32 k) { return k == 0 ? v.x : k == 1 ? v.y : k == 2 ? v.z : v.w; }

__device__ inline void add_scaled(float4& sum, float a, float4 b) {
  sum.x += a * b.x, sum.y += a * b.y, sum.z += a * b.z, sum.w += a * b.w;
}

__global__ void __launch_bounds__(256)
    sgemm(u32 n, const float4* __restrict__ in_a, const float4* __restrict__ in_b, float4* __restrict__ c) {
  __shared__ float4 tile_a[128][4], tile_b[16][32];
  const u32 quads = n / 4, tx = threadIdx.x % 16, ty = threadIdx.x / 16;
  const u32 row0 = blockIdx.y * 128, quad0 = blockIdx.x * 32;
  float4 sum[8][2] = {};
  for (u32 k0 = 0; k0 < quads; k0 += 4) {
#pragma unroll
    for (u32 half = 0; half < 2; ++half) {
      const u32 i = threadIdx.x + 256 * half;
      tile_a[i / 4][i % 4] = in_a[(row0 + i / 4) * quads + k0 + i % 4];
      tile_b[i / 32][i % 32] = in_b[(k0 * 4 + i / 32) * quads + quad0 + i % 32];
    }
    __syncthreads();
#pragma unroll
    for (u32 kq = 0; kq < 4; ++kq) {
      float4 a[8];
#pragma unroll
      for (u32 i = 0; i < 8; ++i) a[i] = tile_a[ty * 8 + i][kq];
#pragma unroll
      for (u32 k = 0; k < 4; ++k) {
        const float4 b0 = tile_b[kq * 4 + k][tx], b1 = tile_b[kq * 4 + k][tx + 16];
#pragma unroll
        for (u32 i = 0; i < 8; ++i) {
          add_scaled(sum[i][0], component(a[i], k), b0);
          add_scaled(sum[i][1], component(a[i], k), b1);
        }
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (u32 i = 0; i < 8; ++i) {
    c[(row0 + ty * 8 + i) * quads + quad0 + tx] = sum[i][0];
    c[(row0 + ty * 8 + i) * quads + quad0 + tx + 16] = sum[i][1];
  }
}

__global__ void __launch_bounds__(256) transpose_image(u32 n, const float* __restrict__ in, float* __restrict__ out) {
  __shared__ float tile[32][33];
  const u32 x = threadIdx.x, y = threadIdx.y;
  const u32 x0 = blockIdx.x * 32, y0 = blockIdx.y * 32;
#pragma unroll
  for (u32 j = 0; j < 32; j += 8) tile[y + j][x] = in[(y0 + y + j) * n + x0 + x];
  __syncthreads();
#pragma unroll
  for (u32 j = 0; j < 32; j += 8) out[(x0 + y + j) * n + y0 + x] = tile[x][y + j];
}

__global__ void __launch_bounds__(256)
    nbody(u32 n, const float4* __restrict__ bodies, float4* __restrict__ accelerations) {
  __shared__ float4 tile[256];
  const u32 id = blockIdx.x * 256 + threadIdx.x;
  const float4 own = bodies[id];
  float ax = 0, ay = 0, az = 0;
  for (u32 base = 0; base < n; base += 256) {
    tile[threadIdx.x] = bodies[base + threadIdx.x];
    __syncthreads();
    for (u32 j = 0; j < 256; ++j) {
      const float4 other = tile[j];
      const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      const float inverse = rsqrtf(0.01F + dx * dx + dy * dy + dz * dz);
      const float weight = other.w * inverse * inverse * inverse;
      ax += dx * weight, ay += dy * weight, az += dz * weight;
    }
    __syncthreads();
  }
  accelerations[id] = make_float4(ax, ay, az, 0);
}

struct BlurWeights {
  float taps[81];
};

__global__ void __launch_bounds__(256)
    blur(int n, const BlurWeights weights, const float* __restrict__ in, float* __restrict__ out) {
  __shared__ float tile[40][40];
  const int x0 = blockIdx.x * 32, y0 = blockIdx.y * 32;
  const u32 x = threadIdx.x, y = threadIdx.y * 4;
  for (u32 i = threadIdx.y * 32 + x; i < 1600; i += 256) {
    const int px = min(max(x0 + int(i % 40) - 4, 0), n - 1), py = min(max(y0 + int(i / 40) - 4, 0), n - 1);
    tile[i / 40][i % 40] = in[py * n + px];
  }
  __syncthreads();
  float sum[4] = {};
#pragma unroll
  for (u32 dy = 0; dy < 9; ++dy) {
#pragma unroll
    for (u32 dx = 0; dx < 9; ++dx) {
#pragma unroll
      for (u32 j = 0; j < 4; ++j) sum[j] += weights.taps[dy * 9 + dx] * tile[y + j + dy][x + dx];
    }
  }
#pragma unroll
  for (u32 j = 0; j < 4; ++j) out[(u32(y0) + y + j) * u32(n) + u32(x0) + x] = sum[j];
}

__global__ void __launch_bounds__(256)
    spmv(const u32* __restrict__ starts, const u32* __restrict__ columns, const float* __restrict__ values,
         const float* __restrict__ x, float* __restrict__ y) {
  const u32 id = blockIdx.x * 256 + threadIdx.x, row = id / 4, lane = id % 4, end = starts[row + 1];
  float sum = 0;
  for (u32 j = starts[row] + lane; j < end; j += 4) sum += values[j] * x[columns[j]];
  sum += __shfl_xor_sync(~0U, sum, 2);
  sum += __shfl_xor_sync(~0U, sum, 1);
  if (lane == 0) y[row] = sum;
}

__device__ inline u32 cell_of(float4 p, u32 side) {
  return (u32(p.z * float(side)) * side + u32(p.y * float(side))) * side + u32(p.x * float(side));
}

__global__ void __launch_bounds__(256) scatter_blob(u32 side, const float4* __restrict__ particles, float* grid) {
  const float4 particle = particles[blockIdx.x * 256 + threadIdx.x];
  atomicAdd(&grid[cell_of(particle, side)], particle.w);
}

inline void time_sgemm(benchmark::State& state, std::size_t /*count*/) {
  const SgemmWorkload job(false);
  const DeviceFloats a(job.a), b(job.b), c(job.a.size());
  const auto work = [&] {
    sgemm<<<dim3(job.n / 128, job.n / 128), 256>>>(job.n, as_quads(a), as_quads(b), as_quads(c));
  };
  measure_on_device(state, {}, work, [&] { return job.is_right(c.read()); });
}

inline void time_transpose(benchmark::State& state, std::size_t /*count*/) {
  const TransposeWorkload job(false);
  const DeviceFloats in(job.image), out(job.image.size());
  const auto work = [&] { transpose_image<<<dim3(job.n / 32, job.n / 32), dim3(32, 8)>>>(job.n, in.data, out.data); };
  measure_on_device(state, {}, work, [&] { return job.is_right(out.read()); });
}

inline void time_nbody(benchmark::State& state, std::size_t /*count*/) {
  const NbodyWorkload job(false);
  const DeviceFloats bodies(job.bodies), accelerations(job.bodies.size());
  const auto work = [&] { nbody<<<job.n / 256, 256>>>(job.n, as_quads(bodies), as_quads(accelerations)); };
  measure_on_device(state, {}, work, [&] { return job.is_right(accelerations.read()); });
}

inline void time_blur(benchmark::State& state, std::size_t /*count*/) {
  const BlurWorkload job(false);
  const DeviceFloats in(job.image), out(job.image.size());
  BlurWeights weights{};
  std::memcpy(weights.taps, job.weights.data(), sizeof(weights));
  const auto work = [&] {
    blur<<<dim3(job.n / 32, job.n / 32), dim3(32, 8)>>>(static_cast<int>(job.n), weights, in.data, out.data);
  };
  measure_on_device(state, {}, work, [&] { return job.is_right(out.read()); });
}

inline void time_spmv(benchmark::State& state, std::size_t /*count*/) {
  const SpmvWorkload job(false);
  const DeviceWords starts(job.starts), columns(job.columns);
  const DeviceFloats values(job.values), x(job.x), y(job.rows);
  const auto work = [&] { spmv<<<job.rows / 64, 256>>>(starts.data, columns.data, values.data, x.data, y.data); };
  measure_on_device(state, {}, work, [&] { return job.is_right(y.read()); });
}

inline void time_scatter_blob(benchmark::State& state, std::size_t /*count*/) {
  const ScatterWorkload job(false);
  const DeviceFloats particles(job.particles), grid(job.cells());
  const auto work = [&] { scatter_blob<<<job.count / 256, 256>>>(job.side, as_quads(particles), grid.data); };
  measure_on_device(state, [&] { grid.zero(); }, work, [&] { return job.is_right(grid.read()); });
}

inline void add_ordinary_benchmarks() {
  add("sgemm", {0}, time_sgemm);
  add("transpose", {0}, time_transpose);
  add("nbody", {0}, time_nbody);
  add("blur", {0}, time_blur);
  add("spmv", {0}, time_spmv);
  add("scatter_blob", {0}, time_scatter_blob);
}

}  // namespace bench
