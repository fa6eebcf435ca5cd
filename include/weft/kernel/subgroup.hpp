// WGSL's subgroup and quad functions. All lanes of a subgroup must reach such a call together.
#pragma once

#include <bit>
#include <cstring>
#include <weft/detail/host_hooks.hpp>
#include <weft/kernel/math.hpp>

namespace weft {
namespace detail {

/// The values that the lanes of the caller's subgroup passed to the same call.
template <class T>
class Lanes {
 public:
  explicit Lanes(const T& own) : lanes_(host_subgroup_exchange(&own, sizeof(T))) {}

  u32 count() const { return lanes_.count; }
  u32 own() const { return lanes_.own_lane; }

  /// A lane that does not exist has no defined value on a GPU. Here it gives the caller's.
  T operator[](u32 lane) const {
    std::array<std::byte, sizeof(T)> bytes{};
    std::memcpy(bytes.data(), lanes_.bytes + sizeof(T) * (lane < count() ? lane : own()), sizeof(T));
    return std::bit_cast<T>(bytes);
  }

  /// Combines `first` with lanes `begin` up to `end`, in order.
  template <class F>
  T fold(T first, u32 begin, u32 end, F combine) const {
    for (u32 lane = begin; lane < end; ++lane) first = combine(first, (*this)[lane]);
    return first;
  }

 private:
  LaneBytes lanes_;
};

}  // namespace detail

/// Whether the device has subgroups. It is fixed when the pipeline is made, so a kernel that calls subgroup functions
/// only under `if (has_subgroups())` runs on every device.
WEFT_BUILTIN("has_subgroups") inline bool has_subgroups() { return detail::host_has_subgroups(); }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and concepts
#define WEFT_SUBGROUP_FOLD(name, Values, first, begin, end, combined)           \
  template <Values V>                                                           \
  WEFT_BUILTIN(#name)                                                           \
  V name(V value) {                                                             \
    const detail::Lanes<V> lanes(value);                                        \
    return lanes.fold(first, begin, end, [](V a, V b) { return V(combined); }); \
  }
#define WEFT_SUBGROUP_MOVE(name, source, ...)  \
  template <class T>                           \
  WEFT_BUILTIN(#name)                          \
  T name(T value __VA_OPT__(, ) __VA_ARGS__) { \
    const detail::Lanes<T> lanes(value);       \
    return lanes[source];                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Reductions and prefixes over the lanes, for numbers of any width and each component of vectors.
WEFT_SUBGROUP_FOLD(subgroup_add, AnyNumbers, lanes[0], 1, lanes.count(), a + b)
WEFT_SUBGROUP_FOLD(subgroup_mul, AnyNumbers, lanes[0], 1, lanes.count(), (a * b))
WEFT_SUBGROUP_FOLD(subgroup_min, AnyNumbers, lanes[0], 1, lanes.count(), min(a, b))
WEFT_SUBGROUP_FOLD(subgroup_max, AnyNumbers, lanes[0], 1, lanes.count(), max(a, b))
WEFT_SUBGROUP_FOLD(subgroup_and, AnyIntegers, lanes[0], 1, lanes.count(), (a & b))
WEFT_SUBGROUP_FOLD(subgroup_or, AnyIntegers, lanes[0], 1, lanes.count(), a | b)
WEFT_SUBGROUP_FOLD(subgroup_xor, AnyIntegers, lanes[0], 1, lanes.count(), a ^ b)
WEFT_SUBGROUP_FOLD(subgroup_inclusive_add, AnyNumbers, lanes[0], 1, lanes.own() + 1, a + b)
WEFT_SUBGROUP_FOLD(subgroup_inclusive_mul, AnyNumbers, lanes[0], 1, lanes.own() + 1, (a * b))
WEFT_SUBGROUP_FOLD(subgroup_exclusive_add, AnyNumbers, V(0), 0, lanes.own(), a + b)
WEFT_SUBGROUP_FOLD(subgroup_exclusive_mul, AnyNumbers, V(1), 0, lanes.own(), (a * b))

/// Another lane's `value`, which may be a struct too. A shuffle up or down past the subgroup's size gives the caller's
/// own. Otherwise the result is unspecified if that lane does not exist.
/// The second argument is the same in all lanes, except for `subgroup_shuffle`. A quad is four lanes in a row.
WEFT_SUBGROUP_MOVE(subgroup_broadcast, lane, u32 lane)
WEFT_SUBGROUP_MOVE(subgroup_broadcast_first, 0)
WEFT_SUBGROUP_MOVE(subgroup_shuffle, lane, u32 lane)
WEFT_SUBGROUP_MOVE(subgroup_shuffle_xor, lanes.own() ^ mask, u32 mask)
WEFT_SUBGROUP_MOVE(subgroup_shuffle_up, lanes.own() - delta, u32 delta)
WEFT_SUBGROUP_MOVE(subgroup_shuffle_down, lanes.own() + delta, u32 delta)
WEFT_SUBGROUP_MOVE(quad_broadcast, (lanes.own() & ~3U) + member, u32 member)
WEFT_SUBGROUP_MOVE(quad_swap_x, lanes.own() ^ 1U)
WEFT_SUBGROUP_MOVE(quad_swap_y, lanes.own() ^ 2U)
WEFT_SUBGROUP_MOVE(quad_swap_diagonal, lanes.own() ^ 3U)

#undef WEFT_SUBGROUP_FOLD
#undef WEFT_SUBGROUP_MOVE

/// Bit `lane % 32` of component `lane / 32` is that lane's `condition`.
WEFT_BUILTIN("subgroup_ballot") inline vec4u subgroup_ballot(bool condition) {
  const detail::Lanes<bool> lanes(condition);
  vec4u ballot;
  for (u32 lane = 0; lane < lanes.count(); ++lane) ballot[lane / 32] |= u32{lanes[lane]} << (lane % 32);
  return ballot;
}

WEFT_BUILTIN("subgroup_any") inline bool subgroup_any(bool condition) { return subgroup_ballot(condition) != vec4u(); }
WEFT_BUILTIN("subgroup_all") inline bool subgroup_all(bool condition) { return !subgroup_any(!condition); }

/// True in one lane: the first.
WEFT_BUILTIN("subgroup_elect") inline bool subgroup_elect() { return detail::Lanes<bool>(true).own() == 0; }

/// Orders the accesses to workgroup memory among the lanes of each subgroup. The whole workgroup must reach it,
/// because WebGPU has no such barrier, and runs `workgroup_memory_barrier` in its place.
WEFT_BUILTIN("subgroup_barrier") inline void subgroup_barrier() { subgroup_elect(); }

namespace detail {

/// The same for atomics alone, which NVIDIA's GPUs order without stopping the whole workgroup.
WEFT_BUILTIN("subgroup_atomics_barrier") inline void subgroup_atomics_barrier() { subgroup_elect(); }

}  // namespace detail

}  // namespace weft
