#pragma once

#include <type_traits>
#include <weft/kernel/vector.hpp>

/// Put `WEFT_UNROLL` before a loop whose count is known when the pipeline is made, to have it unrolled on a GPU. Put
/// `WEFT_NO_UNROLL` before a loop that seldom runs, to keep it from taking registers from the rest of the kernel.
#ifdef WEFT_COMPILER
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_NO_UNROLL _Pragma("nounroll")
#else
#define WEFT_UNROLL
#define WEFT_NO_UNROLL
#endif

namespace weft {

/// Where one run of a kernel stands in its dispatch.
struct Invocation {
  vec3u global_id;        ///< `workgroup_id * workgroup size + local_id`
  vec3u local_id;         ///< The position in the workgroup.
  vec3u workgroup_id;     ///< The workgroup's position in the grid.
  vec3u workgroup_count;  ///< The size of the grid, in workgroups.
  u32 local_index;        ///< `local_id` as one number, with x running fastest.
  u32 subgroup_size;      ///< A power of two from 4 to 128.
  u32 subgroup_lane;      ///< The position in the subgroup.
  u32 subgroup_id;        ///< The subgroup's position in the workgroup.
};

namespace detail {

template <class Function>
struct KernelSignature {
  static_assert(sizeof(Function) == 0,
                "a kernel is a function void(Layout, Invocation) or void(Layout, Invocation, Workgroup<T>)");
};

template <class L, class I, bool Noexcept>
  requires std::same_as<std::remove_cvref_t<I>, Invocation>
struct KernelSignature<void (*)(L, I) noexcept(Noexcept)> {
  using Layout = std::remove_cvref_t<L>;
  using Shared = void;
};

template <class L, class I, class W, bool Noexcept>
  requires std::same_as<std::remove_cvref_t<I>, Invocation>
struct KernelSignature<void (*)(L, I, W) noexcept(Noexcept)> {
  using Layout = std::remove_cvref_t<L>;
  using Shared = std::remove_cvref_t<W>;
};

}  // namespace detail

/// A kernel with its workgroup size. weftc compiles each `constexpr` object of this type in a kernel header, and each
/// member of this type in a `constexpr` struct.
template <auto Kernel, u32 X, u32 Y = 1, u32 Z = 1>
struct Compute {
  static_assert(X > 0 && Y > 0 && Z > 0, "a workgroup has at least one invocation on each axis");

  using Layout = typename detail::KernelSignature<decltype(Kernel)>::Layout;
  using Shared = typename detail::KernelSignature<decltype(Kernel)>::Shared;
  static constexpr auto function = Kernel;
  static constexpr vec3u workgroup_size{X, Y, Z};
};

}  // namespace weft
