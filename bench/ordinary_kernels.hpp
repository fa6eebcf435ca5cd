// Ordinary kernels, as a user would write them. ordinary_bench.cuh has the same lines in CUDA. All sizes are multiples
// of the tiles, so neither has guards of its range.
#pragma once

#include <weft/kernel.hpp>

namespace bench {
using namespace weft;

struct SgemmLayout {
  Uniform<u32> n;
  Storage<vec4f> a, b;
  MutStorage<vec4f> c;
};

struct SgemmTiles {
  vec4f a[128][4];
  vec4f b[16][32];
};

/// Tiles of 128 × 128 × 16, with 8 × 8 results in each invocation, 16-byte loads and no double buffering.
inline void sgemm_kernel(SgemmLayout res, Invocation ctx, Workgroup<SgemmTiles, Memory::uninitialized> tiles) {
  const u32 quads = *res.n / 4, tx = ctx.local_index % 16, ty = ctx.local_index / 16;
  const u32 row0 = ctx.workgroup_id.y * 128, quad0 = ctx.workgroup_id.x * 32;
  vec4f sum[8][2] = {};
  for (u32 k0 = 0; k0 < quads; k0 += 4) {
    WEFT_UNROLL for (u32 half = 0; half < 2; ++half) {
      const u32 i = ctx.local_index + 256 * half;
      tiles->a[i / 4][i % 4] = res.a[(row0 + i / 4) * quads + k0 + i % 4];
      tiles->b[i / 32][i % 32] = res.b[(k0 * 4 + i / 32) * quads + quad0 + i % 32];
    }
    workgroup_memory_barrier();
    WEFT_UNROLL for (u32 kq = 0; kq < 4; ++kq) {
      vec4f a[8];
      WEFT_UNROLL for (u32 i = 0; i < 8; ++i) a[i] = tiles->a[ty * 8 + i][kq];
      WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
        const vec4f b0 = tiles->b[kq * 4 + k][tx], b1 = tiles->b[kq * 4 + k][tx + 16];
        WEFT_UNROLL for (u32 i = 0; i < 8; ++i) {
          sum[i][0] += a[i][k] * b0;
          sum[i][1] += a[i][k] * b1;
        }
      }
    }
    workgroup_memory_barrier();
  }
  WEFT_UNROLL for (u32 i = 0; i < 8; ++i) {
    res.c[(row0 + ty * 8 + i) * quads + quad0 + tx] = sum[i][0];
    res.c[(row0 + ty * 8 + i) * quads + quad0 + tx + 16] = sum[i][1];
  }
}

struct TransposeLayout {
  Uniform<u32> n;
  Storage<f32> in;
  MutStorage<f32> out;
};

struct TransposeTile {
  f32 values[32][33];
};

inline void transpose_kernel(TransposeLayout res, Invocation ctx,
                             Workgroup<TransposeTile, Memory::uninitialized> tile) {
  const u32 n = *res.n, x = ctx.local_id.x, y = ctx.local_id.y;
  const u32 x0 = ctx.workgroup_id.x * 32, y0 = ctx.workgroup_id.y * 32;
  WEFT_UNROLL for (u32 j = 0; j < 32; j += 8) tile->values[y + j][x] = res.in[(y0 + y + j) * n + x0 + x];
  workgroup_memory_barrier();
  WEFT_UNROLL for (u32 j = 0; j < 32; j += 8) res.out[(x0 + y + j) * n + y0 + x] = tile->values[x][y + j];
}

struct NbodyLayout {
  Uniform<u32> n;
  Storage<vec4f> bodies;
  MutStorage<vec4f> accelerations;
};

struct NbodyTile {
  vec4f bodies[256];
};

/// Neither this nor its twin in CUDA is told to unroll.
inline void nbody_kernel(NbodyLayout res, Invocation ctx, Workgroup<NbodyTile, Memory::uninitialized> tile) {
  const vec4f own = res.bodies[ctx.global_id.x];
  f32 ax = 0, ay = 0, az = 0;
  for (u32 base = 0; base < *res.n; base += 256) {
    tile->bodies[ctx.local_index] = res.bodies[base + ctx.local_index];
    workgroup_memory_barrier();
    for (u32 j = 0; j < 256; ++j) {  // NOLINT(modernize-loop-convert): it is the loop of the kernel in CUDA.
      const vec4f other = tile->bodies[j];
      const f32 dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      const f32 inverse = inverse_sqrt(0.01F + dx * dx + dy * dy + dz * dz);
      const f32 weight = other.w * inverse * inverse * inverse;
      ax += dx * weight, ay += dy * weight, az += dz * weight;
    }
    workgroup_memory_barrier();
  }
  res.accelerations[ctx.global_id.x] = vec4f(ax, ay, az, 0);
}

struct BlurWeights {
  f32 taps[81];
};

struct BlurLayout {
  Uniform<u32> n;
  Uniform<BlurWeights> weights;
  Storage<f32> in;
  MutStorage<f32> out;
};

struct BlurTile {
  f32 values[40][40];
};

/// A 9 × 9 filter with clamped edges. Each invocation makes four rows of one column.
inline void blur_kernel(BlurLayout res, Invocation ctx, Workgroup<BlurTile, Memory::uninitialized> tile) {
  const i32 n = i32(*res.n), x0 = i32(ctx.workgroup_id.x * 32), y0 = i32(ctx.workgroup_id.y * 32);
  const u32 x = ctx.local_id.x, y = ctx.local_id.y * 4;
  for (u32 i = ctx.local_index; i < 1600; i += 256) {
    const i32 px = min(max(x0 + i32(i % 40) - 4, 0), n - 1), py = min(max(y0 + i32(i / 40) - 4, 0), n - 1);
    tile->values[i / 40][i % 40] = res.in[py * n + px];
  }
  workgroup_memory_barrier();
  f32 sum[4] = {};
  WEFT_UNROLL for (u32 dy = 0; dy < 9; ++dy) {
    WEFT_UNROLL for (u32 dx = 0; dx < 9; ++dx) {
      WEFT_UNROLL for (u32 j = 0; j < 4; ++j) {
        sum[j] += res.weights->taps[dy * 9 + dx] * tile->values[y + j + dy][x + dx];
      }
    }
  }
  WEFT_UNROLL for (u32 j = 0; j < 4; ++j) res.out[(u32(y0) + y + j) * u32(n) + u32(x0) + x] = sum[j];
}

struct SpmvLayout {
  Storage<u32> starts, columns;
  Storage<f32> values, x;
  MutStorage<f32> y;
};

/// Four lanes share each row, and join their sums by shuffles.
inline void spmv_kernel(SpmvLayout res, Invocation ctx) {
  const u32 row = ctx.global_id.x / 4, lane = ctx.global_id.x % 4, end = res.starts[row + 1];
  f32 sum = 0;
  for (u32 j = res.starts[row] + lane; j < end; j += 4) sum += res.values[j] * res.x[res.columns[j]];
  sum += subgroup_shuffle_xor(sum, 2);
  sum += subgroup_shuffle_xor(sum, 1);
  if (lane == 0) res.y[row] = sum;
}

struct ScatterBlobLayout {
  Uniform<u32> side;
  Storage<vec4f> particles;
  MutStorage<Atomic<f32>> grid;
};

inline u32 cell_of(vec4f p, u32 side) {
  return (u32(p.z * f32(side)) * side + u32(p.y * f32(side))) * side + u32(p.x * f32(side));
}

/// Adds each particle's weight to the cell that it is in.
inline void scatter_blob_kernel(ScatterBlobLayout res, Invocation ctx) {
  const vec4f particle = res.particles[ctx.global_id.x];
  res.grid[cell_of(particle, *res.side)].fetch_add(particle.w);
}

inline constexpr Compute<sgemm_kernel, 256> sgemm;
inline constexpr Compute<transpose_kernel, 32, 8> transpose_image;
inline constexpr Compute<nbody_kernel, 256> nbody;
inline constexpr Compute<blur_kernel, 32, 8> blur;
inline constexpr Compute<spmv_kernel, 256> spmv;
inline constexpr Compute<scatter_blob_kernel, 256> scatter_blob;

}  // namespace bench
